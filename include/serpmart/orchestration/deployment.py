"""What the DAGs and the plugin take from the Airflow that they run in."""

import os
from urllib.parse import quote, urlencode

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException

from serpmart.errors import UsageError
from serpmart.workspace import Workspace

_LIBPQ_EXTRAS = ("sslmode", "sslcert", "sslkey", "sslrootcert", "sslcrl", "options")


def open_workspace() -> Workspace:
    if not (folder := os.environ.get("SERPMART_WORKSPACE")):
        raise UsageError("Set SERPMART_WORKSPACE to the workspace's folder, for every Airflow process.")
    return Workspace.open(folder)


def export_mirror_connection(workspace: Workspace) -> None:
    """Hand the Airflow connection named in the settings to the PostgreSQL mirror, for this task's process only."""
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
