"""Updating a schema of another warehouse to match the manifest, through dlt.

What each table holds is kept in the destination, as dlt's state, and is saved only when a load is complete.
Every step can be repeated, so a load that fails is finished by the next.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dlt
import pyarrow as pa
from dlt.destinations.impl.snowflake.configuration import SnowflakeCredentials
from sqlalchemy import URL

from serpmart.base.errors import UsageError
from serpmart.base.tables import Column
from serpmart.base.urls import SNOWFLAKE_WITHOUT_TELEMETRY
from serpmart.engines.sql import identifier, is_in
from serpmart.publish.manifest import WHOLE, Manifest, StoredTable
from serpmart.publish.scan import open_duck, scan
from serpmart.workspace import Workspace

_NAME = "serpmart"
_BATCH_ROWS = 50_000
_SNOWFLAKE_NAMES = {"private_key_file": "private_key_path", "private_key_file_pwd": "private_key_passphrase"}
_SETTINGS = {
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
    # It would load Airflow, and ask it for each of its settings.
    "PROVIDERS__ENABLE_AIRFLOW_SECRETS": "false",
    # Its log may quote rows, and a staging table would keep a forgotten user's.
    "RUNTIME__LOG_LEVEL": "CRITICAL",
    "LOAD__TRUNCATE_STAGING_DATASET": "true",
    # A reader sees a table's old rows or its new ones.
    "DESTINATION__REPLACE_STRATEGY": "insert-from-staging",
}


def load_marts(workspace: Workspace, url: URL, schema: str) -> None:
    with _working_folder(workspace) as folder:
        manifest = Manifest.read(workspace.lake)
        pipeline = dlt.pipeline(_NAME, str(folder), destination=_destination(url), dataset_name=schema)
        pipeline.sync_destination()
        state = pipeline.state.get("sources", {}).get(_NAME, {})
        if state.get("lake_id", manifest.lake_id) != manifest.lake_id:
            raise UsageError(f"The schema {schema} holds another workspace's marts. Set schema_name, or drop it.")
        loaded = state.get("tables", {})
        marts = manifest.marts()
        holds = {name: _holds(stored) for name, stored in marts.items()}
        # A table that is no longer updated would keep retracted rows and forgotten users.
        holds |= {name: loaded[name] | {"stamps": {WHOLE: "emptied"}} for name in loaded.keys() - marts.keys()}
        if not (changed := [name for name in holds if holds[name] != loaded.get(name)]):
            return
        resources, retyped = [], []
        for name in changed:
            days = _changed_days(loaded.get(name), holds[name])
            if name not in marts:
                _delete(pipeline, name)
            elif name in loaded and loaded[name]["types"].items() - holds[name]["types"].items():
                retyped.append(_resource(workspace, marts[name], None))
            else:
                if emptied := days and _days_without_rows(workspace, marts[name], days):
                    _delete(pipeline, name, str(marts[name].table.day_column), emptied)
                resources.append(_resource(workspace, marts[name], days))

        @dlt.resource(name="progress")
        def progress() -> Iterator[Any]:
            dlt.current.source_state().update(lake_id=manifest.lake_id, tables=holds)
            yield from ()

        if retyped:
            pipeline.run(dlt.source(lambda: retyped, name=_NAME)(), refresh="drop_resources")
        pipeline.run(dlt.source(lambda: [*resources, progress], name=_NAME)())


@contextmanager
def _working_folder(workspace: Workspace) -> Iterator[Path]:
    """dlt's own files hold rows, so they last only as long as a load."""
    folder = workspace.state / "loading"
    os.environ.update(_SETTINGS)
    with workspace.lock("loading"):
        shutil.rmtree(folder, ignore_errors=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _destination(url: URL) -> Any:
    if url.get_backend_name() == "snowflake":
        # dlt takes no schema after the database, and has names of its own for a key file.
        options = {_SNOWFLAKE_NAMES.get(name, name): value for name, value in url.query.items()}
        url = url.set(database=(url.database or "").partition("/")[0], query=options)
        login = SnowflakeCredentials(url.render_as_string(hide_password=False))
        login.query = {**(login.query or {}), **SNOWFLAKE_WITHOUT_TELEMETRY}
        return dlt.destinations.snowflake(login, keep_staged_files=False)
    if url.get_backend_name() == "bigquery":
        key = url.query.get("credentials_path")
        credentials: Any = json.loads(Path(str(key)).read_bytes()) if key else None
        return dlt.destinations.bigquery(
            credentials, location=str(url.query.get("location", "US")), project_id=url.host
        )
    return dlt.destinations.sqlalchemy(url.render_as_string(hide_password=False))


def _holds(stored: StoredTable) -> dict[str, Any]:
    return {"types": {column.name: column.type for column in stored.table.columns}, "stamps": stored.stamps}


def _changed_days(before: dict[str, Any] | None, now: dict[str, Any]) -> list[str] | None:
    """The ISO days to replace, or None for the whole table."""
    if not before or before["types"] != now["types"] or before["stamps"].get(WHOLE) != now["stamps"].get(WHOLE):
        return None
    return sorted({day for day, _ in before["stamps"].items() ^ now["stamps"].items()})


def _days_without_rows(workspace: Workspace, stored: StoredTable, days: list[str]) -> set[str]:
    """A merge replaces only the days that it has rows of."""
    with open_duck(workspace) as engine:
        rows, day = scan(engine, workspace.lake, stored, set(days)), identifier(str(stored.table.day_column))
        return set(days) - {str(found) for (found,) in engine.db.sql(f"select distinct {day} from ({rows})").fetchall()}


def _delete(pipeline: dlt.Pipeline, table: str, column: str = "", days: set[str] | None = None) -> None:
    with pipeline.sql_client() as client:
        where = is_in(client.escape_column_name(column), sorted(days)) if days else "1 = 1"
        name = client.make_qualified_table_name(pipeline.naming.normalize_tables_path(table))
        client.execute_sql(f"delete from {name} where {where}")


def _resource(workspace: Workspace, stored: StoredTable, days: list[str] | None) -> Any:
    table = stored.table

    def rows() -> Iterator[pa.Table | pa.RecordBatch]:
        with open_duck(workspace) as engine:
            found = scan(engine, workspace.lake, stored, days and set(days))
            where = is_in(identifier(str(table.day_column)), days) if days else "true"
            query = f"select {', '.join(map(_as_loaded, table.columns))} from ({found}) where {where}"
            reader = engine.db.sql(query).to_arrow_reader(_BATCH_ROWS)
            yield reader.schema.empty_table()  # so that a table without rows is made too
            yield from reader

    # On some warehouses a merge key is made NOT NULL, and can't be made so later.
    hints: dict[str, Any] = {"write_disposition": "merge" if days else "replace", "merge_key": table.day_column}
    return dlt.resource(rows, table.name, **hints)


def _as_loaded(column: Column) -> str:
    name = identifier(column.name)
    return f"cast(to_json({name}) as varchar) as {name}" if column.type in ("list", "map") else name
