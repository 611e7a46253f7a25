"""Taking a delivery back. The same content stays out, under whatever name it comes again."""

from contextlib import suppress
from os.path import abspath
from pathlib import Path, PurePosixPath

from serpmart.collection_store import CollectionStore
from serpmart.engines.sql import is_in
from serpmart.errors import UsageError, did_you_mean
from serpmart.ingest.inbox import Inbox
from serpmart.ingest.store import Change, database
from serpmart.ledger import Ledger
from serpmart.workspace import Workspace

_REPLACED_BY_EDITING = ("items", "blocklist", "judgments", "runs")
_SHOWN_ID_LENGTH = 8


def retract(workspace: Workspace, file: str, delivery: str | None = None) -> str:
    """Say what was done. `delivery` picks one where several files have had that name."""
    ledger, name = Ledger(workspace), _name_in_inbox(workspace, file)
    with workspace.lock("ingest"):
        if name.split("/")[0] in _REPLACED_BY_EDITING:
            return _retract_dated(workspace, name)
        id, rows = _choose(ledger, name, delivery, is_retracted=False)
        with database(workspace) as db:
            change = Change(ledger, db)
            change.remove_deliveries([id])
            with change.committing() as book:
                book.execute("update delivery set is_retracted = 1 where id = ?", [id])
                expired = "select 1 from holding join file using (path) where delivery_id = ? and file.rows = 0"
                has_expired = book.execute(expired, [id]).fetchone()
    stays = " Days that privacy.keep_days has dropped stay as they were." if has_expired else ""
    return f"inbox/{name}: its {rows:,} rows are taken back, and the same content is not read again.{stays}"


def restore(workspace: Workspace, file: str, delivery: str | None = None) -> str:
    ledger, name = Ledger(workspace), _name_in_inbox(workspace, file)
    with workspace.lock("ingest"):
        id, _ = _choose(ledger, name, delivery, is_retracted=True)
        with ledger.transaction() as book:
            book.execute("delete from delivery where id = ?", [id])
            book.execute("delete from seen where delivery_id = ?", [id])
    return f"inbox/{name} is read again, once it is in the inbox."


def _name_in_inbox(workspace: Workspace, file: str) -> str:
    """From a path or URL as the shell completes it, or as serpmart's messages spell it."""
    inbox = workspace.settings.inputs.inbox
    folder = workspace.root / Path(inbox).expanduser()
    for path in (Path(abspath(file)), Path(file).parent.resolve() / Path(file).name):  # noqa: PTH100
        with suppress(ValueError):
            return path.relative_to(folder).as_posix()
    return str(PurePosixPath(file.removeprefix(inbox.rstrip("/") + "/"))).removeprefix("inbox/")


def _choose(ledger: Ledger, name: str, start_of_id: str | None, is_retracted: bool) -> tuple[str, int]:
    with ledger.transaction() as book:
        names = {known for (known,) in book.execute("select name from delivery union select name from seen")}
        now = [id for (id,) in book.execute("select delivery_id from seen where name = ?", [name])]
        named = book.execute(
            f"select id, rows_read, is_retracted from delivery where name = ? or {is_in('id', now)} order by rowid",
            [name],
        ).fetchall()
    if not named:
        hint = " It was refused or is empty." if name in names else did_you_mean(name, names)
        raise UsageError(f"No rows were stored from inbox/{name}.{hint}")
    found = [row for row in named if row[0].startswith(start_of_id or "")]
    if len(found) != 1:
        listed = "".join(
            f"\n  --delivery {id[:_SHOWN_ID_LENGTH]}  {rows:,} rows{', in the inbox now' * (id in now)}"
            + ", retracted" * retracted
            for id, rows, retracted in named
        )
        raise UsageError(f"Choose one of the deliveries named inbox/{name}, listed from the oldest:{listed}")
    id, rows, retracted = found[0]
    if is_retracted and not retracted:
        raise UsageError(f"inbox/{name} is not retracted.")
    return id, rows


def _retract_dated(workspace: Workspace, name: str) -> str:
    """Dated judgments and runs outlive their files. Other reference data is always as the inbox has it."""
    store = CollectionStore(workspace)
    if name not in store.entries or name in {file.name for file in Inbox(workspace).files(name.split("/")[0])}:
        raise UsageError(
            f"inbox/{name} is reference data, which follows the inbox. Correct or delete the file, then backfill its "
            "days. Dated judgments and runs can be retracted once they are deleted."
        )
    store.replace({other: entry for other, entry in store.entries.items() if other != name})
    return f"inbox/{name} is taken back."
