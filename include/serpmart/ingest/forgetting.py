"""Taking users' rows out of the raw store, and keeping them out of later deliveries."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from uuid import uuid4

import duckdb

from serpmart.collection_store import CollectionStore
from serpmart.engines.duck import file_list
from serpmart.engines.sql import is_in, literal
from serpmart.errors import UsageError
from serpmart.ingest.store import Change, database
from serpmart.ingest.tombstones import AS_QUERY, Tombstones
from serpmart.ledger import REJECTS, Ledger
from serpmart.queries import normalize_query
from serpmart.raw import LOG_TABLES
from serpmart.workspace import Workspace

WHO = ("user_id", "client_id", "session_id")
# The ids that lead from a user's rows to rows without a user, in the order followed, and the logs that give them.
_LINKS = {
    "client_id": ("searches", "events"),
    "session_id": ("searches", "events"),
    "search_id": ("searches",),
    "order_id": ("events",),
}
# An id that more users have is a kiosk's or a constant. Following it would erase everybody's anonymous rows.
_MOST_SHARERS = 10
# Whatever could be an id in a row that couldn't be read: a field, a word, or a JSON string.
_TOKENS = r"""list_concat(
    regexp_split_to_array(row_text, '\s*["'',;\t|{}\[\]]+\s*'),
    regexp_extract_all(row_text, '[\pL\pN_@.+-]+'),
    [try(json_extract_string(quoted, '$')) for quoted in regexp_extract_all(row_text, '"(?:[^"\\]|\\.)*"')])"""


def forget(workspace: Workspace, user_ids: Collection[str]) -> Counter[str]:
    """Give how many stored rows went, by input. The next run to finish erases what was made from them."""
    nobody = {"", *map(str.lower, workspace.settings.definitions.placeholder_ids)}
    for user_id in user_ids:
        if user_id.strip().lower() in nobody:
            raise UsageError(f"'{user_id}' stands for nobody, so there is no one user to forget.")
    ledger = Ledger(workspace)
    with workspace.lock("ingest"), database(workspace) as db:
        change = Change(ledger, db)
        files = {path: input for input in (*LOG_TABLES, REJECTS) for path in ledger.files(input)}
        traces = _Traces(workspace, db, files)
        # A user who never logged in goes by their client's or session's id.
        ids = [(kind, user_id.strip()) for user_id in user_ids for kind in WHO]
        ids += [(AS_QUERY, normalize_query(user_id)) for user_id in user_ids]
        db.executemany("insert into traces values (?, ?)", ids)
        removed = traces.erase(change)
        with change.committing() as book:
            traces.remember(book)
            book.execute("update counter set version = version + 1")
            book.execute("update privacy set erasing_since = (select version from counter)")
        erase_from_collections(workspace, db)
    return removed


def keep_out(workspace: Workspace, db: duckdb.DuckDBPyConnection, change: Change) -> None:
    """Take forgotten users' rows out of the files that are about to be stored."""
    traces = _Traces(workspace, db, dict(change.added))
    if traces.recognise():
        traces.erase(change)
        with Ledger(workspace).transaction() as book:
            traces.remember(book)


def is_for_forgotten(workspace: Workspace, db: duckdb.DuckDBPyConnection) -> str:
    """The SQL condition that a stored judgment, or item of a run, has a forgotten user in place of a query."""
    return f"query_id is null and {Tombstones(Ledger(workspace), db).match('query', AS_QUERY)}"


def erase_from_collections(workspace: Workspace, db: duckdb.DuckDBPyConnection) -> None:
    """A rewritten file gets a new name, which tells the next run that its days have changed."""
    store, is_theirs = CollectionStore(workspace), is_for_forgotten(workspace, db)
    holding = [
        file
        for file in store.folder.glob("*.parquet")
        if db.sql(f"from {_rows([file])} where {is_theirs} limit 1").fetchall()
    ]
    renamed = {file.stem: uuid4().hex for file in holding}
    for old in renamed.keys() & {entry.content for entry in store.entries.values()}:
        rest = f"select * replace ('{renamed[old]}' as content) from {_rows([store.path(old)])} where not ({is_theirs})"
        db.execute(f"copy ({rest}) to {literal(store.path(renamed[old]))} (format parquet)")
    if holding:
        store.replace(
            {
                name: e.model_copy(update={"content": renamed.get(e.content, e.content)})
                for name, e in store.entries.items()
            }
        )
    for file in holding:
        file.unlink(missing_ok=True)


def erasing_since(ledger: Ledger) -> int | None:
    """The ledger's version from which the raw store lacks a user whom the lake or replaced files may still hold."""
    with ledger.transaction() as book:
        return book.execute("select erasing_since from privacy").fetchone()[0]


