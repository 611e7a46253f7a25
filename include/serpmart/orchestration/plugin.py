"""The Airflow plugin, found through the package's entry point. Every task's process loads it, so it stays light."""

import sqlite3
from typing import Any

from airflow.plugins_manager import AirflowPlugin
from sqlalchemy import Connection, Engine, event

from serpmart.orchestration import listener
from serpmart.orchestration.timetable import WorkspaceDays


async def _explorer(scope: Any, receive: Any, send: Any) -> None:
    from serpmart.orchestration.explorer import app

    await app(scope, receive, send)


@event.listens_for(Engine, "savepoint")
def _lock_sqlite_first(connection: Connection, name: str | None) -> None:
    """Take SQLite's write lock before a savepoint, waiting for it if need be.

    Airflow creates a backfill's runs in savepoints that read and then write. SQLite fails such a write at once if the
    scheduler has written in between.
    """
    database: Any = connection.connection.dbapi_connection
    if isinstance(database, sqlite3.Connection) and not database.in_transaction:
        database.execute("begin immediate")


class SerpmartPlugin(AirflowPlugin):
    name = "serpmart"
    timetables = [WorkspaceDays]
    listeners = [listener]
    fastapi_apps = [{"name": "serpmart", "app": _explorer, "url_prefix": "/serpmart"}]
    external_views = [
        {"name": "Explorer", "href": "serpmart/report", "destination": "nav", "url_route": "serpmart-report"}
    ]
