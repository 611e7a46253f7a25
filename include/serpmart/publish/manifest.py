"""The manifest: the one file that says what is published. Replacing it is the commit.

The Delta logs, the warehouse and the mirror are updated to match it afterwards, by steps that are safe to repeat.
"""

from dataclasses import astuple, dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Self
from uuid import uuid4

from serpmart.base.durable import Record
from serpmart.base.errors import DataError
from serpmart.base.tables import Column, Table
from serpmart.workspace import STATE_FOLDER

MANIFEST_FILE = "_manifest.json"
# Used in place of a day, for a file or a change that covers the whole table.
WHOLE = ""


class DataFile(NamedTuple):
    name: str
    size: int
    rows: int
    shape: str  # the same for files with the same columns and types


@dataclass
class StoredTable:
    table: Table
    # The publish that last changed its rows or its declaration.
    changed_by: str
    # By ISO day; all under WHOLE in an unpartitioned table.
    files: dict[str, list[DataFile]] = field(default_factory=dict)
    # The publish that last replaced each day, so that a mirror can find the days to copy.
    stamps: dict[str, str] = field(default_factory=dict)
    # False once the settings or the release no longer have it. Its rows stay in the lake, hidden from readers.
    is_declared: bool = True
    # Columns that are no longer declared. Their values stay in the files, and readers don't see them.
    hidden_columns: tuple[Column, ...] = ()
    # Built by one of the workspace's own dbt models, which declares it.
    is_own: bool = False

    @property
    def with_hidden_columns(self) -> Table:
        return replace(self.table, columns=self.table.columns + self.hidden_columns)

    def relative_path(self, day: str, file: DataFile) -> str:
        """A file's place within the table's folder."""
        return f"{self.table.day_column}={day}/{file.name}" if day else file.name

    def lake_paths(self) -> set[str]:
        """Its files' places within the lake."""
        return {f"{self.table.name}/{self.relative_path(day, file)}" for day, file in self.listed()}

    def listed(self, first: date | None = None, last: date | None = None) -> list[tuple[str, DataFile]]:
        """The files that can hold rows of these days, each with its day."""
        low, high = str(first or date.min), str(last or date.max)
        return [(day, f) for day in sorted(self.files) if day == WHOLE or low <= day <= high for f in self.files[day]]

    def path(self, lake: Path, day: str, file: DataFile) -> Path:
        return lake.joinpath(self.table.name, self.relative_path(day, file))

    def paths(self, lake: Path, first: date | None = None, last: date | None = None) -> list[Path]:
        return [self.path(lake, day, file) for day, file in self.listed(first, last)]


@dataclass
class Manifest:
    lake_id: str = field(default_factory=lambda: uuid4().hex)
    publish_id: str = ""  # empty before the first publish
    state: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, StoredTable] = field(default_factory=dict)
    # The files, within the lake, that this publish took out of use.
    replaced: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, lake: Path) -> Self:
        saved = read_saved(lake)
        if saved is None:
            return cls()
        return cls(**saved | {"tables": {name: _load_table(table) for name, table in saved["tables"].items()}})

    def write(self, lake: Path) -> None:
        tables = {name: _dump_table(stored) for name, stored in self.tables.items()}
        manifest_record(lake).write(vars(self) | {"tables": tables})

    def declared(self) -> dict[str, Table]:
        """The tables that serpmart itself declares."""
        return {name: s.table for name, s in self.tables.items() if s.is_declared and not s.is_own}

    def versions(self) -> dict[str, str]:
        """The publish that last changed each public table."""
        return {stored.table.name: stored.changed_by for stored in self.public()}

    def public(self) -> list[StoredTable]:
        return [s for s in self.tables.values() if s.is_declared and (s.is_own or s.table.is_public)]

    def marts(self) -> dict[str, StoredTable]:
        """The tables that are copied to other databases: the public ones, except serpmart's own facts."""
        return {s.table.name: s for s in self.public() if s.is_own or not s.table.name.startswith("fct_")}


def manifest_record(lake: Path) -> Record:
    return Record(lake / MANIFEST_FILE, lake.parent / STATE_FOLDER)


def read_saved(lake: Path) -> dict[str, Any] | None:
    """The manifest as JSON, or None before the first publish."""
    # Checked first, as another run may be making its first publish. Delta logs are written after the manifest.
    has_tables = any(lake.glob("fct_*/_delta_log"))
    saved = manifest_record(lake).read()
    if saved is None and has_tables:
        raise DataError(
            f"{lake / MANIFEST_FILE} is missing, and has no copy. Nothing was changed. Restore it from a backup, or "
            "move lake/ elsewhere and run again, which builds every day whose raw rows are still stored."
        )
    return saved


def as_stored(table: Table) -> Table:
    """The part of a declaration that the manifest keeps."""
    columns = tuple(Column(column.name, column.type, column.description) for column in table.columns)
    return Table(table.name, table.description, columns, table.key, table.day_column, table.is_partitioned)


def _dump_table(stored: StoredTable) -> dict[str, Any]:
    table = stored.table
    columns = [(column.name, column.type, column.description) for column in table.columns]
    return vars(stored) | {
        "table": (table.name, table.description, columns, table.key, table.day_column, table.is_partitioned),
        "hidden_columns": [astuple(column) for column in stored.hidden_columns],
    }


def _load_table(saved: dict[str, Any]) -> StoredTable:
    name, description, columns, key, day_column, is_partitioned = saved["table"]
    table = Table(
        name, description, tuple(Column(*column) for column in columns), tuple(key), day_column, is_partitioned
    )
    files = {day: [DataFile(*file) for file in listed] for day, listed in saved["files"].items()}
    hidden = tuple(Column(*column) for column in saved.get("hidden_columns", ()))
    return StoredTable(**saved | {"table": table, "files": files, "hidden_columns": hidden})
