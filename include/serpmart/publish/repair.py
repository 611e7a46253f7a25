"""Finding the lake's damaged files, and writing again what can be made from the rest of the lake."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from serpmart.base.durable import is_readable_parquet
from serpmart.engines.sql import identifier, literal
from serpmart.publish.delta import update_log
from serpmart.publish.manifest import Manifest, StoredTable, manifest_record
from serpmart.publish.rollout import Rollout, roll_out
from serpmart.publish.scan import open_duck
from serpmart.publish.transaction import Publish
from serpmart.publish.warehouse_file import write_warehouse
from serpmart.workspace import Workspace


@dataclass(frozen=True)
class DamagedFile:
    path: Path
    stored: StoredTable
    day: date | None  # None where the file holds the whole table


def damaged_files(lake: Path, manifest: Manifest, reads_rows: bool = False) -> list[DamagedFile]:
    damaged = []
    for stored in manifest.tables.values():
        for day, file in stored.listed():
            path = stored.path(lake, day, file)
            if _size(path) != file.size or (reads_rows and not is_readable_parquet(path)):
                damaged.append(DamagedFile(path, stored, date.fromisoformat(day) if day else None))
    return damaged


def repair_lake(workspace: Workspace, may_remove: Callable[[DamagedFile, dict[str, Any]], bool]) -> list[Path]:
    """Repair the lake and return the repaired paths. A damaged file that has no copy is removed if `may_remove` agrees.

    `may_remove` also gets the lake's state, in which it can mark days to be built again.
    """
    lake = workspace.lake
    with workspace.lock("publish"), TemporaryDirectory() as folder:
        manifest_record(lake).repair()
        manifest, scratch = Manifest.read(lake), Path(folder)
        if not manifest.publish_id:
            return []
        repaired = []
        copies = _export_small_tables(workspace, manifest, scratch)
        if damaged := damaged_files(lake, manifest, reads_rows=True):
            # Without its list of replaced files, a publish that was cut off would leave them behind.
            publish_id, replaced = manifest.publish_id, manifest.replaced
            are_current = Rollout.read(lake).publish_id in (publish_id, "")
            publish = Publish(workspace, manifest, scratch)
            manifest.replaced += replaced
            for file in damaged:
                table = file.stored.table
                if copies and are_current and table.name in copies:
                    publish.replace(table, None, [copies[table.name]])
                elif may_remove(file, publish.state):
                    publish.replace(table, [file.day] if file.day else None, [])
                else:
                    continue
                repaired.append(file.path)
            if repaired:
                publish.commit()
            if damaged_files(lake, manifest):
                return repaired
        elif copies is None:
            write_warehouse(workspace, manifest, scratch)
            repaired.append(workspace.warehouse)
        if repaired or not damaged:
            roll_out(workspace, manifest, scratch)
        logs = [lake / name / "_delta_log" for name, stored in manifest.tables.items() if update_log(lake, stored)]
        return repaired + logs


def _export_small_tables(workspace: Workspace, manifest: Manifest, scratch: Path) -> dict[str, Path] | None:
    """Export the warehouse's copy of each small table. None if the warehouse is damaged too."""
    import duckdb

    files = {s.table.name: scratch / f"{s.table.name}.parquet" for s in manifest.public() if not s.table.is_partitioned}
    with open_duck(workspace) as engine:
        try:
            # A copy, because a client may have the file open for writing.
            engine.db.execute(f"attach {literal(shutil.copy(workspace.warehouse, scratch))} as old (read_only)")
            for name, file in files.items():
                engine.db.execute(f"copy old.{identifier(name)} to {literal(file)} (format parquet)")
        except (FileNotFoundError, duckdb.Error):
            return None
    return files


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return None
