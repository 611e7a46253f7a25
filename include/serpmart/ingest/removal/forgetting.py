"""Erasing users' rows from the raw store and from later deliveries."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date
from pathlib import Path
from uuid import uuid4

import duckdb

from serpmart.base.errors import UsageError
from serpmart.base.queries import normalize_query
from serpmart.engines.sql import is_in, literal
from serpmart.ingest.removal.ownership import WHO, Ownership, view_logs
from serpmart.ingest.removal.tombstones import AS_QUERY, Tombstones
from serpmart.storage.collection_store import CollectionStore
from serpmart.storage.ledger import REJECTS, Ledger
from serpmart.storage.raw import LOG_TABLES
from serpmart.storage.raw_store import Change, database, label_of, of_input, read_files
from serpmart.workspace import Workspace


def forget(
    workspace: Workspace,
    ids: Collection[str],
    kind: str | None = None,
    *,
    is_dry_run: bool = False,
    note: Callable[[str], None] = lambda message: None,
) -> Counter[str]:
    """Erase users' raw rows, and return their counts by input. The next run erases what was built from them.

    `kind` is one of WHO. Without it, the kind of each id is looked up in the logs.
    """
    ids = [id.strip() for id in ids]
    nobody = {"", *map(str.lower, workspace.settings.definitions.placeholder_ids)}
    for id in ids:
        if id.lower() in nobody:
            raise UsageError(f"'{id}' stands for nobody, so there is no one user to forget.")
    ledger = Ledger(workspace)
    with workspace.lock("ingest"), database(workspace) as db:
        ledger.refuse_losses()
        files = {path: input for input in (*LOG_TABLES, REJECTS) for path in ledger.files(input)}
        view_logs(db, workspace.settings, files)
        tombstones = Tombstones(ledger, db)
        ownership = Ownership(db, workspace.settings, tombstones)
        for id, known_as in _known_kinds(db, tombstones, ids).items():
            kinds = [kind] if kind else _choose_kinds(db, id, known_as)
            for other in (other for other in known_as if other not in kinds):
                note(f"'{id}' is also a {other}, and the rows that it has as that stay.")
            for chosen in kinds:
                ownership.add(chosen, id)
            if "user_id" in kinds or "user_id" not in known_as:
                ownership.add(AS_QUERY, normalize_query(id))
        ownership.find_rows()
        holding = _count_by_file(db, ownership, files)
        removed = Counter[str]()
        for path, rows in sorted(holding.items(), key=lambda item: files[item[0]]):
            removed[files[path]] += rows
        removed += {"judgments and runs": _count_in_collections(workspace, db)}
        if is_dry_run:
            for line in _describe(db):
                note(line)
            return removed
        change = Change(ledger, db)
        _erase(ownership, change, {path: files[path] for path in holding})
        with change.committing() as book:
            ownership.remember(book)
            book.execute("update counter set version = version + 1")
            book.execute("update privacy set erasing_since = (select version from counter)")
        erase_from_collections(workspace, db)
    return removed


def drop_forgotten(workspace: Workspace, change: Change) -> None:
    """Remove forgotten users' rows from the files that are about to be stored."""
    ledger, db, new = change.ledger, change.db, dict(change.added)
    tombstones = Tombstones(ledger, db)
    if not tombstones.are_any:
        return
    ownership = Ownership(db, workspace.settings, tombstones)
    view_logs(db, workspace.settings, new)
    if ownership.recognise(of_input(new, REJECTS)):
        # The stored rows show where an id has passed to somebody else.
        view_logs(db, workspace.settings, new | files_near(workspace, {_day_of(path) for path in new}))
        ownership.find_rows()
        _erase(ownership, change, {path: new[path] for path in _count_by_file(db, ownership, new)})
        with ledger.transaction() as book:
            ownership.remember(book)


def files_near(workspace: Workspace, days: Collection[date | None]) -> dict[Path, str]:
    """The stored searches and events that rows of these days can be tied to. None is any day."""
    ledger, reach = Ledger(workspace), 2 + workspace.settings.definitions.attribution_hours / 24
    whole = "select path, input from file where input in ('searches', 'events') and rows > 0 and not is_lost"
    stored = {ledger.folder / path: input for path, input in ledger.query(whole)}
    return {
        path: input
        for path, input in stored.items()
        if any(not day or not (own := _day_of(path)) or abs((day - own).days) <= reach for day in days)
    }


def _day_of(stored: Path) -> date | None:
    label = label_of(stored)
    return None if label.endswith("untimed") else date.fromisoformat(label[-10:])


def _known_kinds(db: duckdb.DuckDBPyConnection, tombstones: Tombstones, ids: list[str]) -> dict[str, list[str]]:
    """For each id, the columns that hold it. Tombstones count too, so that the command can be repeated."""
    known: dict[str, list[str]] = {id: [] for id in ids}
    for kind in WHO:
        held = f"id in (select {kind} from logs where {is_in(kind, ids)})"
        found = f"from unnest(?) as given (id) where {held} or {tombstones.match('id', kind, is_lasting=True)}"
        for (id,) in db.execute(found, [list(known)]).fetchall():
            known[id].append(kind)
    return known


