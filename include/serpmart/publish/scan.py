"""Reading a stored table with DuckDB."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from serpmart.engines import memory_budget
from serpmart.publish.manifest import WHOLE, StoredTable
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from serpmart.engines.duck import DuckEngine


def open_duck(workspace: Workspace, spill: Path | None = None) -> "DuckEngine":
    """Publishing handles only file names and small tables, so it uses DuckDB whatever built them."""
    from serpmart.engines.duck import DuckEngine, connect

    return DuckEngine(connect(spill, memory_budget(workspace.settings), workspace.settings.resources.threads))


def scan(engine: "DuckEngine", lake: Path, stored: StoredTable, days: Collection[str] | None = None) -> str:
    """The query that reads the files of these ISO days, or all, as the table is declared.

    Files are grouped by shape, so that planning opens one file of each shape and not one of each day.
    """
    alike = defaultdict(list)
    for day, file in stored.listed():
        if days is None or day == WHOLE or day in days:
            alike[file.shape].append(stored.path(lake, day, file))
    parts = [engine.scan(stored.table, files, are_alike=True) for files in alike.values()]
    return " union all ".join(parts) or engine.no_rows(stored.table)
