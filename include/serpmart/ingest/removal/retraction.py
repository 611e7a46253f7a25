"""Retracting a delivery: its rows are removed, and the same content is not read again under any name."""

from contextlib import suppress
from datetime import date
from os.path import abspath
from pathlib import Path, PurePosixPath

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.engines.sql import is_in
from serpmart.ingest.inbox import Inbox, is_fetch, snapshot_day
from serpmart.storage.collection_store import CollectionStore
from serpmart.storage.ledger import SHOWN_ID_LENGTH, Ledger
from serpmart.storage.raw_store import Change, database, is_aside
from serpmart.storage.reference.staging import open_database
from serpmart.storage.reference.store import FOREVER, INPUTS, Input, Store, open_store
from serpmart.storage.reference.timeline import Files, wall_start
from serpmart.workspace import Workspace

_COLLECTIONS = ("judgments", "runs")


def retract(workspace: Workspace, file: str, delivery: str | None = None) -> str:
    """Retract a file, and return a message. `delivery` chooses one of several versions with that name."""
    ledger, name = Ledger(workspace), _name_in_inbox(workspace, file)
    with workspace.lock("ingest"):
        folder = name.split("/")[0]
        if is_fetch(name) and folder in (*INPUTS, *_COLLECTIONS):
            raise UsageError(f"inbox/{name} follows its source. Correct the rows or the query, then backfill its days.")
        for input in INPUTS:
            if folder == input:
                return _retract_snapshot(workspace, input, name)
        if folder in _COLLECTIONS:
            return _retract_collection(workspace, name)
        id, rows = _choose(ledger, name, delivery)
        corrected = _version_corrected_by(ledger, id)
        with database(workspace) as db:
            change = Change(ledger, db)
            change.remove_rows(ledger.files_holding([id]), is_in("delivery_id", [id]))
            if corrected:
                _bring_back(change, corrected)
            with change.committing() as book:
                book.execute("update delivery set is_retracted = 1 where id = ?", [id])
                expired = "select 1 from holding join file using (path) where delivery_id = ? and file.rows = 0"
                has_expired = book.execute(expired, [id]).fetchone()
    back = " The version that it replaced counts again." if corrected else ""
    stays = " Days that privacy.keep_days has dropped stay as they were." if has_expired else ""
    again = "that day is not fetched again" if is_fetch(name) else "the same content is not read again"
    return f"inbox/{name}: its {rows:,} rows are taken back, and {again}.{back}{stays}"


def restore(workspace: Workspace, file: str, delivery: str | None = None) -> str:
    """Undo a retraction, or let a version that a correction replaced count beside it."""
    ledger, name = Ledger(workspace), _name_in_inbox(workspace, file)
    if name.split("/")[0] in (*INPUTS, *_COLLECTIONS):
        raise UsageError(f"inbox/{name} is reference data. To have it read again, put it back in the inbox.")
    with workspace.lock("ingest"):
        id, _ = _choose(ledger, name, delivery)
        with ledger.transaction() as book:
            if book.execute("delete from delivery where id = ? and is_retracted", [id]).rowcount:
                book.execute("delete from seen where delivery_id = ?", [id])
                if is_fetch(name):
                    book.execute("delete from seen where name = ?", [name])
                    return f"inbox/{name} is fetched again."
                return f"inbox/{name} is read again, once it is in the inbox."
        if id not in ledger.deliveries_aside():
            raise UsageError(f"inbox/{name} is not retracted.")
        with database(workspace) as db:
            change = Change(ledger, db)
            _bring_back(change, id)
            with change.committing():
                return f"inbox/{name}: the version that was kept aside counts again, beside the later one."


def _bring_back(change: Change, id: str) -> None:
    """Let a delivery's rows that were kept aside count again."""
    files = {path: input for path, input in change.ledger.files_holding([id]).items() if is_aside(path)}
    change.copy_rows(files, is_in("delivery_id", [id]), aside=False)
    change.remove_rows(files, is_in("delivery_id", [id]))


def _version_corrected_by(ledger: Ledger, id: str) -> str | None:
    """The version before this one, if it is kept aside and this one is not."""
    aside = ledger.deliveries_aside()
    before = """
        select old.id from delivery as new join delivery as old
            on rtrim(old.name, '.gz') = rtrim(new.name, '.gz') and old.rowid < new.rowid
        where new.id = ? and not new.is_retracted and not old.is_retracted order by old.rowid desc limit 1"""
    return next((old for (old,) in ledger.query(before, id) if old in aside and id not in aside), None)


