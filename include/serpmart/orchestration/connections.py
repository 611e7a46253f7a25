"""Passing Airflow's connections to the code that reads their URLs from the environment."""

import os
from typing import Any
from urllib.parse import quote, urlencode

from serpmart.base.errors import UsageError
from serpmart.base.urls import url_of
from serpmart.config import Settings
from serpmart.publish import URL_VARIABLE

_LIBPQ_EXTRAS = ("sslmode", "sslcert", "sslkey", "sslrootcert", "sslcrl", "options")


def wanted_connections(settings: Settings, is_publishing: bool) -> set[str]:
    """The connections of the destinations, or else of the sources, apart from those whose URL is set already."""
    variables, mirror = settings.url_variables(), settings.publish.postgres.connection
    named = settings.publish.destinations if is_publishing else settings.sources
    wanted = {name for name in named if not os.environ.get(variables[name])}
    return wanted | {mirror} if mirror and is_publishing else wanted


def export_connections(settings: Settings, found: dict[str, dict[str, Any] | None]) -> None:
    """Set the URLs for this process only. A connection that Airflow doesn't have is None."""
    for name, variable in settings.url_variables().items():
        if (connection := found.get(name)) and not os.environ.get(variable):
            os.environ[variable] = url_of(connection)
    if (mirror := settings.publish.postgres.connection) and mirror in found:
        if not (connection := found[mirror]):
            raise UsageError(f"publish.postgres.connection: Airflow has no connection named '{mirror}'.")
        os.environ[URL_VARIABLE] = _libpq_url(connection)


def _libpq_url(connection: dict[str, Any]) -> str:
    """Unlike SQLAlchemy's form, this one takes a socket's folder or several hosts."""
    names = {"host": "host", "port": "port", "dbname": "schema", "user": "login", "password": "password"}
    parts = {key: connection[name] for key, name in names.items()}
    parts |= {key: connection["extra"].get(key) for key in _LIBPQ_EXTRAS}
    return f"postgresql://?{urlencode({key: value for key, value in parts.items() if value}, quote_via=quote)}"
