"""`mart_item_kind_daily`: sponsored and pinned items beside the organic ones."""

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.merchandising.item_daily import KNOWN_FROM
from serpmart.merchandising.metrics import OUTCOMES, count, ratio

# fmt: off
ITEM_KIND_DAILY = Table(
    "mart_item_kind_daily",
    "Impressions and their outcomes by kind of item, on the days and surfaces that showed any that is not organic.",
    (
        METRIC_DATE,
        SURFACE,
        Column("item_kind", "string", "As logged, such as sponsored or pinned. An item without one is organic."),
        *(metric for metric in OUTCOMES if metric.name not in ("viewed_impressions", "actions")),
        count("surface_impressions", name_en="Impressions of all kinds", name_ja="全種別のインプレッション数",
              needs=Need.LISTS, is_additive=False,
              description="All of the surface's impressions that day, on each kind's row."),
        ratio("page_share", name_en="Share of the page", name_ja="表示枠に占める割合", needs=Need.LISTS,
              numerator="impressions", denominator="surface_impressions",
              description="The kind's impressions ÷ impressions of all kinds."),
    ),
    key=("metric_date", "surface", "item_kind"),
)
# fmt: on


def marts(settings: Settings) -> list[Mart]:
    return [DailyMart(ITEM_KIND_DAILY, _item_kind_daily, reads=[ITEM_KIND_DAILY.name])]


def _item_kind_daily(context: DayContext) -> str | None:
    if not context.has_rows(context.ref("promoted_impressions")):
        return None
    return context.sql(ITEM_KIND_DAILY.name, table=ITEM_KIND_DAILY, known_from=KNOWN_FROM)
