"""Reading a stored table with DuckDB."""

import glob
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from serpmart.engines import memory_budget
from serpmart.engines.sql import identifier, literal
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
    table, folder = stored.table, glob.escape(str(lake / stored.table.name))
    alike = defaultdict(list)
    for day, file in stored.listed():
        if days is None or day == WHOLE or day in days:
            alike[file.shape].append(literal(f"{folder}/{stored.relative_path(day, file)}"))
    layout = "hive_partitioning = false"
    if table.is_partitioned:
        layout = f"hive_partitioning = true, hive_types = {{{literal(table.day_column)}: date}}"
    # The empty half supplies the columns that older files lack. It also keeps DuckDB 2.0.1 from turning a reader's
    # window function into a self-join, which loses a filter on the day and so gives wrong answers.
    no_rows, columns = engine.no_rows(table), ", ".join(map(identifier, table.column_names))
    parts = [
        f"select {columns} from ({no_rows} union all by name from read_parquet([{', '.join(files)}], {layout}))"
        for files in alike.values()
    ]
    return " union all ".join(parts) or no_rows
