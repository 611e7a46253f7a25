"""`mart_item_daily` and `mart_position_daily`: impressions and their outcomes, by item and by position."""

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, sql_mart
from serpmart.merchandising.metrics import OUTCOMES, count, ratio

# fmt: off
_ITEM_METRICS = (
    *OUTCOMES,
    count("position_sum", name_en="Sum of positions", name_ja="表示順位の合計", needs=Need.LISTS,
          description="The sum of the positions at which the item was shown."),
    ratio("mean_position", name_en="Mean position", name_ja="平均表示順位", unit="position", needs=Need.LISTS,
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


def marts(settings: Settings) -> list[Mart]:
    return [sql_mart(ITEM_DAILY), sql_mart(POSITION_DAILY)]
