"""The latest publish, kept open between requests."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from threading import Lock, main_thread
from typing import Any, TypeVar, cast
from uuid import uuid4

from serpmart import warehouse
from serpmart.alerts import concerns
from serpmart.base.errors import SerpmartError, UsageError
from serpmart.explain.rows import Connection, read_rows
from serpmart.web.memory import Memo, RememberingCursor, load_marts
from serpmart.workspace import SETTINGS_FILE, Workspace

T = TypeVar("T")
_KEPT_PAGES, _KEPT_RESULTS, _KEPT_ROWS = 64, 2000, 4_000_000
_LISTED_SEGMENT_VALUES = 20


class Snapshot:
    """One publish. A request reads one snapshot from start to end, so a publish can't mix old and new figures."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        # A copy, because a lock on the file would keep notebooks from opening it for as long as the server runs.
        self._db = warehouse.connect(workspace, is_copy=True)
        self._db.execute("set global parquet_metadata_cache = true; set global enable_external_file_cache = false")
        self.is_replaced = False
        self._pages, self._results = Memo(_KEPT_PAGES), Memo(_KEPT_RESULTS)
        items = sum(row["items"] for row in read_rows(self._db, "select count(*) as items from dim_item"))
        # A table can have a row for each item, so fewer are kept for a large catalogue.
        self._tables = Memo(max(6, min(16, _KEPT_ROWS // max(items, 1))), partial(_drop, self._db))
        self.metrics = {row["metric"]: row for row in read_rows(self._db, "from dim_metric")}
        self.statuses = {row["metric_date"]: row for row in read_rows(self._db, "from mart_day_status")}
        if not self.statuses:
            raise UsageError("No day has been built yet. Put logs under inbox/, then: serpmart run")
        # By surface, the busiest first.
        self.days: dict[str, set[date]] = defaultdict(set)
        query = """
            select surface, metric_date from mart_search_daily
            order by surface <> 'search', sum(searches) over (partition by surface) desc, surface"""
        for row in read_rows(self._db, query):
            self.days[row["surface"]].add(row["metric_date"])
        self.days = dict(self.days)

    def _connect(self) -> Connection:
        # A mart that has been loaded into memory hides the lake's.
        return self._db.cursor().execute("set search_path = 'memory.main,warehouse.main'")

    @contextmanager
    def cursor(self) -> Iterator[Connection]:
        """A connection for one thread."""
        with self._connect() as db:
            yield cast(Connection, RememberingCursor(db, self._results))

    def latest_day(self, db: Connection) -> date:
        """The latest day with searches that the report would take."""
        newest = concerns.newest_day(db, concerns.now(self.workspace.settings).date()) or max(self.statuses)
        return max((day for days in self.days.values() for day in days if day <= newest), default=newest)

    @cached_property
    def segments(self) -> dict[str, dict[str, list[str]]]:
        """By surface and name, the commonest values of each segment that has more than one."""
        found: dict[str, dict[str, list[str]]] = defaultdict(dict)
        query = """
            select surface, segment_name, list(segment_value order by searches desc, segment_value) as "values"
            from (select surface, segment_name, segment_value, sum(searches) as searches
                from mart_segment_daily group by all)
            group by all having count(*) > 1 order by segment_name"""
        with self.cursor() as db:
            for row in read_rows(db, query):
                found[row["surface"]][row["segment_name"]] = row["values"][:_LISTED_SEGMENT_VALUES]
        return dict(found)

    @cached_property
    def first_day_with_facts(self) -> date:
        with self.cursor() as db:
            return db.execute("select min(search_date) from fct_search").fetchall()[0][0] or date.min

    def recent(self, key: Hashable, build: Callable[[], T]) -> T:
        """Reuse a page for up to a minute. It depends on the clock and on failed runs too, so not for longer."""
        return self._pages.get((key, time.monotonic() // 60), build)

    def table_of(self, db: Connection, query: str, values: Mapping[str, Any]) -> str:
        """The name of a table in memory with this query's rows, for sums that are sorted and searched many times."""

        def create() -> str:
            name = f"memory.kept_{uuid4().hex}"
            db.execute(f"create table {name} as {query}", values)
            return name

        return self._tables.get((query, repr(values)), create)

    def load(self) -> None:
        """Make later pages faster. Pages read the lake until this is done."""
        with self._connect() as db:
            load_marts(db, self.is_wanted)

    def is_wanted(self) -> bool:
        """False once a later publish is open, or the server is stopping."""
        return not self.is_replaced and main_thread().is_alive()


class Snapshots:
    """Opens a new snapshot when a publish or the settings have changed."""

    def __init__(self, folder: Path, on_open: Callable[[Snapshot], object]) -> None:
        self._folder, self._on_open = folder, on_open
        self._lock = Lock()
        self._workspace: Workspace | None = None
        self._open: tuple[object, Snapshot] | None = None
        # Why the settings can't be read. The last valid ones are used meanwhile.
        self.fault = ""

    def latest(self) -> Snapshot:
        with self._lock:
            version = [_version(self._folder / name) for name in ("warehouse.duckdb", SETTINGS_FILE)]
            if self._open is None or self._open[0] != version:
                if self._open:
                    self._open[1].is_replaced, self._open = True, None
                self._open = version, Snapshot(self._read_settings())
                self._on_open(self._open[1])
            return self._open[1]

    def _read_settings(self) -> Workspace:
        try:
            self._workspace, self.fault = Workspace.open(self._folder), ""
        except SerpmartError as error:
            if self._workspace is None:
                raise
            self.fault = str(error)
        return self._workspace


def _drop(db: Connection, table: str) -> None:
    db.cursor().execute(f"drop table {table}")


def _version(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns
