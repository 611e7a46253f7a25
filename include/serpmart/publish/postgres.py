"""Connecting to the PostgreSQL mirror. No message holds a secret."""

import os
from contextlib import closing
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from serpmart.base.errors import MirrorError, SerpmartError, UsageError
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    import psycopg

URL_VARIABLE = "SERPMART_POSTGRES_URL"
READER_PASSWORD_VARIABLE = "SERPMART_POSTGRES_READER_PASSWORD"
# A server that stops answering must not stop the run. The URL can override these.
_DEFAULTS = {"application_name": "serpmart", "connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}


def update_mirror(workspace: Workspace) -> list[str]:
    """Update the mirror, if there is one. Returns warnings, and raises MirrorError if it could not be updated."""
    settings, url = workspace.settings.publish.postgres, os.environ.get(URL_VARIABLE)
    is_wanted = bool(url or settings.connection) if settings.enabled is None else settings.enabled
    if not is_wanted:
        return []
    try:
        return _update(workspace, url)
    except SerpmartError as error:
        message = f"The PostgreSQL mirror was not updated; the next run that can will catch it up. {error}"
        raise MirrorError(message) from None


def _update(workspace: Workspace, url: str | None) -> list[str]:
    if not url:
        raise UsageError(f"{URL_VARIABLE} is not set, and only the DAGs can read an Airflow connection.")
    if not find_spec("psycopg"):
        raise UsageError("Its driver is missing: pip install 'serpmart[postgres]'")
    import duckdb
    import psycopg

    from serpmart.publish.mirror import Mirror

    options: dict[str, Any] = _DEFAULTS | parse_url(url) | {"client_encoding": "utf8"}
    try:
        # A pooler such as PgBouncer loses prepared statements between transactions.
        with closing(psycopg.connect(**options, autocommit=True, prepare_threshold=None)) as db:
            mirror = Mirror(db, workspace)
            with db.transaction():
                mirror.catch_up()
            # Each is committed alone, as a hosted server may refuse a role or a hashed password only at commit.
            try:
                if role := workspace.settings.publish.postgres.reader_role:
                    with db.transaction():
                        mirror.grant_reader(role)
                    if password := os.environ.get(READER_PASSWORD_VARIABLE):
                        with db.transaction():
                            mirror.set_password(role, password)
            except psycopg.Error as error:
                return [f"The PostgreSQL mirror is up to date, but its reader role is not set up: {_cause(error)}"]
    except psycopg.Error as error:
        raise SerpmartError(_cause(error)) from None
    except duckdb.IOException as error:  # A file was deleted by a later publish.
        raise SerpmartError(str(error)) from None
    return []


def parse_url(url: str) -> dict[str, Any]:
    """The URL's connection options. libpq's own error is hidden, because it can quote the password."""
    import psycopg

    try:
        options = psycopg.conninfo.conninfo_to_dict(url)
    except psycopg.Error:
        options = {}
    if not options or any("@" in str(options.get(part)) for part in ("host", "port", "dbname")):
        raise UsageError(
            f"{URL_VARIABLE} is not like postgresql://user:password@host:5432/database. "
            "In the password, write @ as %40, / as %2F and % as %25."
        )
    return options


def _cause(error: "psycopg.Error") -> str:
    """The error's message, without its context or a constraint's detail, which can quote a row."""
    import psycopg

    detail = None if isinstance(error, psycopg.IntegrityError) else error.diag.message_detail
    parts = [error.diag.message_primary or str(error), detail]
    return " ".join(". ".join(filter(None, parts)).split())
