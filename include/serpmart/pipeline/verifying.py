"""Checking every stored file, and rebuilding the damaged ones from the inbox, the raw store or the rest of the lake."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from serpmart.base.durable import is_readable_parquet
from serpmart.base.errors import DataError
from serpmart.facts.results import Results
from serpmart.ingest import ingest
from serpmart.ingest.inbox import Inbox
from serpmart.pipeline.damage import find_damage
from serpmart.pipeline.reach import DayDependencies
from serpmart.pipeline.state import first_day_with_facts, read_days, write_days
from serpmart.publish.repair import DamagedFile, repair_lake
from serpmart.storage.collection_store import CollectionStore
from serpmart.storage.ledger import Ledger
from serpmart.storage.losses import give_up_lost_files, track_losses
from serpmart.storage.rebuilding import rebuild_ledger
from serpmart.storage.reference.store import INPUTS, open_store
from serpmart.workspace import Workspace

_ADVICE = "Restore it from a backup, or go on without it: serpmart verify --accept-loss"


@dataclass(frozen=True)
class Findings:
    # Written again, or removed so that the next run writes them again.
    repaired: list[Path]
    # A message for each file that can't be rebuilt.
    lost: list[str]
    needs_run: bool


def verify(workspace: Workspace, accept_loss: bool = False) -> Findings:
    """Check and repair the workspace, or only check a read-only one. `accept_loss` discards what can't be rebuilt."""
    ledger = Ledger(workspace)
    if not workspace.is_writable:
        damaged = [*ledger.damaged_files(is_readable_parquet), *find_damage(workspace, reads_rows=True)]
        return Findings([], [_message(workspace, file, "The workspace is read-only.") for file in damaged], False)
    repaired = _repair_ledger(workspace, accept_loss)
    Results(workspace).delete_all()  # they share files with the lake, and are quicker to build again than to check
    with workspace.lock("ingest"):
        inputs = ledger.damaged_files(is_readable_parquet)
        track_losses(ledger, lambda file: file not in inputs)
        inputs += _repair_reference(workspace, accept_loss) + _repair_collections(workspace, accept_loss)
    if inputs and not any(file.is_relative_to(workspace.state) for file in find_damage(workspace)):
        ingest(workspace)
    if accept_loss:
        with workspace.lock("ingest"):
            give_up_lost_files(ledger)
    needs_run = bool(repaired or inputs)
    snapshot = ledger.snapshot()
    reach = DayDependencies(workspace.settings, snapshot)

    def may_remove(file: DamagedFile, state: dict[str, Any]) -> bool:
        nonlocal needs_run
        known, first_kept = read_days(state), first_day_with_facts(state) or date.min
        published = [day for day, built in known.items() if built.is_published]
        needed = [day for day in published if day == file.day] or published
        buildable = [
            day
            for day in needed
            if day >= first_kept
            and not known[day].blocked_by
            and not any(piece.path in snapshot.lost for piece in reach.window(day).pieces)
        ]
        if not accept_loss and not (file.stored.is_declared and buildable == needed):
            return False
        for day in buildable:
            known[day].inputs.logs = known[day].content = ""
        write_days(state, known)
        needs_run = True
        return True

    repaired += inputs + repair_lake(workspace, may_remove)
    lost, others = ledger.losses(), find_damage(workspace, reads_rows=True)
    return Findings(
        [file for file in repaired if file not in lost and file not in others],
        [*lost.values(), *(_message(workspace, file, _ADVICE) for file in others)],
        needs_run and not others,
    )


def _message(workspace: Workspace, file: Path, advice: str) -> str:
    return f"{file.relative_to(workspace.root)} is missing or damaged. {advice}"


def _repair_ledger(workspace: Workspace, accept_loss: bool) -> list[Path]:
    ledger = Ledger(workspace)
    try:
        ledger.file.repair_copy()
    except DataError:
        if not accept_loss:
            raise
        rebuild_ledger(workspace)
        return [ledger.file.path]
    return []


def _repair_reference(workspace: Workspace, accept_loss: bool) -> list[Path]:
    """Take out the damaged files that the inbox can replace, so that the next ingest reads them again."""
    with open_store(workspace) as store:
        store.record.repair()
        before = store.files()
        if not (damaged := {name for name in before if not is_readable_parquet(store.folder / name)}):
            return []
        in_inbox, manifest = {file.name for file in Inbox(workspace).files()}, store.manifest
        for input in INPUTS:
            shelf = store.shelf(input)
            for files in (shelf.undated, shelf.rejects):
                for unit in [unit for unit, name in files.items() if name in damaged]:
                    if accept_loss or files is shelf.rejects or unit in in_inbox:
                        del files[unit]
                        shelf.seen.pop(unit, None)
            has_all_days = all(in_inbox.issuperset(shelf.snapshot_files.get(day, [""])) for day in shelf.snapshot_days)
            if (accept_loss or has_all_days) and any(part.file in damaged for part in shelf.snapshots):
                shelf.seen = {unit: stamp for unit, stamp in shelf.seen.items() if "/" in unit}
                shelf.snapshots, shelf.snapshot_days, shelf.snapshot_files = [], [], {}
        # The inbox may hold only the latest changes, so these can't be read again.
        for parts in (manifest.items.changes, manifest.indexing) if accept_loss else ():
            if any(part.file in damaged for part in parts):
                parts[:] = [part for part in parts if part.file not in damaged]
                manifest.items.seen = dict.fromkeys(manifest.items.seen, "")
        store.commit()
        return [store.folder / name for name in sorted(damaged - store.files())]


def _repair_collections(workspace: Workspace, accept_loss: bool) -> list[Path]:
    """Take out the damaged judgments and runs that the inbox can replace."""
    store = CollectionStore(workspace)
    store.record.repair()
    files = {name: store.path(entry.content) for name, entry in store.entries.items()}
    if not (damaged := {file for file in set(files.values()) if not is_readable_parquet(file)}):
        return []
    in_inbox = {file.name for file in Inbox(workspace).files()}
    if not accept_loss:
        damaged -= {file for name, file in files.items() if name not in in_inbox}
    store.replace({name: entry for name, entry in store.entries.items() if files[name] not in damaged})
    for file in damaged:
        file.unlink(missing_ok=True)
    return sorted(damaged)
