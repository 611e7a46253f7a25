"""Reading `warehouse.duckdb`."""

import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from serpmart.base.errors import UsageError
from serpmart.engines.sql import literal
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect(workspace: Workspace, *, is_copy: bool = False) -> "DuckDBPyConnection":
    """A read-only connection that sees the latest publish until it is closed. A copy holds no lock on the file."""
    import duckdb

    from serpmart.engines import duck
    from serpmart.publish import Lake

    Lake(workspace).restore_warehouse()
    if not workspace.warehouse.exists():
        raise UsageError(f"Nothing is published in {workspace.root} yet. Put logs under inbox/, then: serpmart run")
    # Attached, because `duckdb.connect` would share an older file that this process still has open under that name.
    db = duck.connect(threads=workspace.settings.resources.threads)
    if not is_copy:
        # This fails if a client has locked the file by opening it for writing, as notebooks do by default, or if a
        # publish replaced the file while DuckDB was opening it. Then read a copy, which is small.
        with suppress(duckdb.IOException, duckdb.BinderException):
            _attach(db, workspace.warehouse)
            return db
    with TemporaryDirectory() as folder:
        _attach(db, Path(shutil.copy(workspace.warehouse, folder)))
    return db


def _attach(db: "DuckDBPyConnection", file: Path) -> None:
    db.execute(f"attach {literal(file)} as warehouse (read_only); use warehouse")
