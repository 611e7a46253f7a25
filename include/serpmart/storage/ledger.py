"""The ledger: which deliveries were read, and which stored files hold rows of which times."""

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from serpmart.base.days import local_day, wall_to_utc
from serpmart.base.durable import is_whole_parquet
from serpmart.base.errors import DataError
from serpmart.engines.sql import is_in
from serpmart.storage.ledger_file import LedgerFile
from serpmart.workspace import Workspace

REJECTS = "rejects"  # is used as the input of the files of rejected rows
ASIDE = "aside-"  # starts the name of a file of rows that a corrected delivery has replaced
SHOWN_ID_LENGTH = 8
_QUOTED = re.compile(r"""(?<= )(['"]).*\1""")


@dataclass(frozen=True)
class RawFileSpan:
    """A stored file's rows within one span of at most 24 hours."""

    input: str  # a key of config.logs.LOGS
    path: Path
    first_us: int  # true instants, both inclusive, each the time of a real row
    last_us: int
    rows: int
    has_logins: bool = False  # some row has both a client_id and a user_id
    has_sessions: bool = False  # some search has a session_id
    event_types: Mapping[str, int] = field(default_factory=dict)  # rows of each type


@dataclass(frozen=True)
class Snapshot:
    """The ledger at one moment."""

    version: int  # grows with every change to the stored rows
    pieces: list[RawFileSpan]
    rejected: Mapping[tuple[date, str], int]  # rows by day and input
    lost: Collection[Path] = ()  # files of pieces that are missing or damaged


@dataclass(frozen=True)
class Totals:
    """The deliveries that count, and their rows."""

    deliveries: int
    rows_read: int
    rows_rejected: int


