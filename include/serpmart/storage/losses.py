"""Stored files of logs that are missing or damaged.

Such a file keeps its place in the ledger, so no day is built without it. It leaves once each of its deliveries has been
read again from the inbox, or retracted.
"""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from serpmart.base.durable import is_readable_parquet, is_whole_parquet
from serpmart.storage.ledger import REJECTS, Ledger

_AWAITED = "select count(*) from lost join delivery on id = delivery_id where lost.path = ? and not is_retracted"


def track_losses(ledger: Ledger, is_good: Callable[[Path], bool] = is_whole_parquet) -> None:
    """Mark damaged files, and unmark those that were restored or replaced. The caller holds the `ingest` lock."""
    with ledger.transaction() as book:
        for path, input, rows, is_lost in book.execute("select path, input, rows, is_lost from file").fetchall():
            file = ledger.folder / path
            if not is_lost and is_good(file):
                continue
            if not rows:
                _write_empty(file)
                _unmark(book, path)
                continue
            if not is_lost:
                _mark(book, path)
            (awaited,) = book.execute(_AWAITED, [path]).fetchone()
            (held,) = book.execute("select count(*) from holding where path = ?", [path]).fetchone()
            if not awaited:
                _remove(book, path)
            # A restored file would bring back what was retracted since, or a forgotten user's rejected rows.
            elif awaited == held and input != REJECTS and is_readable_parquet(file):
                _unmark(book, path)


def give_up_lost_files(ledger: Ledger) -> None:
    """Remove lost files from the ledger. Their days are then built from the logs that are left."""
    with ledger.transaction() as book:
        for (path,) in book.execute("select path from file where is_lost").fetchall():
            _remove(book, path)


def _mark(book: sqlite3.Connection, path: str) -> None:
    its = "(select delivery_id from lost where path = ?)"
    book.execute("update file set is_lost = 1 where path = ?", [path])
    book.execute(
        """insert into lost select path, id from holding join delivery on id = delivery_id
        where path = ? and not is_retracted""",
        [path],
    )
    # With no settings, a delivery is read again as soon as the inbox has it.
    book.execute(f"update delivery set settings = '' where id in {its}", [path])
    book.execute(f"delete from seen where delivery_id in {its}", [path])


def _unmark(book: sqlite3.Connection, path: str) -> None:
    book.execute("update file set is_lost = 0 where path = ?", [path])
    book.execute("delete from lost where path = ?", [path])


def _remove(book: sqlite3.Connection, path: str) -> None:
    book.execute("delete from file where path = ?", [path])
    book.execute("replace into retired values (?, 0)", [path])
    book.execute("update counter set version = version + 1")


def _write_empty(file: Path) -> None:
    """Write a file with no rows, to replace one that `privacy.keep_days` had emptied."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table({"logged_us": pa.array([], pa.int64())}), file)
