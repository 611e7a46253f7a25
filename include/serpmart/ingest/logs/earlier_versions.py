"""Deliveries that have left the inbox, and so can't be read again when the settings change.

Two copies of a row count once only if both were read with the same settings. So before a delivery is read again, the
copies of its rows are removed from those that have left.
"""

import sqlite3
from collections.abc import Collection

from serpmart.config.logs import LOGS
from serpmart.engines.sql import is_in
from serpmart.ingest.logs.folders import Folder
from serpmart.storage.ledger import REJECTS
from serpmart.storage.raw_store import Change, is_aside, label_of, of_input, rows_of


class EarlierVersions:
    """The deliveries of a folder that were read under other settings and are not in the inbox."""

    def __init__(self, change: Change, folder: Folder, batch: Collection[str]) -> None:
        self._ledger, self._db = change.ledger, change.db
        of_other_settings = """
            select id, exists (select 1 from seen where delivery_id = id) from delivery
            where settings <> ? and not is_retracted and instr(name, ?) = 1"""
        outdated = self._ledger.query(of_other_settings, folder.digest, f"{folder.name}/")
        self._outdated = {id for id, _ in outdated}
        self._gone = {id for id, is_in_inbox in outdated if not is_in_inbox and id not in batch}
        self._repeats: dict[str, int] = {}
        self.emptied: list[str] = []

    def find_repeats(self, replaced: Collection[str]) -> list[str]:
        """Fill the table `repeats` with their copies of the replaced deliveries' rows, and return those with any."""
        self._db.execute("create or replace temp table repeats (delivery_id varchar, row_id bigint)")
        gone, reread = self._gone.difference(replaced), self._outdated.intersection(replaced)
        old_files = {p: of for p, of in self._ledger.files_holding(reread if gone else ()).items() if not is_aside(p)}
        days = {(input, label_of(path)) for path, input in old_files.items()}
        near = {p: input for p, input in self._ledger.files_holding(gone).items() if (input, label_of(p)) in days}
        for input, log in LOGS.items():
            if (theirs := of_input(near, input)) and (ours := of_input(old_files, input)):
                keyed = f"select delivery_id, row_id, row(logged_us, has_zone, {log.same_row}) as key from"
                self._db.execute(f"""
                    insert into repeats select delivery_id, row_id from ({keyed} {rows_of(theirs, gone)})
                    semi join ({keyed} {rows_of(ours, reread)}) using (key) anti join set_aside using (row_id)""")
        self._repeats = dict(self._db.sql("select delivery_id, count(*) from repeats group by all").fetchall())
        stored = self._ledger.query(f"""
            select delivery_id, sum(holding.rows) from holding join file using (path)
            where input <> '{REJECTS}' and {is_in("delivery_id", self._repeats)} group by 1""")
        self.emptied = [id for id, rows in stored if self._repeats[id] == rows]
        return list(self._repeats)

    def record(self, book: sqlite3.Connection) -> None:
        # With no settings, one that comes back to the inbox is read whole again.
        book.executemany(
            "update delivery set rows_read = rows_read - ?, settings = '' where id = ?",
            [(rows, id) for id, rows in self._repeats.items()],
        )
        book.execute(f"delete from delivery where {is_in('id', self.emptied)}")
