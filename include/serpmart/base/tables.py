"""How a table is declared: its columns, their meaning and how it is stored."""

from dataclasses import dataclass
from typing import Literal

# `timestamp` is an instant, `list` holds text, and `map` is from text to text.
Type = Literal["string", "int", "bigint", "double", "boolean", "date", "timestamp", "list", "map"]
Family = Literal["service", "ranking", "offline", "merchandising", "system", "experiment", "custom"]
Unit = Literal["count", "ratio", "score", "position", "money", "seconds", "milliseconds", "per_second"]
Better = Literal["higher", "lower", "neither"]
Language = Literal["en", "ja"]


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    description: str = ""


@dataclass(frozen=True, kw_only=True)
class Metric(Column):
    """A column that `dim_metric` and the metric reference list. Its description is its formula."""

    family: Family
    name_en: str
    name_ja: str
    unit: Unit
    better: Better = "neither"
    is_additive: bool = False
    # A rate names the two columns beside it whose sums give it over any set of rows.
    numerator: str | None = None
    denominator: str | None = None
    # The input without which it is NULL: an inbox folder, an event kind or a column.
    needs: str | None = None


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    # The columns that identify a row.
    key: tuple[str, ...] = ()
    # Rows are replaced a day at a time by this column; a table without one is replaced whole.
    day_column: str | None = "metric_date"
    # A large table has a folder for each day, `<day_column>=<day>/`, whose files leave that column out.
    is_partitioned: bool = False
    # Metrics that the table holds as values of a `metric` column, not as columns.
    row_metrics: tuple[Metric, ...] = ()

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def is_public(self) -> bool:
        """Whether BI tools see it. The others carry one step's results to another."""
        return self.name.startswith(("fct_", "dim_", "mart_"))


METRIC_DATE = Column("metric_date", "date", "The day, in the workspace's zone.")
SURFACE = Column("surface", "string", "The search box or recommendation slot.")
# A mart's value for a segment, category or attribute that has none.
NO_VALUE = "(none)"
# Metrics that need one of these count events that can be credited long after their search.
LATE_INPUTS = ("conversion events", "action events", "revenue")