def _choose_kinds(db: duckdb.DuckDBPyConnection, id: str, known_as: list[str]) -> list[str]:
    """Return the kinds to erase an id as. A number may be one person's user_id and another's client_id."""
    if "user_id" in known_as or (id.isdigit() and not known_as):
        return ["user_id"]
    if not id.isdigit():
        return list(WHO)
    if len(known_as) > 1 or db.sql("from logs where regexp_full_match(user_id, '[0-9]+') limit 1").fetchall():
        raise UsageError(
            f"No user_id is '{id}', but a {' and a '.join(known_as)} is, which may be somebody else's. "
            "Nothing was erased. Say which you mean: --kind user, --kind client or --kind session."
        )
    return known_as


def _count_by_file(db: duckdb.DuckDBPyConnection, ownership: Ownership, files: Mapping[Path, str]) -> dict[Path, int]:
    rows = "select filename from theirs"
    if rejects := of_input(files, REJECTS):
        rows += f" union all select filename from {read_files(rejects)} where {ownership.is_their_reject()}"
    counts = db.sql(f"select filename, count(*) from ({rows}) group by filename").fetchall()
    return {Path(name): count for name, count in counts if Path(name) in files}


def _count_in_collections(workspace: Workspace, db: duckdb.DuckDBPyConnection) -> int:
    store = CollectionStore(workspace)
    if not (files := [store.path(content) for content in {entry.content for entry in store.entries.values()}]):
        return 0
    is_theirs = f"query_id is null and query in (select id from traces where kind = '{AS_QUERY}')"
    return db.sql(f"select count(*) from {read_files(files)} where {is_theirs}").fetchall()[0][0]


def _describe(db: duckdb.DuckDBPyConnection) -> Iterable[str]:
    """A line for each set of ids that their searches and events were logged with."""
    day = "make_timestamp(logged_us)::date"
    for *ids, rows, first, last in db.sql(f"""
        select {", ".join(WHO)}, count(*), min({day}), max({day}) from theirs
        where input in ('searches', 'events') group by all order by 5, 1, 2, 3""").fetchall():
        named = ", ".join(f"{kind} {id!r}" for kind, id in zip(WHO, ids, strict=True) if id) or "no id"
        yield f"{rows:,} from {first} to {last} with {named}"


def _erase(ownership: Ownership, change: Change, files: Mapping[Path, str]) -> None:
    for path, input in files.items():
        if input == REJECTS:
            # A short id also matches other people's rejects, so these keep their count and reason.
            text = f"if({ownership.is_their_reject()}, null, row_text) as row_text"
            change.write(REJECTS, label_of(path), f"select * replace ({text}) from {read_files([path])}")
        is_theirs = f"row_id in (select row_id from theirs where filename = {literal(path)})"
        change.remove_rows({path: input}, "true" if input == REJECTS else is_theirs)


def is_for_forgotten(workspace: Workspace, db: duckdb.DuckDBPyConnection) -> str:
    """The SQL condition that a stored judgment, or item of a run, has a forgotten user in place of a query."""
    return f"query_id is null and {Tombstones(Ledger(workspace), db).match('query', AS_QUERY)}"


def erase_from_collections(workspace: Workspace, db: duckdb.DuckDBPyConnection) -> None:
    """Remove forgotten users from judgments and runs. A rewritten file gets a new name, so its days are rebuilt."""
    store, is_theirs = CollectionStore(workspace), is_for_forgotten(workspace, db)
    rows = {file: f"from {read_files([file])} where" for file in store.folder.glob("*.parquet")}
    holding = [file for file in rows if db.sql(f"{rows[file]} {is_theirs} limit 1").fetchall()]
    renamed = {file.stem: uuid4().hex for file in holding}
    for old in renamed.keys() & {entry.content for entry in store.entries.values()}:
        rest = f"select * replace ('{renamed[old]}' as content) {rows[store.path(old)]} not ({is_theirs})"
        db.execute(f"copy ({rest}) to {literal(store.path(renamed[old]))} (format parquet)")
    if holding:
        moved = {
            name: entry.model_copy(update={"content": renamed[entry.content]})
            for name, entry in store.entries.items()
            if entry.content in renamed
        }
        store.replace(store.entries | moved)
    for file in holding:
        file.unlink(missing_ok=True)


def erasing_since(ledger: Ledger) -> int | None:
    """The ledger's version at the last `forget`, if the lake or replaced files may still hold that user."""
    return ledger.query("select erasing_since from privacy")[0][0]


def mark_erased(ledger: Ledger, version: int) -> None:
    ledger.query("update privacy set erasing_since = null where erasing_since = ?", version)