def _name_in_inbox(workspace: Workspace, file: str) -> str:
    """Return a file's name within the inbox, given a path, a URL or the name that serpmart's messages show."""
    inbox = workspace.settings.inputs.inbox
    folder = workspace.root / Path(inbox).expanduser()
    for path in (Path(abspath(file)), Path(file).parent.resolve() / Path(file).name):  # noqa: PTH100
        with suppress(ValueError):
            return path.relative_to(folder).as_posix()
    return str(PurePosixPath(file.removeprefix(inbox.rstrip("/") + "/"))).removeprefix("inbox/")


def _choose(ledger: Ledger, name: str, start_of_id: str | None) -> tuple[str, int]:
    aside = ledger.deliveries_aside()
    now = [id for (id,) in ledger.query("select delivery_id from seen where name = ?", name)]
    versions = f"select id, rows_read, is_retracted from delivery where name = ? or {is_in('id', now)} order by rowid"
    named = ledger.query(versions, name)
    if not named:
        names = ledger.names()
        hint = " It was refused or is empty." if name in names else did_you_mean(name, names)
        raise UsageError(f"No rows were stored from inbox/{name}.{hint}")
    found = [row for row in named if row[0].startswith(start_of_id or "")]
    if len(found) != 1:
        listed = "".join(
            f"\n  --delivery {id[:SHOWN_ID_LENGTH]}  {rows:,} rows{', in the inbox now' * (id in now)}"
            + ", retracted" * retracted
            + ", kept aside" * (id in aside)
            for id, rows, retracted in named
        )
        raise UsageError(f"Choose one of the deliveries named inbox/{name}, listed from the oldest:{listed}")
    return found[0][:2]


def _retract_collection(workspace: Workspace, name: str) -> str:
    store = CollectionStore(workspace)
    if name not in store.entries or name in {file.name for file in Inbox(workspace).files(name.split("/")[0])}:
        raise _follows_the_inbox(name)
    store.replace({other: entry for other, entry in store.entries.items() if other != name})
    return f"inbox/{name} is taken back."


def _retract_snapshot(workspace: Workspace, input: Input, name: str) -> str:
    """Retract one day's snapshot. `name` is its dated folder, or its only file."""
    day = snapshot_day(f"{name}/")
    if not day or any(snapshot_day(file.name) == day for file in Inbox(workspace).files(input)):
        raise _follows_the_inbox(name)
    with open_store(workspace) as store:
        shelf = store.shelf(input)
        if day not in shelf.snapshot_days:
            raise UsageError(f"No rows are stored from inbox/{name}.")
        if others := [file for file in shelf.snapshot_files.get(day, []) if not f"{file}/".startswith(f"{name}/")]:
            folder = next(path for path in reversed(PurePosixPath(others[0]).parents) if snapshot_day(f"{path}/"))
            raise UsageError(
                f"What is stored for {day} was read from inbox/{others[0]}. A day is taken back whole: "
                f"retract inbox/{folder} for that, or put its right files back in the inbox."
            )
        _remove_snapshot(workspace, store, input, day)
        earlier = [other for other in shelf.snapshot_days if other < day]
    instead = f"The folder of {earlier[-1]} holds in its place. " if earlier else ""
    return f"inbox/{name} is taken back. {instead}Backfill from {day} to correct the days that are published."


def _remove_snapshot(workspace: Workspace, store: Store, input: Input, day: date) -> None:
    shelf, manifest, unit = store.shelf(input), store.manifest, str(day)
    with open_database(workspace) as engine:
        files = Files(engine.db, store.folder, input)
        if input == "items":
            # An indexing is stored for the first dump that reports it, so it stays where the next has the same row.
            following = min((later for later in shelf.snapshot_days if later > day), default=None)
            end_us = wall_start(following) if following else FOREVER
            repeated = f"select item_id from ({files.held_before(shelf, end_us)}) where to_us > {end_us}"
            indexing = Files(engine.db, store.folder, "indexing")
            manifest.indexing = indexing.remove_changes(manifest.indexing, unit, repeated, str(following))
            # The undated files may report it too, so they are read again.
            shelf.seen |= {other: "" for other in shelf.seen if "/" in other}
        files.remove_snapshot(shelf, day)
    shelf.snapshot_files.pop(day, None)
    shelf.seen.pop(unit, None)
    shelf.rejects.pop(unit, None)
    store.commit()


def _follows_the_inbox(name: str) -> UsageError:
    return UsageError(
        f"inbox/{name} is reference data, which follows the inbox. Correct or delete the file, then backfill its days. "
        "A dated folder stays in force when its last file is deleted: retract that file once it is gone."
    )
