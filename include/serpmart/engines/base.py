"""What the steps ask of an engine. They write the SQL that DuckDB and Spark share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, ClassVar, Self

from serpmart.base.tables import Column, Table, Type
from serpmart.engines.sql import identifier

if TYPE_CHECKING:
    import pandas as pd


class Engine(ABC):
    name: ClassVar[str]
    types: ClassVar[dict[Type, str]]

    @abstractmethod
    def view(self, name: str, query: str) -> None:
        """Name a query."""

    @abstractmethod
    def cache(self, name: str, query: str) -> None:
        """Name a query's result, computed once."""

    @abstractmethod
    def drop(self, name: str) -> None:
        """Free what `cache` holds."""

    @abstractmethod
    def put(self, name: str, rows: "pd.DataFrame") -> None:
        """Name a small frame. NaN becomes NULL."""

    @abstractmethod
    def frame(self, query: str) -> "pd.DataFrame":
        """Fetch a small result, in the query's order, with dates as `datetime.date`."""

    @abstractmethod
    def attach(self, table: Table, files: Sequence[Path], name: str | None = None) -> None:
        """Name a table's Parquet files. No files give no rows, and a column that a file lacks is NULL."""

    @abstractmethod
    def write(self, table: Table, query: str, folder: Path, days: Sequence[date]) -> None:
        """Write a query's rows, all of them of `days`, in the table's declared types and layout."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def row_hash(self, columns: Sequence[str]) -> str:
        """The SQL for an integer that changes when any of these expressions does."""

    @abstractmethod
    def prepare_for_models(self) -> None:
        """Set the options that suit the dbt models."""

    @abstractmethod
    def parts_for(self, size: int) -> int:
        """Into how many parts a query that holds this many bytes must be split, to fit in the engine's memory."""

    def typed(self, columns: Sequence[Column], query: str) -> str:
        """The query with exactly these columns, in their declared types."""
        casts = [f"cast({identifier(c.name)} as {self.types[c.type]}) as {identifier(c.name)}" for c in columns]
        return f"select {', '.join(casts)} from ({query}) as untyped"

    def no_rows(self, table: Table) -> str:
        nulls = ", ".join(f"null as {identifier(name)}" for name in table.column_names)
        return self.typed(table.columns, f"select {nulls}") + " where false"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()
