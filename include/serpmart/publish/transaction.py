"""One publish. Its files go into the lake's folders, but readers see them only once the manifest lists them."""

import hashlib
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any
from uuid import uuid4

from serpmart.base.durable import flush, link_or_copy
from serpmart.base.tables import Table
from serpmart.engines.sql import identifier
from serpmart.publish.manifest import WHOLE, DataFile, Manifest, StoredTable, as_stored
from serpmart.publish.merge import merge_days
from serpmart.publish.scan import open_duck, scan
from serpmart.workspace import Workspace


class Publish:
    def __init__(self, workspace: Workspace, manifest: Manifest, scratch: Path) -> None:
        self._workspace = workspace
        self._lake = workspace.lake
        self._manifest = manifest
        self.scratch = scratch
        self._added: list[Path] = []
        manifest.publish_id = uuid4().hex[:12]
        manifest.replaced = []

    @property
    def state(self) -> dict[str, Any]:
        """JSON that is committed with the tables."""
        return self._manifest.state

    @property
    def tables(self) -> list[Table]:
        """Every table of ours that the lake holds, with those that are no longer declared."""
        return [stored.table for stored in self._manifest.tables.values() if not stored.is_own]

    @property
    def own_tables(self) -> list[Table]:
        """The tables of the workspace's own models."""
        return [stored.table for stored in self._manifest.public() if stored.is_own]

    @property
    def versions(self) -> dict[str, str]:
        return self._manifest.versions()

    def files(self, table: Table, first: date | None = None, last: date | None = None) -> list[Path]:
        """The files that a commit would list. An unpartitioned table's file holds its other days too."""
        return self._manifest.tables[table.name].paths(self._lake, first, last)

    def replace(self, table: Table, days: Sequence[date] | None, files: Sequence[Path]) -> None:
        """Replace these days' rows, or all rows, with those in an engine's files. The files are left in place."""
        stored = self._manifest.tables[table.name]
        if table.day_column is None:
            days = None
        if days is not None and not days:
            return
        if table.is_partitioned:
            self._link_days(stored, days, files)
        elif files or stored.files:
            self._merge_days(stored, days, files)

    def replace_own(self, table: Table, files: Sequence[Path]) -> None:
        """Replace the table of one of the workspace's own models. Its columns may differ from last time."""
        if before := self._manifest.tables.get(table.name):
            self._drop(before, None)
        stored = self._manifest.tables[table.name] = StoredTable(table, self._manifest.publish_id, is_own=True)
        for file in files:
            self._add(stored, WHOLE, file)
        self._stamp(stored, None)

    def withdraw_own(self, table: Table) -> None:
        self.replace_own(table, [])
        self._manifest.tables[table.name].is_declared = False

    def declare(self, tables: dict[str, Table]) -> None:
        for name, stored in self._manifest.tables.items():
            if stored.is_own and name in tables:  # a later release has taken the name
                self.replace_own(as_stored(tables[name]), [])
                self._manifest.tables[name].is_own = False
            elif not stored.is_own:
                stored.is_declared = name in tables
        for name, table in tables.items():
            declared = as_stored(table)
            if name not in self._manifest.tables:
                self._manifest.tables[name] = StoredTable(declared, self._manifest.publish_id)
            elif self._manifest.tables[name].table != declared:
                self._redeclare(self._manifest.tables[name], declared)

    def delete_hidden(self, names: Collection[str]) -> None:
        """Delete the columns and the tables' rows that have these names and are no longer declared."""
        for name, stored in self._manifest.tables.items():
            before = stored.with_hidden_columns
            stored.hidden_columns = tuple(column for column in stored.hidden_columns if column.name not in names)
            if name in names and not stored.is_declared:
                self.replace(stored.table, None, [])
            elif stored.with_hidden_columns != before:
                self._rewrite(stored, before)

    def commit(self) -> None:
        folders = {folder for file in self._added for folder in (file.parent, file.parent.parent)}
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(flush, [*self._added, *folders]))
        self._manifest.write(self._lake)

    def _redeclare(self, stored: StoredTable, table: Table) -> None:
        before = stored.with_hidden_columns
        stored.table, stored.changed_by = table, self._manifest.publish_id
        stored.hidden_columns = tuple(column for column in before.columns if column.name not in table.column_names)
        if not _fits_files_of(before, table):
            self._rewrite(stored, before)

    def _rewrite(self, stored: StoredTable, before: Table) -> None:
        """Write a table's files again, from its earlier declaration to its present one."""
        if not stored.files:
            return
        table, old = stored.with_hidden_columns, replace(stored, table=before)
        absent = "".join(f", null as {identifier(n)}" for n in table.column_names if n not in before.column_names)
        folder = self.scratch / uuid4().hex
        with open_duck(self._workspace, self.scratch) as engine:
            rows = f"select *{absent} from ({scan(engine, self._lake, old)})"
            days = (
                engine.db.sql(f"select distinct {table.day_column} from ({rows})").fetchall()
                if table.is_partitioned
                else []
            )
            engine.write(table, rows, folder, [day for (day,) in days])
        self._drop(old, None)
        stored.files = {}
        self.replace(table, None, sorted(folder.rglob("*.parquet")))

    def _link_days(self, stored: StoredTable, days: Sequence[date] | None, files: Sequence[Path]) -> None:
        wanted = None if days is None else set(map(str, days))
        self._drop(stored, wanted)
        for file in files:
            day = file.parent.name.removeprefix(f"{stored.table.day_column}=")
            if wanted is None or day in wanted:
                self._add(stored, str(date.fromisoformat(day)), file)
        self._stamp(stored, days)

    def _merge_days(self, stored: StoredTable, days: Sequence[date] | None, files: Sequence[Path]) -> None:
        """Rewrite the one file of a small table."""
        merged = self.scratch / f"{uuid4().hex}.parquet"
        merge_days(stored.with_hidden_columns, days, files, stored.paths(self._lake), merged)
        self._drop(stored, None)
        self._add(stored, WHOLE, merged)
        self._stamp(stored, days)

    def _drop(self, stored: StoredTable, days: set[str] | None) -> None:
        for day in list(stored.files) if days is None else days:
            for file in stored.files.pop(day, ()):
                self._manifest.replaced.append(f"{stored.table.name}/{stored.relative_path(day, file)}")
                stored.changed_by = self._manifest.publish_id

    def _add(self, stored: StoredTable, day: str, source: Path) -> None:
        from pyarrow.parquet import read_metadata

        footer = read_metadata(source)
        if not footer.num_rows:
            return
        columns = footer.schema.to_arrow_schema()
        shape = hashlib.sha256(repr((columns.names, columns.types)).encode()).hexdigest()[:8]
        file = DataFile(f"{uuid4().hex}.parquet", source.stat().st_size, footer.num_rows, shape)
        self._added.append(link_or_copy(source, stored.path(self._lake, day, file)))
        stored.files.setdefault(day, []).append(file)
        stored.changed_by = self._manifest.publish_id

    def _stamp(self, stored: StoredTable, days: Sequence[date] | None) -> None:
        if days is None:
            stored.stamps = {WHOLE: self._manifest.publish_id}
        else:
            stored.stamps |= dict.fromkeys(map(str, days), self._manifest.publish_id)


def _fits_files_of(before: Table, table: Table) -> bool:
    """Whether files can stay under a new declaration. A large table's may have fewer or more columns."""
    old = {column.name: column.type for column in before.columns}
    keeps_layout = before.is_partitioned and table.is_partitioned and before.day_column == table.day_column
    return keeps_layout and all(old.get(column.name, column.type) == column.type for column in table.columns)
