"""`mart_attribute_daily` and `mart_target_daily`: which parts of the catalogue are shown, clicked and bought."""

from serpmart.base.tables import METRIC_DATE, NO_VALUE, SURFACE, Column, Metric, Need, Table
from serpmart.config import Settings
from serpmart.engines.sql import literal
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.merchandising.metrics import CLICKS, CONVERSIONS, IMPRESSIONS, LIVE_ITEMS, REVENUE, count, ratio


def _with_share(part: Metric, share: str, share_ja: str) -> tuple[Metric, ...]:
    """Three metrics: the count, its total over all values of the attribute, and its share of that total."""
    whole, noun = f"all_{part.name}", part.name_en.lower()
    # fmt: off
    return (
        part,
        count(whole, name_en=f"All {noun}", name_ja=f"全体の{part.name_ja}", needs=part.needs, is_additive=False,
              description=f"The day and surface's {noun} over all values of the attribute."),
        ratio(share, name_en=share.replace("_", " ").capitalize(), name_ja=share_ja, needs=part.needs,
              numerator=part.name, denominator=whole, description=f"The value's {noun} ÷ all {noun}."),
    )
    # fmt: on


# fmt: off
_ATTRIBUTE_METRICS = (
    *_with_share(IMPRESSIONS, "impression_share", "インプレッション構成比"),
    *_with_share(CLICKS, "click_share", "クリック構成比"),
    *_with_share(CONVERSIONS, "conversion_share", "コンバージョン構成比"),
    *_with_share(LIVE_ITEMS, "catalog_share", "カタログ構成比"),
    REVENUE,
)
_TARGET_METRICS = (
    count("searches", name_en="Searches", name_ja="検索数", is_additive=False,
          description="Counted first pages, each with its later pages."),
    count("target_searches", name_en="Searches that led to the target", name_ja="ターゲットに誘導した検索数",
          needs=Need.CLICKS, better="higher", is_additive=False,
          description="Searches with a click, action or conversion on an item of the target."),
    ratio("target_rate", name_en="Target rate", name_ja="ターゲット誘導率", needs=Need.CLICKS, better="higher",
          numerator="target_searches", denominator="searches",
          description="Searches that led to the target ÷ searches."),
    count("target_converted_searches", name_en="Searches that converted on the target", better="higher",
          name_ja="ターゲットでコンバージョンした検索数", needs=Need.CONVERSIONS, is_additive=False,
          description="Searches with a conversion on an item of the target."),
    ratio("target_cvr", name_en="Target conversion rate", name_ja="ターゲットコンバージョン率", better="higher",
          needs=Need.CONVERSIONS, numerator="target_converted_searches", denominator="searches",
          description="Searches that converted on the target ÷ searches."),
)
# fmt: on

ATTRIBUTE_DAILY = Table(
    "mart_attribute_daily",
    "Each value's share of impressions, clicks and conversions against its share of the catalogue, by day and surface.",
    (
        METRIC_DATE,
        SURFACE,
        Column("attribute", "string", "One of merchandising.attributes. Each covers everything, so filter on one."),
        Column(
            "value", "string", f"As of serving time; {NO_VALUE} where the item had none or wasn't in the catalogue."
        ),
        *_ATTRIBUTE_METRICS,
    ),
    key=("metric_date", "surface", "attribute", "value"),
    is_partitioned=True,
)

TARGET_DAILY = Table(
    "mart_target_daily",
    "How often searches led to each configured set of items or categories, by day and surface.",
    (METRIC_DATE, SURFACE, Column("target", "string", "Its name in merchandising.targets."), *_TARGET_METRICS),
    key=("metric_date", "surface", "target"),
)


def marts(settings: Settings) -> list[Mart]:
    return [
        DailyMart(ATTRIBUTE_DAILY, _attribute_daily, [ATTRIBUTE_DAILY.name]),
        DailyMart(TARGET_DAILY, _target_daily, [TARGET_DAILY.name]),
    ]


def _value_of(attribute: str) -> str:
    """SQL for the attribute's value, over a row of `items`."""
    has_column = attribute in ("item_id", "parent_item_id", "category", "price")
    value = f"cast(items.{attribute} as string)" if has_column else f"items.attributes[{literal(attribute)}]"
    return f"coalesce({value}, {literal(NO_VALUE)})"


def _attribute_daily(context: DayContext) -> str | None:
    attributes = context.settings.merchandising.attributes
    if not attributes or not context.has_rows("ref_items"):
        return None
    values = {attribute: _value_of(attribute) for attribute in attributes}
    return context.sql(ATTRIBUTE_DAILY.name, values=values, columns=ATTRIBUTE_DAILY.columns)


def _target_daily(context: DayContext) -> str | None:
    targets = context.settings.merchandising.targets
    return context.sql(TARGET_DAILY.name, targets=targets, columns=TARGET_DAILY.columns) if targets else None
