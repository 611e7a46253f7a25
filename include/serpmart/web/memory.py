"""What the explorer keeps in memory. A publish never changes, so none of it goes out of date before the next one."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from datetime import date
from itertools import groupby
from threading import Lock
from typing import Any, Self, TypeVar

from serpmart.engines.sql import identifier, literal
from serpmart.explain.rows import Connection

T = TypeVar("T")
# Marts with a file for each day, and the columns that pages look their rows up by. Each file takes about 2 ms to read.
_LOADED = {
    "mart_segment_daily": "segment_name",
    "mart_position_daily": "surface",
    "mart_attribute_daily": "surface",
    "mart_reformulation_daily": "query",
    "mart_query_daily": "query",
}
# For each mart. A cell takes about 8 bytes.
_LOADED_DAYS, _LOADED_CELLS = 190, 50_000_000
_LONGEST_RESULT = 5000


class Memo:
    """Computes each value once, however many threads ask for it. The least recently used values are dropped."""

    def __init__(self, size: int, on_drop: Callable[[Any], object] | None = None) -> None:
        self._size, self._on_drop = size, on_drop
        self._lock = Lock()
        self._results: dict[Hashable, Future[Any]] = {}

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        new: Future[T] = Future()
        with self._lock:
            self._results[key] = result = self._results.pop(key, new)
            oldest = next(iter(self._results))
            dropped = self._results.pop(oldest) if len(self._results) > self._size else None
        if result is new:
            try:
                new.set_result(compute())
            except Exception as error:
                self.forget(key)
                new.set_exception(error)
        if dropped and (on_drop := self._on_drop):
            dropped.add_done_callback(lambda done: done.exception() or on_drop(done.result()))
        return result.result()

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._results.pop(key, None)


class RememberingCursor:
    """A connection that runs each query once. Another language, sort or period of a page repeats most of them."""

    def __init__(self, db: Connection, results: Memo) -> None:
        self._db, self._results = db, results

    def __getattr__(self, name: str) -> Any:
        return getattr(self._db, name)

    def execute(self, query: str, values: object = None) -> Self:
        def run() -> tuple[Any, list[Any]]:
            result = self._db.execute(query, values)
            return result.description, result.fetchall()

        key = (query, repr(values))
        self.description, self._rows = self._results.get(key, run)
        if len(self._rows) > _LONGEST_RESULT:
            self._results.forget(key)
        return self

    def fetchall(self) -> list[Any]:
        return list(self._rows)

    def fetchone(self) -> Any:
        return next(iter(self._rows), None)


def load_marts(db: Connection, is_wanted: Callable[[], bool]) -> None:
    """Copy the latest days of the busiest marts into memory, each under its own name in the database `memory`."""
    published = {name for (name,) in db.execute("select view_name from duckdb_views()").fetchall()}
    for name in filter(published.__contains__, _LOADED):
        stored, loaded = f"warehouse.{name}", f"memory.loaded_{name}"
        days = db.execute(f"""
            select metric_date from {stored} group by metric_date
            window latest as (order by metric_date desc)
            qualify row_number() over latest <= {_LOADED_DAYS}
                and sum(count(*)) over latest <= {_LOADED_CELLS // len(db.table(stored).columns)}
            order by metric_date""").fetchall()
        db.execute(f"create table {loaded} as from {stored} limit 0")
        # Sorted within each half of a month, so that both one query and one day are found quickly.
        for _, half in groupby((day for (day,) in days), lambda day: (day.month, day.day > 15)):
            if not is_wanted():
                return
            chosen = ", ".join(map(literal, half))
            order = identifier(_LOADED[name])
            db.execute(f"insert into {loaded} from {stored} where metric_date in ({chosen}) order by {order}")
        earlier = f"from {stored} where metric_date < {literal(days[0][0] if days else date.max)}"
        rest = f" union all {earlier}" if db.execute(f"{earlier} limit 1").fetchall() else ""
        db.execute(f"create view memory.{name} as from {loaded}{rest}")
