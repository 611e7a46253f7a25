"""How a table is declared: its columns, their meaning and how it is stored."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

# `timestamp` is an instant, `list` holds text, and `map` is from text to text.
Type = Literal["string", "int", "bigint", "double", "boolean", "date", "timestamp", "list", "map"]
Family = Literal["service", "ranking", "offline", "merchandising", "system", "experiment", "custom"]
Unit = Literal["count", "ratio", "score", "position", "money", "seconds", "milliseconds", "per_second"]
Better = Literal["higher", "lower", "neither"]
Language = Literal["en", "ja"]


class Need(StrEnum):
    """An input without which a metric is NULL. The value is what users read in `dim_metric.needs`."""

    CLICKS = "click events"
    CLICK_POSITIONS = "click events with positions"
    ACTIONS = "action events"
    CONVERSIONS = "conversion events"
    REFUNDS = "refund events"
    REVENUE = "revenue"
    DWELL = "dwell_ms"
    QUERY = "query"
    USER = "user_id"
    QUERY_AND_USER = "query and user_id"
    HITS = "total_hits"
    HITS_OR_LISTS = "total_hits or item_ids"
    LISTS = "item_ids or impressions"
    VIEWS = "is_viewed"
    LATENCY = "latency_ms"
    ITEMS = "items"
    INDEX_TIMES = "indexed_at"
    BLOCKLIST = "blocklist"
    JUDGMENTS = "judgments"
    PREDICTIONS = "predictions"
    VARIANTS = "experiment and variant"
    TEAMS = "teams"
    PROPENSITY = "propensity and another policy"

    @property
    def is_late(self) -> bool:
        """Whether it comes from events that can be credited long after their search."""
        return self in (Need.ACTIONS, Need.CONVERSIONS, Need.REVENUE)

    @property
    def is_of_events(self) -> bool:
        return self.is_late or self in (Need.CLICKS, Need.CLICK_POSITIONS, Need.REFUNDS, Need.DWELL)


@dataclass(frozen=True)
class AlertFloor:
    """How much a metric must change before it raises an alert."""

    # The relative standard deviation from day to day that is assumed until the metric has history.
    variation: float
    # The smallest relative change.
    least_change: float = 0
    # The smallest change in the metric's own unit, for a metric that is usually 0.
    least_amount: float = 0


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
    # For a rate, two columns of the same table. The ratio of their sums is the rate over any set of rows.
    numerator: str | None = None
    denominator: str | None = None
    # For a root mean square, the columns of its summed squares and of their number.
    root_of: tuple[str, str] | None = None
    needs: Need | None = None
    # Whether it counts the searches themselves, so that it has no rate to change.
    is_traffic: bool = False
    # None gives the default for its unit and its input.
    alert_floor: AlertFloor | None = None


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
    # A day's rows are stored in this column's order, so that a reader of one value skips most of each file.
    sorted_by: str | None = None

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
