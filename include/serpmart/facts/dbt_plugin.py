"""A dbt-duckdb plug-in that has dbt work in the run's own database."""

from typing import Any, ClassVar

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin


class Plugin(BasePlugin):
    lent: ClassVar[duckdb.DuckDBPyConnection | None] = None

    def modify_cursor(self, cursor: Any) -> Any:
        return self.lent.cursor() if self.lent else cursor
