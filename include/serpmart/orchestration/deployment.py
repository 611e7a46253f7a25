"""What the DAGs and the plugin take from the Airflow that they run in."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException

from serpmart.base.durable import read_json, write_json
from serpmart.base.errors import SerpmartError, UsageError
from serpmart.config import Settings
from serpmart.workspace import SETTINGS_FILE, Workspace

_LIBPQ_EXTRAS = ("sslmode", "sslcert", "sslkey", "sslrootcert", "sslcrl", "options")
_KEPT_SETTINGS: dict[str, Any] = {"timezone": True, "schedule": True, "alerts": {"webhook", "language"}}


def workspace_folder() -> Path:
    if not (folder := os.environ.get("SERPMART_WORKSPACE")):
        raise UsageError("Set SERPMART_WORKSPACE to the workspace's folder, for every Airflow process.")
    return Path(folder).resolve()


def checked_workspace() -> Workspace:
    """The workspace for a task to work in. Wrong settings fail the task."""
    return Workspace.open(workspace_folder())


def open_workspace() -> Workspace:
    """The workspace for a DAG file, or to report a failure. With wrong settings, the last valid ones are used.

    A DAG file that raised would take its DAG out of Airflow, and then no run could fail and say why.
    """
    root = workspace_folder()
    record = root / ".serpmart" / "last-schedule.json"
    saved = read_json(record)
    try:
        workspace = Workspace.open(root)
    except SerpmartError:
        if not saved and not (root / SETTINGS_FILE).is_file():
            raise
        return Workspace(root, Settings.model_validate(saved or {}))
    if saved != (valid := workspace.settings.model_dump(mode="json", include=_KEPT_SETTINGS)):
        with suppress(OSError):  # the DAG processor needs no right to write
            write_json(workspace.state / record.name, valid)
    return workspace


def export_mirror_connection(workspace: Workspace) -> None:
    """Pass the Airflow connection named in the settings to the PostgreSQL mirror, for this task's process only."""
    if not (name := workspace.settings.publish.postgres.connection):
        return
    try:
        found = Connection.get(name)
    except AirflowNotFoundException:
        raise UsageError(f"publish.postgres.connection: Airflow has no connection named '{name}'.") from None
    parts = {"host": found.host, "port": found.port, "dbname": found.schema, "user": found.login}
    parts |= {"password": found.password} | {key: found.extra_dejson.get(key) for key in _LIBPQ_EXTRAS}
    given = {key: value for key, value in parts.items() if value}
    os.environ["SERPMART_POSTGRES_URL"] = f"postgresql://?{urlencode(given, quote_via=quote)}"
