"""The engines that run the SQL."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from serpmart.engines.base import Engine

if TYPE_CHECKING:
    from serpmart.config import Settings

_LEAST_MEMORY = 900_000_000
_MEMORY_PER_SEARCH = 600


def wanted_memory(searches: int = 0) -> int:
    """The bytes in which DuckDB works on this many searches with little spilling."""
    return max(_LEAST_MEMORY, searches * _MEMORY_PER_SEARCH)


def memory_limit(settings: "Settings") -> int:
    """The bytes that DuckDB may use in all."""
    return int(settings.resources.memory or _machine_memory() // 2)


@cache
def _machine_memory() -> float:
    """In a container, its limit. DuckDB finds that, and by default takes four fifths of it."""
    import duckdb

    from serpmart.engines.duck import current_memory_limit

    with duckdb.connect() as db:
        return current_memory_limit(db) / 0.8


def memory_budget(settings: "Settings", searches: int = 0) -> int:
    """The bytes that DuckDB gets for work on this many searches."""
    return int(settings.resources.memory or min(wanted_memory(searches), memory_limit(settings)))


def open_engine(settings: "Settings", scratch: Path, searches: int = 0) -> Engine:
    if settings.engine == "spark":
        from serpmart.engines.spark import SparkEngine
        from serpmart.engines.spark_session import new_session

        return SparkEngine(new_session(settings, searches), scratch)

    from serpmart.engines.duck import DuckEngine, connect

    return DuckEngine(connect(scratch, memory_budget(settings, searches), settings.resources.threads))
