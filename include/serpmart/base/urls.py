"""The URLs of users' databases. They hold passwords, so they come from the environment and reach no message."""

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, quote_plus

from serpmart.base.errors import UsageError

if TYPE_CHECKING:
    from sqlalchemy import URL

# The drivers that serpmart's extras install, where SQLAlchemy would look for another.
_DRIVERS = {"postgres": "postgresql", "mysql": "mysql+pymysql", "mariadb": "mariadb+pymysql"}
_PACKAGES = {
    "postgresql": "'serpmart[postgres]'",
    "mysql": "'serpmart[mysql]'",
    "mariadb": "'serpmart[mysql]'",
    "bigquery": "'sqlalchemy-bigquery[bqstorage]'",
    "snowflake": "snowflake-sqlalchemy",
}
_SECRET_OPTION = re.compile(r"pass|pwd|secret|token|key(?!_?(file|path))|credentials(?!_path)|odbc_connect", re.I)
# How databases quote a cell that they could not convert or store. `forget` can't erase a scheduler's logs.
_VALUE = re.compile(
    r"""(?i)((?:\b(?:value|entry|timestamp|date|time|boolean)|out of range"""
    r"""|(?:syntax|literal|value) for [\w ]+):? (?=['"])"""
    r"|\b(?:bad|invalid) \w+(?: value)?: |malformed \w+ literal: ).*"
)
_SSL_FILES = ("ca", "cert", "key")
_LIBPQ_EXTRAS = ("sslmode", "sslcert", "sslkey", "sslrootcert", "sslcrl", "options")
_SNOWFLAKE_EXTRAS = ("warehouse", "role", "authenticator", "private_key_file")
_MESSAGE_LENGTH = 400
# Snowflake's driver would otherwise report on its use, and probe the addresses of cloud providers.
SNOWFLAKE_WITHOUT_TELEMETRY = {
    "platform_detection_timeout_seconds": 0.0,
    "log_imported_packages_in_telemetry": False,
    "session_parameters": {"CLIENT_TELEMETRY_ENABLED": False},
}


def read_url(variable: str) -> "URL":
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    if not (text := os.environ.get(variable, "").strip()):
        raise UsageError(f"{variable} is not set. In the DAGs, an Airflow connection of its name can replace it.")
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    # With a bare @ in the password, the rest of it would be sent and printed as the host.
    if (
        not url
        or "@" in f"{url.host}{url.database}"
        or (url.username and text.count("@") > 1 + str(url.query).count("@"))
    ):
        raise UsageError(
            f"{variable} is not like postgresql://user:password@host:5432/database. In the password, write @ as %40."
        )
    return url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))


def missing_driver(url: "URL") -> str:
    kind = url.get_backend_name()
    advice = f"pip install {_PACKAGES[kind]}" if kind in _PACKAGES else "install its SQLAlchemy dialect"
    return f"There is no driver for {url.drivername}: {advice}"


def safe_message(error: BaseException, url: "URL") -> str:
    """A driver's message in one line, without the URL's secrets, and without the details that may quote a row."""
    text = str(getattr(error, "orig", None) or error)
    secrets = [url.password or ""]
    for key, values in url.normalized_query.items():
        secrets += values if _SECRET_OPTION.search(key) else ()
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        for written in (secret, quote(secret, safe=""), quote_plus(secret), repr(secret)[1:-1]):
            text = text.replace(written, "***")
    text = re.sub(r"://[^/\s]*@", "://***@", text)
    text = re.split(r"\n(?:DETAIL|CONTEXT|LINE \d+|Query was|\[SQL):|\n\s*\n", text.strip())[0]
    text = _VALUE.sub(r"\1...", " ".join(text.split()))
    return text[:_MESSAGE_LENGTH].rstrip(".") or type(error).__name__


def url_of(connection: Mapping[str, Any]) -> str:
    """The URL of an Airflow connection. Its other extras are for Airflow's own hooks, and drivers refuse them."""
    from sqlalchemy import URL

    kind, extras, options = connection["conn_type"], connection.get("extra") or {}, {}
    login, password, host, port, database = map(connection.get, ("login", "password", "host", "port", "schema"))
    if kind == "postgres":
        options = {key: extras.get(key) for key in _LIBPQ_EXTRAS}
    elif kind == "mysql":
        ssl = extras["ssl"] if isinstance(extras.get("ssl"), dict) else {}
        options = {f"ssl_{key}": ssl.get(key) for key in _SSL_FILES} | {"unix_socket": extras.get("unix_socket")}
    elif kind == "snowflake":
        host = ".".join(filter(None, [extras.get("account"), extras.get("region")]))
        database = "/".join(filter(None, [extras.get("database"), database]))
        options = {key: extras.get(key) for key in _SNOWFLAKE_EXTRAS}
        options["private_key_file_pwd"] = options["private_key_file"] and password
    elif kind in ("google_cloud_platform", "gcpbigquery"):
        kind, host = "bigquery", extras.get("project")
        options = {"credentials_path": extras.get("key_path"), "location": extras.get("location")}
    elif kind in ("opensearch", "elasticsearch", "http", "https"):
        written, _, host = (host or "").rpartition("://")
        is_secure = "https" in (kind, written, database) or str(extras.get("use_ssl")).lower() == "true"
        kind, database = "https" if is_secure else "http", None
    else:
        kind, options = extras.get("sqlalchemy_scheme", kind), extras.get("sqlalchemy_query", {})
    given = {key: str(value) for key, value in options.items() if value}
    url = URL.create(kind, login or None, password or None, host or None, port or None, database or None, given)
    return url.render_as_string(hide_password=False)
