"""Deliveries that have left the inbox, and so keep their old reading when the others get a new one.

A row that two deliveries share counts once only while both are read alike.
"""

import sqlite3
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import duckdb

from serpmart.engines.duck import file_list
from serpmart.engines.sql import is_in
from serpmart.ingest.folders import Folder
from serpmart.ingest.logs.corrections import is_aside
from serpmart.storage.ledger import REJECTS, Ledger
from serpmart.storage.raw_store import label_of

_PREDICTION = "logged_us, has_zone, model, user_id, item_id, predicted, actual"
# Rows that agree in these and in their time are sure to count once.
_KEYS = {
    "searches": "serp_id, filters, sort, user_id, client_id, session_id",
    "impressions": "search_id, surface, page, position, item_id",
    "events": "fields_key",
    "predictions": f"{_PREDICTION}, row_number() over (partition by delivery_id, {_PREDICTION} order by row_id)",
}


class EarlierVersions:
    """The deliveries of a folder that were read under other settings and are not in the inbox, as a batch lands."""

    def __init__(self, ledger: Ledger, db: duckdb.DuckDBPyConnection, folder: Folder, batch: Collection[str]) -> None:
        self._ledger, self._db = ledger, db
        with ledger.transaction() as book:
            outdated = book.execute(
                """select id, exists (select 1 from seen where delivery_id = id) from delivery
                where settings <> ? and not is_retracted and instr(name, ?) = 1""",
                [folder.digest, f"{folder.name}/"],
            ).fetchall()
        self._outdated = {id for id, _ in outdated}
        self._gone = {id for id, is_in_inbox in outdated if not is_in_inbox and id not in batch}
        self._repeats: dict[str, int] = {}
        self.emptied: list[str] = []

    def find_repeats(self, replaced: Collection[str]) -> list[str]:
        """Fill the table `repeats` with their copies of the replaced deliveries' rows, and give those that have any."""
        self._db.execute("create or replace temp table repeats (delivery_id varchar, row_id bigint)")
        gone, reread = self._gone.difference(replaced), self._outdated.intersection(replaced)
        old_files = self._ledger.files_holding(reread) if gone else {}
        days = {(input, label_of(path)) for path, input in old_files.items()}
        near = {p: input for p, input in self._ledger.files_holding(gone).items() if (input, label_of(p)) in days}
        for input, key in _KEYS.items():
            if (theirs := _of(near, input)) and (ours := _of(old_files, input)):
                keyed = f"select delivery_id, row_id, row(logged_us, has_zone, {key}) as key from"
                self._db.execute(f"""
                    insert into repeats select delivery_id, row_id from ({keyed} {_rows(theirs, gone)})
                    semi join ({keyed} {_rows(ours, reread)}) using (key) anti join set_aside using (row_id)""")
        self._repeats = dict(self._db.sql("select delivery_id, count(*) from repeats group by all").fetchall())
        with self._ledger.transaction() as book:
            stored = book.execute(f"""
                select delivery_id, sum(holding.rows) from holding join file using (path)
                where input <> '{REJECTS}' and {is_in("delivery_id", self._repeats)} group by 1""").fetchall()
        self.emptied = [id for id, rows in stored if self._repeats[id] == rows]
        return list(self._repeats)

    def record(self, book: sqlite3.Connection) -> None:
        # With no settings, one that comes back to the inbox is read whole again.
        book.executemany(
            "update delivery set rows_read = rows_read - ?, settings = '' where id = ?",
            [(rows, id) for id, rows in self._repeats.items()],
        )
        book.execute(f"delete from delivery where {is_in('id', self.emptied)}")


def _of(files: Mapping[Path, str], input: str) -> list[Path]:
    return [path for path, of in files.items() if of == input and not is_aside(path)]


def _rows(files: list[Path], deliveries: Iterable[str]) -> str:
    rows = f"read_parquet({file_list(files)}, hive_partitioning = false, union_by_name = true)"
    return f"(from {rows} where {is_in('delivery_id', deliveries)})"
