"""Running two pieces of work side by side, each in an engine of its own.

Two queries with a core each finish sooner than one after the other with both: neither merges its threads' results, and
no core waits while a query is planned.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Self

import duckdb

from serpmart.config import Settings
from serpmart.engines import Engine, memory_budget, memory_limit, open_engine, wanted_memory
from serpmart.engines.duck import DuckEngine, connect

# In searches. Each batch of days costs a second or two of planning, and a large one no longer fits in memory.
_SMALLEST_BATCH, _LARGEST_BATCH = 100_000, 1_000_000


class Lanes:
    """`searches` has the size of each day. Spark, and days that are large or short of memory, get only one lane."""

    def __init__(self, settings: Settings, scratch: Path, searches: Mapping[date, int]) -> None:
        self._settings, self._scratch, self._searches = settings, scratch, searches
        is_small = wanted_memory(max(searches.values(), default=0)) == wanted_memory()
        # For a moment two lanes can have more threads than cores, which must not break a limit that the user set.
        has_room = not settings.resources.threads and 2 * wanted_memory() <= memory_limit(settings)
        self._count = 2 if settings.engine == "duckdb" and is_small and has_room else 1
        self._threads = ThreadPoolExecutor(self._count)
        self._working: set[DuckEngine] = set()
        self._is_stopping = False

    def batches(self, days: Sequence[date]) -> list[list[date]]:
        """The days in the groups to build together."""
        most = self._settings.resources.chunk_searches
        if self._settings.engine == "duckdb":
            most = min(most, _LARGEST_BATCH, max(_SMALLEST_BATCH, self._size(days) // self._count))
        batches: list[list[date]] = []
        for day in days:
            if not batches or self._size([*batches[-1], day]) > most:
                batches.append([])
            batches[-1].append(day)
        return batches

    def submit(self, work: Callable[[Engine], None], days: Sequence[date]) -> Future[None]:
        """Start work on these days when a lane is free. With one lane, it is done before this returns."""
        if self._count > 1:
            return self._threads.submit(self._run_in_lane, work)
        with open_engine(self._settings, self._scratch, self._size(days)) as engine:
            work(engine)
        done: Future[None] = Future()
        done.set_result(None)
        return done

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Work is left only after an error or a signal, and is then stopped at once."""
        self._is_stopping = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        # An interrupt that comes just before a query starts is lost, so it is repeated.
        while working := list(self._working):
            for engine in working:
                with suppress(duckdb.ConnectionException):  # it has just finished
                    engine.db.interrupt()
            time.sleep(0.01)
        self._threads.shutdown()

    def _size(self, days: Sequence[date]) -> int:
        return sum(self._searches.get(day, 0) for day in days)

    def _run_in_lane(self, work: Callable[[Engine], None]) -> None:
        memory = min(memory_budget(self._settings), memory_limit(self._settings) // self._count)
        with _SharingEngine(connect(self._scratch, memory), self._busy) as engine:
            self._working.add(engine)
            try:
                work(engine)
            finally:
                self._working.remove(engine)

    def _busy(self) -> int:
        if self._is_stopping:
            raise CancelledError
        return len(self._working)


def first_finished(groups: Mapping[str, Sequence[Future[None]]]) -> set[str]:
    """Wait until all the work of some group is done, and return those groups. Any work's error is raised."""
    while True:
        running = {work for group in groups.values() for work in group if not work.done()}
        for work in (work for group in groups.values() for work in group if work not in running):
            work.result()
        if finished := {name for name, group in groups.items() if running.isdisjoint(group)}:
            return finished
        wait(running, return_when=FIRST_COMPLETED)


class _SharingEngine(DuckEngine):
    """Before each query, it takes an equal share of the cores among the lanes that are busy."""

    def __init__(self, db: duckdb.DuckDBPyConnection, busy_lanes: Callable[[], int]) -> None:
        super().__init__(db)
        self._busy_lanes = busy_lanes
        ((self._cores,),) = db.execute("select current_setting('threads')").fetchall()
        self._share = self._cores

    def execute(self, query: str) -> duckdb.DuckDBPyConnection:
        if (share := max(1, self._cores // self._busy_lanes())) != self._share:
            self.db.execute(f"set threads = {share}")
            self._share = share
        return super().execute(query)
