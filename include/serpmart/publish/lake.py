"""The lake: what is published, and the one way to change it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from serpmart.base.tables import Table
from serpmart.publish.manifest import MANIFEST_FILE, Manifest, as_stored, manifest_record, read_saved
from serpmart.publish.rollout import Rollout, roll_out, sweep, vacuum
from serpmart.publish.transaction import Publish
from serpmart.workspace import Workspace


class Lake:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.lake

    def state(self) -> dict[str, Any]:
        """What the last publish left in `Publish.state`."""
        saved = read_saved(self._folder)
        return saved["state"] if saved else {}

    def files(self, table: Table, first: date | None = None, last: date | None = None) -> list[Path]:
        """The files with rows of these days, both inclusive. An unpartitioned table's file holds its other days too."""
        stored = Manifest.read(self._folder).tables.get(table.name)
        return stored.paths(self._folder, first, last) if stored else []

    @contextmanager
    def publishing(self, tables: dict[str, Table]) -> Iterator[Publish]:
        """Commit everything that the block does, or nothing if it raises."""
        with self._exclusively() as (manifest, scratch):
            self._folder.mkdir(exist_ok=True)
            publish = Publish(self._workspace, manifest, scratch)
            publish.declare(tables)
            yield publish
            publish.commit()
            roll_out(self._workspace, manifest, scratch)

    def settle(self, tables: dict[str, Table]) -> None:
        """Finish an interrupted publish, update paths after the workspace moved, and apply changed declarations."""
        with self._exclusively() as (manifest, _):
            is_current = manifest.declared() == {name: as_stored(table) for name, table in tables.items()}
        if manifest.publish_id and not is_current:
            with self.publishing(tables):
                pass

    def restore_warehouse(self) -> None:
        """Write the warehouse again where it is missing or points elsewhere. Otherwise take no lock."""
        is_due = (self._folder / MANIFEST_FILE).exists() and self._workspace.is_writable
        if is_due and not Rollout.read(self._folder).has_warehouse(self._workspace):
            with self._exclusively():
                pass

    def purge_replaced(self) -> None:
        """Delete every replaced file now, though an open connection may still need it."""
        with self._exclusively() as (manifest, _):
            vacuum(self._folder, grace_hours=0)
            # The list of replaced files may itself have been lost.
            sweep(self._folder, replace(manifest, replaced=[]))

    @contextmanager
    def _exclusively(self) -> Iterator[tuple[Manifest, Path]]:
        """Take the publish lock, and first finish or undo any interrupted publish."""
        with self._workspace.lock("publish"):
            scratch = self._workspace.state / "publishing"
            manifest_record(self._folder).repair()
            # The folder exists only if the last process to hold the lock died.
            if scratch.exists():
                self._clean_up(scratch)
            vacuum(self._folder, self._workspace.settings.publish.grace_hours)
            scratch.mkdir()
            try:
                manifest = Manifest.read(self._folder)
                roll_out(self._workspace, manifest, scratch)
                yield manifest, scratch
            except BaseException:
                self._clean_up(scratch)
                raise
            shutil.rmtree(scratch)

    def _clean_up(self, scratch: Path) -> None:
        sweep(self._folder, Manifest.read(self._folder))
        shutil.rmtree(scratch)
