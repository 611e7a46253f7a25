"""A chunk: the days that are built together, and the scratch folder that is theirs until they are published."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from serpmart.base.tables import Table


@dataclass(frozen=True)
class Chunk:
    folder: Path
    days: list[date]  # in order; there may be gaps
    searches: int  # stored searches in its window, to size the engine

    def table_folder(self, table: Table) -> Path:
        return self.folder / "tables" / table.name

    def files(self, table: Table) -> list[Path]:
        return sorted(self.table_folder(table).rglob("*.parquet"))
