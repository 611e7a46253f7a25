"""Applying a committed manifest to the Delta logs and the warehouse, and deleting the files that it replaced."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from serpmart.base.durable import read_json, write_json
from serpmart.publish.delta import update_log
from serpmart.publish.manifest import Manifest
from serpmart.publish.warehouse_file import write_warehouse
from serpmart.workspace import Workspace

_ROLLOUT_FILE = "_rollout.json"


@dataclass
class Rollout:
    """Which publish the Delta logs and the warehouse have reached."""

    publish_id: str = ""
    # The folder that the warehouse's views point into.
    lake: str = ""
    # The publish that each table's Delta log has reached.
    logs: dict[str, str] = field(default_factory=dict)
    # When each replaced file was taken out of the logs and the warehouse, in seconds since the epoch.
    retired: dict[str, float] = field(default_factory=dict)
    warehouse_size: int = 0

    @classmethod
    def read(cls, lake: Path) -> Self:
        return cls(**read_json(lake / _ROLLOUT_FILE) or {})

    def write(self, lake: Path) -> None:
        write_json(lake / _ROLLOUT_FILE, vars(self))

    def has_warehouse(self, workspace: Workspace) -> bool:
        """False where the workspace was moved or copied, or the file deleted or cut off."""
        file = workspace.warehouse
        return self.lake == str(workspace.lake) and file.exists() and file.stat().st_size >= max(self.warehouse_size, 1)


def roll_out(workspace: Workspace, manifest: Manifest, scratch: Path) -> None:
    lake, done = workspace.lake, Rollout.read(workspace.lake)
    if not manifest.publish_id or (done.publish_id == manifest.publish_id and done.has_warehouse(workspace)):
        return
    behind = [stored for name, stored in manifest.tables.items() if done.logs.get(name) != stored.changed_by]
    with ThreadPoolExecutor(1) as pool:
        logs = [pool.submit(update_log, lake, stored) for stored in behind]
        write_warehouse(workspace, manifest, scratch)
        for log in logs:
            log.result()
    retired = dict.fromkeys(manifest.replaced, time.time()) | done.retired
    reached = {name: stored.changed_by for name, stored in manifest.tables.items()}
    Rollout(manifest.publish_id, str(lake), reached, retired, workspace.warehouse.stat().st_size).write(lake)


def vacuum(lake: Path, grace_hours: float) -> None:
    done, cutoff = Rollout.read(lake), time.time() - grace_hours * 3600
    expired = [path for path, moment in done.retired.items() if moment <= cutoff]
    for path in expired:
        _delete(lake / path)
        del done.retired[path]
    if expired:
        done.write(lake)


def sweep(lake: Path, manifest: Manifest) -> None:
    """Delete what a publish that never committed, or a Delta commit that was cut off, left behind."""
    known = {*manifest.replaced, *Rollout.read(lake).retired}
    known.update(*(stored.lake_paths() for stored in manifest.tables.values()))
    # Only names that a publish gives: other files are the user's, or another Delta writer's.
    name = "[0-9a-f]" * 32 + ".parquet"
    for file in [*lake.glob(f"*/{name}"), *lake.glob(f"*/*=*/{name}"), *lake.glob("*/_delta_log/*#*")]:
        if file.relative_to(lake).as_posix() not in known:
            _delete(file)


def _delete(file: Path) -> None:
    file.unlink(missing_ok=True)
    with suppress(OSError):  # The day has other files.
        file.parent.rmdir()
