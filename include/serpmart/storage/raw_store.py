"""Changing the raw store. Files are written aside and enter or leave it in one transaction of the ledger."""

import json
import shutil
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import duckdb

from serpmart.base.days import MINUTE
from serpmart.base.durable import flush
from serpmart.engines.duck import connect, file_list
from serpmart.engines.sql import is_in, literal
from serpmart.storage.ledger import REJECTS, Ledger
from serpmart.storage.losses import track_losses
from serpmart.workspace import Workspace

# A build that began before a file was replaced may go on reading it for this long.
_GRACE_SECONDS = 24 * 3600
_MEMORY_BYTES = 1_000_000_000


def scratch(ledger: Ledger) -> Path:
    return ledger.folder / "ingesting"


def label_of(stored: Path) -> str:
    """The date of a stored file's rows, or that they have none."""
    return stored.name.split("_")[0]


def database(workspace: Workspace) -> duckdb.DuckDBPyConnection:
    spill, resources = scratch(Ledger(workspace)), workspace.settings.resources
    spill.mkdir(exist_ok=True)
    return connect(spill, resources.memory or _MEMORY_BYTES, resources.threads)


def sweep(ledger: Ledger, *, at_once: bool = False) -> None:
    """Note lost files. Delete replaced files whose grace is over, and whatever a run that was cut off left behind."""
    track_losses(ledger)
    shutil.rmtree(scratch(ledger), ignore_errors=True)
    with ledger.transaction() as book:
        due = book.execute("select path from retired where ? or until < ?", [at_once, time.time()]).fetchall()
        for (path,) in due:
            (ledger.folder / path).unlink(missing_ok=True)
        book.executemany("delete from retired where path = ?", due)


class Change:
    """Files to add and to take away. The caller holds the workspace's `ingest` lock."""

    def __init__(self, ledger: Ledger, db: duckdb.DuckDBPyConnection) -> None:
        self._ledger = ledger
        self._db = db
        self.added: dict[Path, str] = {}  # a file in scratch, and its input
        self._removed: list[Path] = []

    def new_file(self, input: str, label: str) -> Path:
        path = scratch(self._ledger) / f"{label}_{uuid4().hex}.parquet"
        path.parent.mkdir(exist_ok=True)
        self.added[path] = input
        return path

    def remove_rows(self, files: Mapping[Path, str], condition: str) -> None:
        """Replace those of the files, given with their inputs, that have a row meeting a SQL condition."""
        for path, input in list(files.items()):
            rows = f"read_parquet({file_list([path])}, hive_partitioning = false)"
            counts = f"select count(*), count(*) filter ({condition}) from {rows}"
            [(total, matching)] = self._db.execute(counts).fetchall()
            if 0 < matching < total:
                rest = self.new_file(input, label_of(path))
                self._db.execute(
                    f"copy (from {rows} where ({condition}) is not true) to {literal(rest)} (format parquet)"
                )
            if matching and not self.added.pop(path, None):
                self._removed.append(path)

    def remove_deliveries(self, ids: Collection[str]) -> None:
        """Take the deliveries' stored and rejected rows away."""
        self.remove_rows(self._ledger.files_holding(ids), is_in("delivery_id", ids))

    @contextmanager
    def committing(self) -> Iterator[sqlite3.Connection]:
        """Gives the transaction in which the change takes effect, for whatever must be recorded with it."""
        places = {path: f"raw/{input}/{path.name}" for path, input in self.added.items()}
        with self._ledger.transaction() as book:
            # If the run dies between the move and the commit, the next sweep knows what to delete.
            book.executemany("insert into retired values (?, 0)", [(place,) for place in places.values()])
        for path, place in places.items():
            target = self._ledger.folder / place
            target.parent.mkdir(parents=True, exist_ok=True)
            flush(path.rename(target))
        for folder in {(self._ledger.folder / place).parent for place in places.values()}:
            flush(folder)
        with self._ledger.transaction() as book:
            for input in sorted(set(self.added.values())):
                record_files(
                    self._ledger,
                    self._db,
                    book,
                    input,
                    [place for path, place in places.items() if self.added[path] == input],
                )
            for path in self._removed:
                place = path.relative_to(self._ledger.folder).as_posix()
                book.execute("delete from file where path = ?", [place])
                book.execute("insert into retired values (?, ?)", [place, time.time() + _GRACE_SECONDS])
            if places or self._removed:
                book.execute("update counter set version = version + 1")
            yield book


def record_files(
    ledger: Ledger, db: duckdb.DuckDBPyConnection, book: sqlite3.Connection, input: str, places: list[str]
) -> None:
    """Enter stored files in the ledger, with their deliveries and the times of their rows."""
    files = file_list([ledger.folder / place for place in places])
    rows = f"read_parquet({files}, hive_partitioning = false, filename = true)"
    path = f"{literal(f'raw/{input}/')} || parse_filename(filename)"

    def fetch(columns: str, where: str = "true") -> list[tuple]:
        return db.execute(f"select {path}, {columns} from {rows} where {where} group by all").fetchall()

    book.executemany("delete from retired where path = ?", [(place,) for place in places])
    book.executemany("insert into file (path, input, rows) values (?, ?, ?)", fetch(f"{literal(input)}, count(*)"))
    book.executemany("insert into holding values (?, ?, ?)", fetch("delivery_id, count(*)"))
    timed = "logged_us is not null"
    if input == REJECTS:
        quarter = f"logged_us - logged_us % {15 * MINUTE}"
        book.executemany(
            "insert into rejected values (?, ?, ?, ?, ?)", fetch(f"input, has_zone, {quarter}, count(*)", timed)
        )
        return
    logins = "bool_or(client_id is not null and user_id is not null)" if input in ("searches", "events") else "false"
    sessions = "bool_or(session_id is not null)" if input == "searches" else "false"
    types = "histogram(type)" if input == "events" else "null"
    pieces = fetch(f"has_zone, min(logged_us), max(logged_us), count(*), {logins}, {sessions}, {types}", timed)
    book.executemany(
        "insert into piece values (?, ?, ?, ?, ?, ?, ?, ?, null)",
        [(*piece, json.dumps(counts or {})) for *piece, counts in pieces],
    )
