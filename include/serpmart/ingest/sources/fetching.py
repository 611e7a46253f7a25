"""Fetching what is due from the sources, and handing it on as deliveries."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from datetime import date
from typing import TYPE_CHECKING

from serpmart.base.days import format_days
from serpmart.base.errors import DataError, UsageError, did_you_mean
from serpmart.ingest.inbox import Fetch, Inbox
from serpmart.ingest.logs.folders import SELECTS, Folder
from serpmart.ingest.refetching import purge_warning
from serpmart.ingest.report import IngestReport
from serpmart.ingest.sources.query import LostConnectionError, Query
from serpmart.ingest.sources.schedule import Schedule, stamp
from serpmart.storage.ledger import Ledger
from serpmart.storage.raw_store import database, scratch
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from serpmart.ingest.sources.client import Client

RETRY_SECONDS = (1, 5)
_WAITING_BYTES = 500_000_000


class Fetching:
    """A source that fails is reported, and the others go on. The caller holds the `ingest` lock."""

    def __init__(
        self, workspace: Workspace, folders: Mapping[str, Folder], report: IngestReport, progress: Callable[[str], None]
    ) -> None:
        self._workspace, self._folders, self._report, self._progress = workspace, folders, report, progress
        self._sources, self._ledger = workspace.settings.sources, Ledger(workspace)
        self._schedule = Schedule(workspace.settings, self._ledger, folders)
        self._unreachable: set[str] = set()
        for name, source in self._sources.items():
            for folder in source.logs.keys() - folders.keys():
                hint = did_you_mean(folder, folders)
                raise UsageError(f"sources.{name}.folders.{folder}: there is no {SELECTS}/{folder}.{hint}")

    def land_logs(self, first: date | None, last: date | None) -> None:
        self._schedule.clear_dropped_days()
        for name, source in self._sources.items():
            if first and source.logs and source.first_day and first < source.first_day:
                self._report.warnings.append(f"sources.{name}: no day before its first_day is fetched.")
            if days := self._schedule.due(name, first, last):
                self._progress(f"Fetching {format_days(day[0].day for day in days if day[0].day)} from {name}")
                self._land_days(name, days)

    def reference(self) -> tuple[list[Fetch], set[str]]:
        """Fetch the reference data. Return it, and the inputs of which a part could not be fetched."""
        fetches, unreached = [], set()
        for name, source in self._sources.items():
            for folder, text in source.reference.items():
                self._progress(f"Fetching {folder} from {name}")
                with closing(self._client(name)) as client:
                    fetch = self._fetch(client, Query(self._workspace.settings, name, folder, text))
                if fetch and not fetch.size and folder == "items":
                    self._report.refused.append(f"sources.{name}.items gave no rows, so the items stay as they were.")
                elif fetch:
                    fetches.append(fetch)
                    continue
                unreached.add(folder)
        return fetches, unreached

    def _land_days(self, source: str, days: list[list[Query]]) -> None:
        """A day is stored with all its logs or with none, so that none is built from searches without clicks."""
        waiting: dict[Fetch, Query] = {}
        size = 0
        with closing(self._client(source)) as client:
            for queries in days:
                fetches: dict[Fetch, Query] = {}
                for query in queries:
                    if not (fetch := self._fetch(client, query)):
                        return self._land(waiting)
                    fetches[fetch] = query
                waiting |= fetches
                if (size := size + sum(fetch.path.stat().st_size for fetch in fetches)) > _WAITING_BYTES:
                    client.close()  # a server may end a connection that is idle meanwhile
                    self._land(waiting)
                    waiting, size = {}, 0
        return self._land(waiting)

    def _client(self, source: str) -> "Client":
        from serpmart.ingest.sources.client import Client

        return Client(source, scratch(self._ledger))

    def _fetch(self, client: "Client", query: Query) -> Fetch | None:
        """Run a query, and again if the connection is lost. Returns None, after reporting why, if it fails."""
        if query.source in self._unreachable:
            return None
        folder = self._folders.get(query.folder)
        pauses = iter(RETRY_SECONDS)
        while True:
            try:
                return client.fetch(query, stamp(query) if query.day else None, folder)
            except (DataError, UsageError) as error:
                if isinstance(error, LostConnectionError) and (pause := next(pauses, None)) is not None:
                    time.sleep(pause)
                    continue
                if isinstance(error, LostConnectionError | UsageError):
                    self._unreachable.add(query.source)
                self._report.refused.append(
                    f"sources.{query.source}.{query.folder} was not fetched{f' for {query.day}' if query.day else ''}: "
                    f"{str(error).rstrip('.')}. The next run tries again."
                )
                return None

    def _land(self, fetches: Mapping[Fetch, Query]) -> None:
        from serpmart.ingest.logs.landing import Landing

        with database(self._workspace) as db:
            landing = Landing(self._workspace, Inbox(self._workspace), db, self._report)
            for name, folder in self._folders.items():
                if filled := [fetch for fetch in fetches if fetch.folder == name and fetch.size]:
                    landing.land(folder, filled, {})
        empty = {fetch: query for fetch, query in fetches.items() if not fetch.size}
        with self._ledger.transaction() as book:
            for fetch, query in empty.items():
                fetch.path.unlink()
                digest = self._folders[fetch.folder].digest
                book.execute("replace into seen values (?, ?, ?, null, null)", [fetch.name, fetch.stamp, digest])
                if self._schedule.is_stored(query):
                    self._report.warnings.append(purge_warning(fetch.name, "any of its rows"))
