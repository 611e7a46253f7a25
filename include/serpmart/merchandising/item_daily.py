"""`mart_item_daily` and `mart_position_daily`: what was shown where, and what came of it."""

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.marts.outcomes import LISTS, OF_EVENTS, OUTCOMES, count, name_known, outcomes_by, ratio
from serpmart.marts.shown import name_shown
from serpmart.metrics.search_metric import with_ratios

# fmt: off
_ITEM_METRICS = (
    *OUTCOMES,
    count("position_sum", name_en="Sum of positions", name_ja="表示順位の合計", needs=LISTS,
          description="The sum of the positions at which the item was shown."),
    ratio("mean_position", name_en="Mean position", name_ja="平均表示順位", unit="position", needs=LISTS,
          numerator="position_sum", denominator="impressions", description="Sum of positions ÷ impressions."),
)
# fmt: on

ITEM_DAILY = Table(
    "mart_item_daily",
    "Each item that a counted page showed or was credited with, by day and surface.",
    (
        METRIC_DATE,
        SURFACE,
        Column("item_id", "string", "The item. An event on a variant counts for the item that was shown."),
        *_ITEM_METRICS,
    ),
    key=("metric_date", "surface", "item_id"),
    is_partitioned=True,
)

POSITION_DAILY = Table(
    "mart_position_daily",
    "Impressions, clicks and conversions by day, surface and position. Events with no known position are left out.",
    (METRIC_DATE, SURFACE, Column("position", "int", "From 1, across pages."), *OUTCOMES),
    key=("metric_date", "surface", "position"),
    is_partitioned=True,
)

_COMMON_PARTS = {
    "select * from fct_impression where is_viewed and is_counted": {"viewed_impressions": "count(*)"},
    "select * from counted_events": OF_EVENTS,
}


def marts(settings: Settings) -> list[Mart]:
    return [DailyMart(ITEM_DAILY, _item_daily), DailyMart(POSITION_DAILY, _position_daily)]


def _item_daily(context: DayContext) -> str:
    name_shown(context)
    name_known(context)
    clicked = """
        select distinct search_date, surface, serp_id, position, item_id
        from counted_events where kind = 'click' and is_shown"""
    parts = {
        "select * from shown_items where impressions > 0": {
            "impressions": "sum(impressions)",
            "position_sum": "sum(position_sum)",
        },
        clicked: {"clicked_impressions": "count(*)"},
    }
    return with_ratios(_ITEM_METRICS, outcomes_by(["item_id"], parts | _COMMON_PARTS))


def _position_daily(context: DayContext) -> str:
    name_known(context)
    parts = {
        "select * from fct_impression where is_counted": {
            "impressions": "count(*)",
            "clicked_impressions": "count(case when is_clicked then 1 end)",
        },
    }
    return with_ratios(OUTCOMES, outcomes_by(["position"], parts | _COMMON_PARTS))
