"""The judgments and runs that were read from the inbox, and which of them hold on a day."""

import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from serpmart.base.digests import digest_of
from serpmart.base.durable import Record
from serpmart.base.tables import Column, Table
from serpmart.workspace import Workspace

# A build that began before a file was replaced may still be reading it.
_GRACE_SECONDS = 2 * 24 * 3600

STORED = Table(
    "stored_collection_rows",
    "A judgment, or an item of a run.",
    (
        Column("content", "string", "The stored file."),
        Column("query", "string", "Normalised as the logs' are, but for kana."),
        Column("query_id", "string", "Where the row has an id beside its query."),
        Column("item_id", "string"),
        Column("value", "double", "The grade, or a score that is highest for the first item."),
        Column("is_model", "boolean", "Whether a model gave the grade. NULL counts as false."),
        Column("typed", "string", "The query as it was delivered, which a replay sends."),
    ),
    day_column=None,
)


class Entry(BaseModel):
    """A file of the inbox."""

    folder: Literal["judgments", "runs"]
    name: str  # of the collection or the system
    day: date | None
    stamp: str  # changes when the file or the way to read it does
    content: str  # a digest, which names the stored file


_MANIFEST = TypeAdapter(dict[str, Entry])


class CollectionStore:
    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.state / "collections"
        self.record = Record(self.folder / "manifest.json", workspace.state)
        self.entries = _MANIFEST.validate_python(self.record.read() or {})
        self._by_day: dict[tuple[str, date | None], list[Entry]] = defaultdict(list)
        for entry in self.entries.values():
            self._by_day[entry.folder, entry.day].append(entry)

    def path(self, content: str) -> Path:
        return self.folder / f"{content}.parquet"

    def judgments_on(self, day: date) -> list[Entry]:
        """Each collection's latest snapshot up to the day or, before its first, its undated files."""
        known = [entry for entry in self.entries.values() if entry.folder == "judgments" and _start(entry) <= day]
        latest = {entry.name: _start(entry) for entry in sorted(known, key=_start)}
        return [entry for entry in known if _start(entry) == latest[entry.name]]

    def runs_on(self, day: date) -> list[Entry]:
        """The day's runs, and the undated runs of other systems."""
        return list({entry.name: entry for entry in [*self.runs_dated(None), *self.runs_dated(day)]}.values())

    def runs_dated(self, day: date | None) -> list[Entry]:
        return self._by_day["runs", day]

    def replace(self, entries: dict[str, Entry]) -> None:
        """Keep these entries in place of the present ones. Open the store again to read them."""
        kept = {self.path(entry.content) for entry in entries.values()}
        for file in {self.path(entry.content) for entry in self.entries.values()} - kept:
            if file.exists():
                file.touch()
        self.record.write(_MANIFEST.dump_python(entries, mode="json"))
        for file in set(self.folder.glob("*.parquet")) - kept:
            if time.time() - file.stat().st_mtime > _GRACE_SECONDS:
                file.unlink()


def digests(workspace: Workspace, days: Iterable[date]) -> dict[date, str]:
    """For each day, a text that changes when an edit to the judgments or to an undated run would change that day."""
    store = CollectionStore(workspace)
    return {day: _digest([*store.judgments_on(day), *store.runs_dated(None)]) for day in days}


def run_digests(workspace: Workspace) -> dict[date, str]:
    """The days that have delivered runs. Runs that came before any judgments are scored once those arrive."""
    store = CollectionStore(workspace)
    judged_from = min((_start(e) for e in store.entries.values() if e.folder == "judgments"), default=date.max)
    days = {entry.day for entry in store.entries.values() if entry.folder == "runs" and entry.day}
    return {day: _digest(store.runs_dated(day)) + "+" * (day >= judged_from) for day in days}


def _start(entry: Entry) -> date:
    return entry.day or date.min


def _digest(entries: list[Entry]) -> str:
    contents = sorted({(entry.folder, entry.name, entry.content) for entry in entries})
    return digest_of(contents) if contents else ""
