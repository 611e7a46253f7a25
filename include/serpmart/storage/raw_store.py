"""Changing the raw store. New files are written to scratch, then enter it in one transaction of the ledger."""

import json
import shutil
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import duckdb

from serpmart.base.days import MINUTE
from serpmart.base.durable import flush
from serpmart.engines.duck import connect, file_list
from serpmart.engines.sql import is_in, literal
from serpmart.storage.ledger import ASIDE, REJECTS, Ledger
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


def is_aside(stored: Path) -> bool:
    return stored.name.startswith(ASIDE)


def of_input(files: Mapping[Path, str], input: str) -> list[Path]:
    """Choose one input's files from a map of files to their inputs."""
    return [path for path, own in files.items() if own == input]


def read_files(files: Iterable[Path]) -> str:
    """SQL that reads stored files, whose columns may differ. `filename` can be selected, but is not part of `*`."""
    return f"read_parquet({file_list(list(files))}, hive_partitioning = false, union_by_name = true)"


def rows_of(files: Iterable[Path], deliveries: Iterable[str]) -> str:
    return f"(from {read_files(files)} where {is_in('delivery_id', deliveries)})"


def database(workspace: Workspace) -> duckdb.DuckDBPyConnection:
    spill, resources = scratch(Ledger(workspace)), workspace.settings.resources
    spill.mkdir(exist_ok=True)
    return connect(spill, resources.memory or _MEMORY_BYTES, resources.threads)


def sweep(ledger: Ledger, *, at_once: bool = False) -> None:
    """Mark lost files. Delete replaced files after their grace period, and what an interrupted run left."""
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
        self.ledger, self.db = ledger, db
        self.added: dict[Path, str] = {}  # a file in scratch, and its input
        self._removed: list[Path] = []

    def new_file(self, input: str, label: str) -> Path:
        path = scratch(self.ledger) / f"{label}_{uuid4().hex}.parquet"
        path.parent.mkdir(exist_ok=True)
        self.added[path] = input
        return path

    def write(self, input: str, label: str, query: str) -> None:
        self.db.execute(f"copy ({query}) to {literal(self.new_file(input, label))} (format parquet)")

    def copy_rows(self, files: Mapping[Path, str], condition: str, *, aside: bool) -> None:
        """Copy the rows that meet a SQL condition to new files, which are kept aside or count."""
        for path, input in files.items():
            rows = f"from {read_files([path])} where {condition}"
            if self.db.execute(f"{rows} limit 1").fetchall():
                self.write(input, ASIDE * aside + label_of(path).removeprefix(ASIDE), rows)

    def remove_rows(self, files: Mapping[Path, str], condition: str) -> None:
        """Remove the rows that meet a SQL condition, by replacing their files. `files` gives each file's input."""
        for path, input in list(files.items()):
            rows = f"from {read_files([path])}"
            [(total, matching)] = self.db.execute(f"select count(*), count(*) filter ({condition}) {rows}").fetchall()
            if 0 < matching < total:
                self.write(input, label_of(path), f"{rows} where ({condition}) is not true")
            if matching and not self.added.pop(path, None):
                self._removed.append(path)

    @contextmanager
    def committing(self) -> Iterator[sqlite3.Connection]:
        """Commit the change. Yields its transaction, for whatever must be recorded with it."""
        places = {path: f"raw/{input}/{path.name}" for path, input in self.added.items()}
        with self.ledger.transaction() as book:
            # If the run dies between the move and the commit, the next sweep knows what to delete.
            book.executemany("insert into retired values (?, 0)", [(place,) for place in places.values()])
        for path, place in places.items():
            target = self.ledger.folder / place
            target.parent.mkdir(parents=True, exist_ok=True)
            flush(path.rename(target))
        for folder in {(self.ledger.folder / place).parent for place in places.values()}:
            flush(folder)
        with self.ledger.transaction() as book:
            for input in sorted(set(self.added.values())):
                record_files(self.ledger, self.db, book, input, [places[path] for path in of_input(self.added, input)])
            for path in self._removed:
                place = path.relative_to(self.ledger.folder).as_posix()
                book.execute("delete from file where path = ?", [place])
                book.execute("insert into retired values (?, ?)", [place, time.time() + _GRACE_SECONDS])
            if places or self._removed:
                book.execute("update counter set version = version + 1")
            yield book


def record_files(
    ledger: Ledger, db: duckdb.DuckDBPyConnection, book: sqlite3.Connection, input: str, places: list[str]
) -> None:
    """Enter stored files in the ledger, with their deliveries and the times of their rows."""
    rows = read_files(ledger.folder / place for place in places)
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