def mark_erased(ledger: Ledger, version: int) -> None:
    with ledger.transaction() as book:
        book.execute("update privacy set erasing_since = null where erasing_since = ?", [version])


class _Traces:
    """The ids of some users in some files, held in the table `traces`."""

    def __init__(self, workspace: Workspace, db: duckdb.DuckDBPyConnection, files: Mapping[Path, str]) -> None:
        self._db, self._files = db, files
        self._placeholders = [name.lower() for name in workspace.settings.definitions.placeholder_ids]
        self._tombstones = Tombstones(Ledger(workspace), db)
        db.execute("create or replace temp table traces (kind varchar, id varchar)")

    def recognise(self) -> bool:
        """Add the forgotten ids that the files have, and tell whether there are any."""
        if not self._tombstones.are_any:
            return False
        for kind in ("user_id", *_LINKS):
            found = [
                f"select {kind} as id from {self._rows_of(input)}"
                for input, table in LOG_TABLES.items()
                if kind in table.column_names and input in self._files.values()
            ]
            if found:
                self._add_forgotten(" union all ".join(found), kind)
        if REJECTS in self._files.values():
            self._add_forgotten(f"select unnest({_TOKENS}) as id from {self._rows_of(REJECTS)}", "user_id", *_LINKS)
        return bool(self._db.sql("from traces limit 1").fetchall())

    def erase(self, change: Change) -> Counter[str]:
        for kind, inputs in _LINKS.items():
            self._follow(kind, [input for input in inputs if input in self._files.values()])
        removed: Counter[str] = Counter()
        for input in sorted(set(self._files.values())):
            is_theirs = self._is_theirs(input)
            counts = f"select filename, count(*) from {self._rows_of(input)} where {is_theirs} group by filename"
            for name, rows in self._db.execute(counts).fetchall():
                removed[input] += rows
                if input == REJECTS:
                    self._blank(change, Path(name))
                else:
                    change.remove_rows({Path(name): input}, is_theirs)
        return removed

    def remember(self, book: sqlite3.Connection) -> None:
        digests = self._db.execute(f"select distinct kind, {self._tombstones.digest('id')} from traces").fetchall()
        book.executemany("insert or ignore into forgotten values (?, ?)", digests)

    def _add_forgotten(self, ids: str, *kinds: str) -> None:
        self._db.execute(f"""
            insert into traces select kind, id
            from (select distinct id from ({ids})) join tombstones on digest = {self._tombstones.digest("id")}
            where {is_in("kind", kinds)}""")

    def _follow(self, kind: str, inputs: list[str]) -> None:
        if not inputs:
            return
        rows = " union all ".join(
            f"select {kind} as id, user_id, {self._is_theirs(input)} as is_theirs from {self._rows_of(input)}"
            for input in inputs
        )
        self._db.execute(f"""
            insert into traces select {literal(kind)}, id from ({rows})
            where id in (select id from ({rows}) where is_theirs) and not {self._is_nobody("id")}
            group by id having count(distinct user_id) filter (not is_theirs) <= {_MOST_SHARERS}""")

    def _is_theirs(self, input: str) -> str:
        def has(kind: str) -> str:
            return f"{kind} in (select id from traces where kind = {literal(kind)})"

        if input == REJECTS:
            return f"list_has_any({_TOKENS}, (select list(id) from traces))"
        if input in ("impressions", "predictions"):
            return has("search_id" if input == "impressions" else "user_id")
        # Session and search ids are not always unique, so they don't claim another client's search.
        ties = f"{has('client_id')} or {self._is_nobody('client_id')} and ({has('session_id')} or {has('search_id')})"
        if input == "events":
            ties += f" or {has('search_id')} or {has('order_id')}"
        return f"coalesce({has('user_id')} or {self._is_nobody('user_id')} and ({ties}), false)"

    def _is_nobody(self, column: str) -> str:
        return f"({column} is null or {is_in(f'lower({column})', self._placeholders)})"

    def _blank(self, change: Change, file: Path) -> None:
        """A short id also matches other people's rejects, so these keep their count and reason."""
        rows = f"""
            select * replace (if({self._is_theirs(REJECTS)}, null, row_text) as row_text)
            from {_rows([file])}"""
        blanked = change.new_file(REJECTS, file.name.split("_")[0])
        self._db.execute(f"copy ({rows}) to {literal(blanked)} (format parquet)")
        change.remove_rows({file: REJECTS}, "true")

    def _rows_of(self, input: str) -> str:
        return _rows([path for path, of in self._files.items() if of == input])


def _rows(files: list[Path]) -> str:
    return f"read_parquet({file_list(files)}, hive_partitioning = false)"
