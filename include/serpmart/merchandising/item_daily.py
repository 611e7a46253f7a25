"""Impressions and their outcomes: by item, by position, and by query and item."""

from dataclasses import replace

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, DayContext, Mart, sql_mart
from serpmart.merchandising.metrics import CLICKS, CONVERSIONS, IMPRESSIONS, OUTCOMES, REVENUE, count, ratio

# A query's day keeps its most shown items up to this many, and any item that is on half of its pages.
TOP_ITEMS = 50
# Each sum, and the column of `known_by_key` that is NULL where the logs can't give it.
KNOWN_FROM = {metric.name: metric.name for metric in OUTCOMES if metric.is_additive}
KNOWN_FROM |= {"clicks": "item_views", "position_sum": "impressions"}

_ITEM = Column("item_id", "string", "The item. An event on a variant counts for the item that was shown.")
# fmt: off
_POSITIONS = (
    count("position_sum", name_en="Sum of positions", name_ja="表示順位の合計", needs=Need.LISTS,
          description="The sum of the positions at which the item was shown."),
    ratio("mean_position", name_en="Mean position", name_ja="平均表示順位", unit="position", needs=Need.LISTS,
          numerator="position_sum", denominator="impressions", description="Sum of positions ÷ impressions."),
)
# fmt: on

ITEM_DAILY = Table(
    "mart_item_daily",
    "Each item that a counted page showed or was credited with, by day and surface.",
    (METRIC_DATE, SURFACE, _ITEM, *OUTCOMES, *_POSITIONS),
    key=("metric_date", "surface", "item_id"),
    is_partitioned=True,
    sorted_by="item_id",
)

POSITION_DAILY = Table(
    "mart_position_daily",
    "Impressions, clicks and conversions by day, surface and position. Events with no known position are left out.",
    (METRIC_DATE, SURFACE, Column("position", "int", "From 1, across pages."), *OUTCOMES),
    key=("metric_date", "surface", "position"),
    is_partitioned=True,
)

QUERY_ITEM_DAILY = Table(
    "mart_query_item_daily",
    f"The results that a query typically showed, by day and surface: up to {TOP_ITEMS} most shown items, and any on "
    "half of its pages. A day has its commonest queries, within merchandising.result_queries and result_lists.",
    (
        METRIC_DATE,
        SURFACE,
        Column("query", "string", "The query as it is compared. Empty for a search without one."),
        _ITEM,
        IMPRESSIONS,
        *_POSITIONS,
        CLICKS,
        CONVERSIONS,
        REVENUE,
    ),
    key=("metric_date", "surface", "query", "item_id"),
    is_partitioned=True,
    sorted_by="query",
)

ITEM_QUERY_DAILY = replace(
    QUERY_ITEM_DAILY,
    name="mart_item_query_daily",
    description="The rows of mart_query_item_daily, stored in the order of items, for finding one item's queries.",
    sorted_by="item_id",
)


def marts(settings: Settings) -> list[Mart]:
    return [
        _outcomes_by(ITEM_DAILY, "item_id", shown="item_impressions"),
        _outcomes_by(POSITION_DAILY, "position", shown="shown_positions"),
        sql_mart(QUERY_ITEM_DAILY, known_from=KNOWN_FROM, top_items=TOP_ITEMS),
        sql_mart(ITEM_QUERY_DAILY),
    ]


def _outcomes_by(table: Table, key: str, shown: str) -> DailyMart:
    def build(context: DayContext) -> str:
        sums = {"summed": [name for name in table.column_names if name in KNOWN_FROM], "known_from": KNOWN_FROM}
        return context.sql("outcomes_by_key", table=table, key=key, shown=context.ref(shown), **sums)

    return DailyMart(table, build, reads=["outcomes_by_key", shown])
