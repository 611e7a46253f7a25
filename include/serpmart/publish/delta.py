"""Updating a table's Delta log to match the manifest."""

import json
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from serpmart.base.tables import Table, Type
from serpmart.publish.manifest import StoredTable

if TYPE_CHECKING:
    from deltalake import DeltaTable, Schema

_TYPES: dict[Type, Any] = {
    "string": "string",
    "int": "integer",
    "bigint": "long",
    "double": "double",
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamp",
    "list": {"type": "array", "elementType": "string", "containsNull": True},
    "map": {"type": "map", "keyType": "string", "valueType": "string", "valueContainsNull": True},
}
# Opening a table replays the commits since its last checkpoint. Expired ones are deleted at each checkpoint.
_PROPERTIES = {"delta.checkpointInterval": "10", "delta.logRetentionDuration": "interval 7 days"}


def update_log(lake: Path, stored: StoredTable) -> bool:
    """Commit the difference between the log and the manifest. Returns whether its list of files changed."""
    from deltalake import DeltaTable
    from deltalake.transaction import AddAction, RemoveAction, create_table_with_add_actions

    table, folder = stored.table, lake / stored.table.name
    schema = _schema(table)
    partition_by = [str(table.day_column)] if table.is_partitioned else []
    now = time.time_ns() // 1_000_000
    live = {stored.relative_path(day, file): (day, file) for day, file in stored.listed()}

    def add(path: str) -> AddAction:
        day, file = live[path]
        # Only a row count: the least and greatest user id would stay in the log after `forget`.
        stats = json.dumps({"numRecords": file.rows})
        return AddAction(path, file.size, dict.fromkeys(partition_by, day), now, True, stats)

    log, logged = _read_log(folder)
    if log is None or log.metadata().partition_columns != partition_by:
        folder.mkdir(exist_ok=True)
        create_table_with_add_actions(
            str(folder),
            schema,
            [add(path) for path in live],
            mode="overwrite",
            partition_by=partition_by,
            name=table.name,
            description=table.description,
            configuration=_PROPERTIES,
        )
        return True

    added: list[AddAction | RemoveAction] = [add(path) for path in live if path not in logged]
    removed = [RemoveAction(path, True, now) for path in logged - live.keys()]
    if json.loads(log.schema().to_json()) != json.loads(schema.to_json()):
        # Only an overwrite changes the schema. To keep the files, it overwrites a day that has none.
        if logged.isdisjoint(live):
            log.create_write_transaction(added, "overwrite", schema, partition_by)
            added, removed = [], []
        else:
            log.create_write_transaction([], "overwrite", schema, partition_by, [(partition_by[0], "=", "0001-01-01")])
        log = DeltaTable(folder)
    if added or removed:
        log.create_write_transaction([*added, *removed], "append", schema, partition_by)
    if log.metadata().description != table.description:
        DeltaTable(folder).alter.set_table_description(table.description)
    return logged != live.keys()


def _read_log(folder: Path) -> "tuple[DeltaTable | None, set[str]]":
    """A table's log and its live files. A damaged log is deleted, as it can be rebuilt from the manifest."""
    from deltalake import DeltaTable
    from deltalake.exceptions import DeltaError

    if any(folder.glob("_delta_log/*.json")):
        with suppress(DeltaError):
            log = DeltaTable(folder)
            return log, set(log.get_add_actions()["path"].to_pylist())
    shutil.rmtree(folder / "_delta_log", ignore_errors=True)
    return None, set()


def _schema(table: Table) -> "Schema":
    from deltalake import Schema

    fields = [
        {
            "name": column.name,
            "type": _TYPES[column.type],
            "nullable": True,
            "metadata": {"comment": column.description},
        }
        for column in table.columns
    ]
    return Schema.from_json(json.dumps({"type": "struct", "fields": fields}))
