"""Deliveries that have left the inbox, and so keep their old reading when the others get a new one.

A row that two deliveries share counts once only while both are read alike.
"""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import duckdb

from serpmart.engines.duck import file_list
from serpmart.engines.sql import is_in
from serpmart.ingest.deliveries import Delivery
from serpmart.ingest.folders import Folder
from serpmart.ingest.store import Change, label_of
from serpmart.ledger import REJECTS, Ledger

_PREDICTION = "logged_us, has_zone, model, user_id, item_id, predicted, actual"
# Rows that agree in these and in their time are sure to count once.
_KEYS = {
    "searches": "serp_id",
    "impressions": "search_id, surface, page, position, item_id",
    "events": "coalesce(event_id, cast(fields_key as varchar)), type, item_id",
    "predictions": f"{_PREDICTION}, row_number() over (partition by delivery_id, {_PREDICTION} order by row_id)",
}


class EarlierVersions:
    """The deliveries of a folder that were read under other settings and are not in the inbox, as a batch lands."""

    def __init__(self, ledger: Ledger, db: duckdb.DuckDBPyConnection, folder: Folder, batch: Collection[str]) -> None:
        self._ledger, self._db = ledger, db
        with ledger.transaction() as book:
            outdated = book.execute(
                """select id, name, exists (select 1 from seen where delivery_id = id) from delivery
                where settings <> ? and not is_retracted and instr(name, ?) = 1""",
                [folder.digest, f"{folder.name}/"],
            ).fetchall()
        self._outdated = {id for id, _, _ in outdated}
        self._names = {id: name for id, name, is_in_inbox in outdated if not is_in_inbox and id not in batch}
        self._repeats: Counter[str] = Counter()
        self._emptied: list[str] = []
        self._stale: set[str] = set()

    def remove_with(self, replaced: Collection[str], accepted: list[Delivery], change: Change) -> None:
        """Take away the replaced deliveries, and the repeats of their old reading that earlier versions hold."""
        gone = self._names.keys() - replaced
        if not gone:
            change.remove_deliveries(replaced)
            return
        reread = self._outdated.intersection(replaced)
        old_files = self._ledger.files_holding(reread)
        days = {(input, label_of(path)) for path, input in (old_files | change.added).items()}
        near = {p: input for p, input in self._ledger.files_holding(gone).items() if (input, label_of(p)) in days}
        self._db.execute("create or replace temp table repeats (delivery_id varchar, row_id bigint)")
        for input, key in _KEYS.items():
            if (theirs := _of(near, input)) and (ours := _of(old_files, input)):
                keyed = f"select delivery_id, row_id, row(logged_us, has_zone, {key}) as key from"
                self._db.execute(f"""
                    insert into repeats select delivery_id, row_id from ({keyed} {_rows(theirs, gone)})
                    semi join ({keyed} {_rows(ours, reread)}) using (key)""")
        self._repeats.update(dict(self._db.sql("select delivery_id, count(*) from repeats group by all").fetchall()))
        within = self._rows_within(gone, near, accepted, old_files | change.added)
        stored = self._stored_rows(self._repeats.keys() | within.keys())
        self._emptied = [id for id, rows in stored.items() if self._repeats[id] == rows]
        # A rotated log has its successor's name too, but not its hours.
        self._stale = {id for id, rows in stored.items() if 2 * max(within[id], self._repeats[id]) > rows}
        self._stale.difference_update(self._emptied)
        is_removed = is_in("delivery_id", [*replaced, *self._emptied])
        for path, input in self._ledger.files_holding([*replaced, *self._repeats]).items():
            is_repeat = "false" if input == REJECTS else "row_id in (select row_id from repeats)"
            change.remove_rows({path: input}, f"{is_removed} or {is_repeat}")

    def record(self, book: sqlite3.Connection) -> None:
        # With no settings, one that comes back to the inbox is read whole again.
        book.executemany(
            "update delivery set rows_read = rows_read - ?, settings = '' where id = ?",
            [(rows, id) for id, rows in self._repeats.items()],
        )
        book.execute(f"delete from delivery where {is_in('id', self._emptied)}")
        book.executemany("replace into stale values (?)", [(id,) for id in self._stale])

    def _rows_within(
        self, gone: set[str], near: Mapping[Path, str], accepted: list[Delivery], files: Mapping[Path, str]
    ) -> Counter[str]:
        """For each earlier version, its rows between the first and last time of the file that now has its name."""
        successors = {delivery.file.name: delivery.id for delivery in accepted}
        pairs = {id: successors[self._names[id]] for id in gone if self._names[id] in successors}
        theirs, ours = _of(near, *_KEYS), _of(files, *_KEYS)
        if not (pairs and theirs and ours):
            return Counter()
        counts = self._db.execute(
            f"""select delivery_id, count(*) from {_rows(theirs, pairs)}
            join (select unnest($1) as delivery_id, unnest($2) as successor) using (delivery_id)
            join (
                select delivery_id as successor, min(logged_us) as first_us, max(logged_us) as last_us
                from {_rows(ours, pairs.values())} group by all
            ) using (successor)
            where logged_us between first_us and last_us group by all""",
            [list(pairs), list(pairs.values())],
        )
        return Counter(dict(counts.fetchall()))

    def _stored_rows(self, ids: Collection[str]) -> dict[str, int]:
        with self._ledger.transaction() as book:
            held = f"holding join file using (path) where input <> '{REJECTS}' and {is_in('delivery_id', ids)}"
            return dict(book.execute(f"select delivery_id, sum(holding.rows) from {held} group by 1").fetchall())


def _of(files: Mapping[Path, str], *inputs: str) -> list[Path]:
    return [path for path, input in files.items() if input in inputs]


def _rows(files: list[Path], deliveries: Iterable[str]) -> str:
    rows = f"read_parquet({file_list(files)}, hive_partitioning = false, union_by_name = true)"
    return f"(from {rows} where {is_in('delivery_id', deliveries)})"