class Ledger:
    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.state
        self._zone = workspace.settings.zone
        self.file = LedgerFile(workspace)

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        """Open a transaction. A caller that writes must hold the workspace's `ingest` lock."""
        return self.file.transaction()

    def query(self, sql: str, *values: object) -> list[Any]:
        """Run one statement in a transaction of its own, and return its rows."""
        with self.transaction() as db:
            return db.execute(sql, values).fetchall()

    def snapshot(self, with_aside: bool = False) -> Snapshot:
        with self.transaction() as db:
            (version,) = db.execute("select version from counter").fetchone()
            pieces = db.execute(f"""
                select input, path, has_zone, first_us, last_us, piece.rows, has_logins, has_sessions, event_types
                from piece join file using (path)
                where {with_aside} or path not like '%/{ASIDE}%' order by first_us, path
            """).fetchall()
            lost = {self.folder / path for (path,) in db.execute("select path from file where is_lost")}
            quarters = db.execute("select input, has_zone, logged_us, sum(rows) from rejected group by 1, 2, 3")
            rejected: Counter[tuple[date, str]] = Counter()
            for input, has_zone, logged_us, rows in quarters:
                rejected[local_day(self._instant(logged_us, has_zone), self._zone), input] += rows
        return Snapshot(version, list(map(self._piece, pieces)), dict(rejected), lost)

    def first_kept_day(self) -> date | None:
        """The day before which `privacy.keep_days` has dropped the raw rows."""
        [(day,)] = self.query("select first_day from privacy")
        return date.fromisoformat(day) if day else None

    def id(self) -> str:
        return self.query("select id from counter")[0][0]

    def refusals(self) -> list[str]:
        """A message for each file of logs in the inbox that was refused."""
        return [text for (text,) in self.query("select refusal from seen where refusal is not null order by name")]

    def reference_refusals(self) -> list[str]:
        """A message for each refused file of the catalogue, the blocklist, judgments and runs."""
        return [text for (text,) in self.query("select message from refused_reference order by message")]

    def refusals_by_folder(self) -> dict[str, list[str]]:
        """The messages of both kinds, by the folder of the inbox."""
        logs = self.query("select name, refusal from seen where refusal is not null order by name")
        found = defaultdict(list)
        for name, message in [*logs, *self.query("select folder, message from refused_reference order by message")]:
            found[name.partition("/")[0]].append(message)
        return found

    def keep_reference_refusals(self, folders: Mapping[str, str]) -> None:
        """Replace the stored messages, each with its folder. Quoted text is left out, because it may name a user."""
        kept = sorted((_QUOTED.sub("'...'", message), folder) for message, folder in folders.items())
        if kept != self.query("select message, folder from refused_reference order by message, folder"):
            with self.transaction() as db:
                db.execute("delete from refused_reference")
                db.executemany("insert into refused_reference values (?, ?)", kept)

    def names(self) -> set[str]:
        """The names of the files of logs that were read or refused."""
        return {name for (name,) in self.query("select name from delivery union select name from seen")}

    def totals(self) -> Totals:
        sums = "count(*), coalesce(sum(rows_read), 0), coalesce(sum(rows_rejected), 0)"
        return Totals(*self.query(f"select {sums} from delivery where not is_retracted")[0])

    def files(self, input: str) -> list[Path]:
        """The stored files with rows of an input, or of REJECTS. Lost files are left out."""
        paths = self.query("select path from file where input = ? and rows > 0 and not is_lost", input)
        return [self.folder / path for (path,) in paths if is_whole_parquet(self.folder / path)]

    def files_holding(self, deliveries: Iterable[str]) -> dict[Path, str]:
        """The files with stored or rejected rows of the deliveries, and each one's input. Lost files are left out."""
        held = self.query(f"""
            select distinct path, input from holding join file using (path)
            where file.rows > 0 and not is_lost and {is_in("delivery_id", deliveries)}""")
        return {self.folder / path: input for path, input in held if is_whole_parquet(self.folder / path)}

    def deliveries_aside(self) -> set[str]:
        """The deliveries that have rows which a correction has replaced."""
        return {id for (id,) in self.query(f"select delivery_id from holding where path like '%/{ASIDE}%'")}

    def damaged_files(self, is_good: Callable[[Path], bool] = is_whole_parquet) -> list[Path]:
        """The files that are marked as lost, or fail a check now."""
        files = self.query("select path, is_lost from file where rows > 0 order by path")
        return [self.folder / path for path, is_lost in files if is_lost or not is_good(self.folder / path)]

    def losses(self) -> dict[Path, str]:
        """For each damaged file, a message that says how to get its rows back."""
        messages = {}
        damaged = self.damaged_files()
        with self.transaction() as db:
            for file in damaged:
                names = db.execute(
                    """select 'inbox/' || name from holding join delivery on id = delivery_id join file using (path)
                    where path = ? and (not is_lost or id in (select delivery_id from lost)) order by name""",
                    [file.relative_to(self.folder).as_posix()],
                ).fetchall()
                listed = ", ".join(name for (name,) in names[:3]) + f" and {len(names) - 3} more" * (len(names) > 3)
                messages[file] = (
                    f"{file.relative_to(self.folder.parent)} is missing or damaged. Restore it from a backup, or put "
                    f"{listed} back and run again. To go on without its rows: serpmart verify --accept-loss"
                )
        return messages

    def refuse_losses(self) -> None:
        """Raise DataError if a stored file of logs is lost. For work that needs every stored row."""
        for file, message in self.losses().items():
            if file.parent.name != REJECTS:
                raise DataError(message)

    def _piece(self, row: tuple) -> RawFileSpan:
        input, path, has_zone, first, last, rows, logins, sessions, types = row
        # Around a change of the clocks, the earlier wall time may be the later instant.
        first, last = sorted((self._instant(first, has_zone), self._instant(last, has_zone)))
        return RawFileSpan(
            input, self.folder / path, first, last, rows, bool(logins), bool(sessions), json.loads(types)
        )

    def _instant(self, logged_us: int, has_zone: int) -> int:
        return logged_us if has_zone else wall_to_utc(logged_us, self._zone)
