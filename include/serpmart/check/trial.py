"""A trial ingest: samples of the waiting files go through the real ingest, into a workspace that is then deleted."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from serpmart.base.errors import DataError
from serpmart.check.samples import START, Cut, cut
from serpmart.config.logs import LOGS
from serpmart.engines.duck import DuckEngine
from serpmart.engines.sql import literal
from serpmart.ingest import IngestReport, warnings_about_places
from serpmart.ingest.inbox import Inbox, InboxFile
from serpmart.ingest.logs.folders import log_folders
from serpmart.ingest.logs.landing import Landing
from serpmart.ingest.sources import sample_sources
from serpmart.readers.layout import register_block
from serpmart.storage.ledger import Ledger
from serpmart.storage.raw import LOG_TABLES
from serpmart.storage.raw_store import database
from serpmart.workspace import INBOX_FOLDERS, STATE_FOLDER, Workspace

_FOLDER_BYTES = 2_000_000
_CATALOGUE_BYTES = 500_000  # its rows are short
_LEAST_FILE_BYTES = 100_000
_MOST_FILES = 24
_MOST_SELECT_FILES = 4  # each SELECT is planned again for each file
_SOURCE_ROWS = 10_000


@dataclass(frozen=True)
class Sampled:
    """What was taken from one folder."""

    cuts: dict[InboxFile, Cut]
    files: int = 0  # in the inbox: those that are waiting or, if none is, those that were read before
    is_waiting: bool = True
    share_of_files: float = 1  # by size

    @property
    def start_share(self) -> float:
        return min(one.start_share for one in self.cuts.values())


class Trial:
    """The samples of a workspace, landed. `db` has a table of the stored rows of each log, with these columns more:

    `folder`; `at_us`, the row's instant; `local_time`; `is_of_start` and `is_spread`, the samples that it is part of.
    """

    def __init__(self, workspace: Workspace, scratch: Path) -> None:
        self.settings, self.folders = workspace.settings, log_folders(workspace)
        inputs = self.settings.inputs.model_copy(update={"inbox": "inbox"})
        self.workspace = Workspace(scratch, self.settings.model_copy(update={"inputs": inputs}))
        self.inbox, self.db = Inbox(self.workspace), database(self.workspace)
        self.sampled: dict[str, Sampled] = {}
        self.messages: list[str] = []  # what a run would say
        has_ledger = (workspace.root / STATE_FOLDER / "ledger.sqlite").exists()
        if has_ledger:
            self._copy_privacy(Ledger(workspace))
        seen = "select name, stamp, settings from seen where refusal is null"
        self._fetch(workspace)
        self._sample(workspace, set(Ledger(workspace).query(seen)) if has_ledger else set())
        self._land()
        self._load(self.db)

    def one(self, query: str) -> tuple:
        return self.db.sql(query).fetchall()[0]

    def section(self, folder: str) -> str:
        """Where a folder's settings are in serpmart.yml."""
        return f"inputs.{folder}" if folder in INBOX_FOLDERS else f"inputs.folders.{folder}"

    def _copy_privacy(self, real: Ledger) -> None:
        """Make the trial leave out forgotten users and dropped days, as a run does."""
        with Ledger(self.workspace).transaction() as book:
            book.executemany("insert into forgotten values (?, ?)", real.query("select kind, digest from forgotten"))
            [privacy] = real.query("select salt, first_day, needed_from_us from privacy")
            book.execute("update privacy set salt = ?, first_day = ?, needed_from_us = ?", privacy)

    def _fetch(self, workspace: Workspace) -> None:
        (root := self.workspace.root / "inbox").mkdir()
        self.messages += sample_sources(workspace, root, _SOURCE_ROWS)
        for file in self.inbox.files():
            path = root / file.name
            rows = pq.read_metadata(path).num_rows if path.suffix == ".parquet" else path.read_bytes().count(b"\n")
            # It is unknown what share of a day a query's first rows are.
            self._add(file.folder, Sampled({file: Cut(0, covers_file=False) if rows >= _SOURCE_ROWS else Cut()}))

    def _add(self, folder: str, sampled: Sampled) -> None:
        if folder in self.folders or folder == "items":
            earlier = self.sampled.get(folder, Sampled({}))
            self.sampled[folder] = replace(sampled, cuts=earlier.cuts | sampled.cuts)

    def _sample(self, workspace: Workspace, read: set[tuple[str, str, str]]) -> None:
        inbox = Inbox(workspace)
        files = inbox.files()
        self.messages += warnings_about_places(files, [*INBOX_FOLDERS, *self.folders])
        by_folder = defaultdict(list)
        for file in files:
            if file.size and (file.folder in self.folders or file.folder == "items"):
                by_folder[file.folder].append(file)
        for name, found in by_folder.items():
            folder = self.folders.get(name)
            waiting = [file for file in found if not folder or (file.name, file.stamp, folder.digest) not in read]
            chosen = (waiting or found)[-(_MOST_SELECT_FILES if folder and folder.selects else _MOST_FILES) :]
            size, cuts = sum(file.size for file in chosen), {}
            for file in chosen:
                budget = max((_FOLDER_BYTES if folder else _CATALOGUE_BYTES) * file.size // size, _LEAST_FILE_BYTES)
                target = self.workspace.root / "inbox" / file.name
                try:
                    with suppress(FileNotFoundError), inbox.open(file) as source:
                        cuts[file] = cut(source, file.size, target, budget)
                except DataError as error:
                    self.messages.append(f"inbox/{file.name} would be refused: {error}.")
            if cuts:
                share = size / sum(file.size for file in waiting or found)
                self._add(name, Sampled(cuts, len(waiting or found), bool(waiting), share))

    def _land(self) -> None:
        report = IngestReport()
        landing = Landing(self.workspace, self.inbox, self.db, report)
        for name, folder in self.folders.items():
            if name in self.sampled:
                landing.land(folder, self.inbox.files(name), {})
        refusals = dict(text.replace(START, "").split(" was refused: ", 1) for text in report.refused)
        self.messages += [f"{file} would be refused: {cause}" for file, cause in refusals.items()]
        warnings = (re.sub(" See them with: .*", "", text.replace(START, "")) for text in report.warnings)
        self.messages += dict.fromkeys(warnings)

    def _load(self, db: duckdb.DuckDBPyConnection) -> None:
        ledger, engine = Ledger(self.workspace), DuckEngine(db)
        cuts = {file.name: one for sampled in self.sampled.values() for file, one in sampled.cuts.items()}
        names = dict(ledger.query("select id, name from delivery"))
        own = [cuts.get(name) for name in names.values()]  # None for the start of a file that has two samples
        deliveries = {
            "delivery_id": pa.array(names, pa.string()),
            "folder": pa.array([name.split("/")[0] for name in names.values()], pa.string()),
            "is_of_start": pa.array([not one or one.start_share == 1 or not one.covers_file for one in own], "bool"),
            "is_spread": pa.array([bool(one) for one in own], "bool"),
        }
        register_block(db, pa.table(deliveries), "deliveries")
        zone = literal(self.settings.timezone)
        for input in LOGS:
            db.execute(f"""
                create temp table {input} as
                select *,
                    if(has_zone, logged_us, epoch_us(timezone({zone}, make_timestamp(logged_us)))) as at_us,
                    timezone({zone}, make_timestamptz(at_us)) as local_time
                from ({engine.scan(LOG_TABLES[input], ledger.files(input))}) join deliveries using (delivery_id)""")
