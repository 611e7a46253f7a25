"""Running dbt-spark in an engine's own session."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dbt.adapters.spark import session

from serpmart.base.errors import UsageError
from serpmart.engines.spark import SparkEngine


@contextmanager
def lent_to_dbt(engine: SparkEngine) -> Iterator[None]:
    """Replace dbt-spark's cursor for the block. Its own would use the process's first session, with ANSI mode off."""
    own_cursor = session.Cursor
    failures: list[Exception] = []

    class LentCursor(session.Cursor):
        def execute(self, sql: str, *parameters: Any) -> None:
            try:
                if cached := re.search(r"^\s*cache table (\w+)\s*\Z", sql, re.MULTILINE):
                    engine.cache(cached[1], f"select * from {cached[1]}")
                else:
                    self._df = engine.sql(sql)
            except (UsageError, OSError) as error:
                failures.append(error)
                raise

    session.Cursor = LentCursor  # type: ignore[misc]
    try:
        yield
    except Exception:
        # dbt keeps only an error's text, and its kind says whether to try again.
        if failures:
            raise failures[-1] from None
        raise
    finally:
        session.Cursor = own_cursor  # type: ignore[misc]
