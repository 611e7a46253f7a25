"""The folders in which chunks are built. The next run deletes those that a crashed run left."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from serpmart.workspace import Workspace

# Airflow's tasks are separate processes, so no lock can show that their run is alive.
_UNOWNED_LIFE_SECONDS = 2 * 24 * 3600
UNOWNED = "dag"


def runs_folder(workspace: Workspace) -> Path:
    folder = workspace.state / "runs"
    folder.mkdir(exist_ok=True)
    return folder


def new_chunk_id(owner: str) -> str:
    return f"{owner}-{uuid4().hex[:12]}"


@contextmanager
def owning_chunks(workspace: Workspace) -> Iterator[str]:
    """Yield a name for this run's chunks. They can be deleted once the block ends or the process dies."""
    owner = uuid4().hex[:12]
    alive = FileLock(runs_folder(workspace) / f"{owner}.lock")
    with workspace.lock("sweep"):  # or a sweep could find the file before it is locked, and delete it
        alive.acquire()
    try:
        yield owner
    finally:
        alive.release()
        sweep(workspace)


def discard(workspace: Workspace, chunk_id: str) -> None:
    shutil.rmtree(runs_folder(workspace) / chunk_id, ignore_errors=True)


def sweep(workspace: Workspace) -> None:
    runs = runs_folder(workspace)
    with workspace.lock("sweep"):
        for owner in {path.stem.partition("-")[0] for path in runs.iterdir()} - {UNOWNED}:
            try:
                with FileLock(runs / f"{owner}.lock", timeout=0):
                    for folder in runs.glob(f"{owner}-*"):
                        discard(workspace, folder.name)
                    (runs / f"{owner}.lock").unlink(missing_ok=True)
            except Timeout:
                continue
        for folder in runs.glob(f"{UNOWNED}-*"):
            if _seconds_idle(folder) > _UNOWNED_LIFE_SECONDS:
                discard(workspace, folder.name)


def _seconds_idle(folder: Path) -> float:
    try:
        return time.time() - folder.stat().st_mtime
    except FileNotFoundError:
        return 0
