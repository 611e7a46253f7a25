"""`mart_attribute_daily` and `mart_target_daily`: which parts of the catalogue search favours and leads to."""

from serpmart.base.tables import METRIC_DATE, NO_VALUE, SURFACE, Column, Metric, Table
from serpmart.config import Settings
from serpmart.engines.sql import is_in, literal
from serpmart.marts.as_of import SERVED, as_served, has_rows, holds, name_day_catalogue, name_steady_and_changing
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.marts.outcomes import (
    CLICKS,
    CONVERSIONS,
    IMPRESSIONS,
    OF_EVENTS,
    REVENUE,
    count,
    name_known,
    outcomes_by,
    ratio,
    where_known,
)
from serpmart.metrics.search_metric import with_ratios

_SUMS = ("impressions", "clicks", "conversions", "revenue")


def _with_share(part: Metric, share: str, share_ja: str) -> tuple[Metric, ...]:
    """A count, the same over all values of the attribute, and the one ÷ the other."""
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
    *_with_share(count("live_items", name_en="Live items", name_ja="掲載アイテム数", needs="items", is_additive=False,
                       description="Items that were in the catalogue at any time that day."),
                 "catalog_share", "カタログ構成比"),
    REVENUE,
)
_TARGET_METRICS = (
    count("searches", name_en="Searches", name_ja="検索数", is_additive=False,
          description="Counted first pages, each with its later pages."),
    count("target_searches", name_en="Searches that led to the target", name_ja="ターゲットに誘導した検索数",
          needs="click events", better="higher", is_additive=False,
          description="Searches with a click, action or conversion on an item of the target."),
    ratio("target_rate", name_en="Target rate", name_ja="ターゲット誘導率", needs="click events", better="higher",
          numerator="target_searches", denominator="searches",
          description="Searches that led to the target ÷ searches."),
    count("target_converted_searches", name_en="Searches that converted on the target", better="higher",
          name_ja="ターゲットでコンバージョンした検索数", needs="conversion events", is_additive=False,
          description="Searches with a conversion on an item of the target."),
    ratio("target_cvr", name_en="Target conversion rate", name_ja="ターゲットコンバージョン率", better="higher",
          needs="conversion events", numerator="target_converted_searches", denominator="searches",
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
    return [DailyMart(ATTRIBUTE_DAILY, _attribute_daily), DailyMart(TARGET_DAILY, _target_daily)]


def _value_of(attribute: str) -> str:
    has_column = attribute in ("item_id", "parent_item_id", "category", "price")
    value = f"cast(items.{attribute} as string)" if has_column else f"items.attributes[{literal(attribute)}]"
    return f"coalesce({value}, {literal(NO_VALUE)})"


def _attribute_daily(context: DayContext) -> str | None:
    attributes = context.settings.merchandising.attributes
    if not attributes or not has_rows(context, "select * from ref_items"):
        return None
    name_steady_and_changing(context)
    name_known(context)
    # An item that wasn't in the catalogue at the time has no version, and falls under no value.
    parts = {"select * from changing_impressions": {"impressions": "count(*)"}}
    if has_rows(context, "select * from changing_items"):
        parts[as_served("select * from counted_events")] = OF_EVENTS
    context.engine.cache("changed_outcomes", outcomes_by(["item_id", "version_us"], parts))
    name_day_catalogue(context)
    sums = " union all ".join(_sums_by_value(attribute) for attribute in attributes)
    wholes = ", ".join(
        f"sum({name}) over (partition by metric_date, surface, attribute) as all_{name}"
        for name in (*_SUMS[:3], "live_items")
    )
    rows = f"""
        select sums.metric_date, sums.surface, attribute, value, live_items, {where_known(_SUMS)}
        from ({sums}) as sums
        join known_by_item_id as known on known.metric_date = sums.metric_date and known.surface = sums.surface"""
    with_wholes = f"select * from (select *, {wholes} from ({rows}) as parts) as wholes where all_live_items > 0"
    return with_ratios(_ATTRIBUTE_METRICS, with_wholes)


def _sums_by_value(attribute: str) -> str:
    value, sums = _value_of(attribute), ", ".join(_SUMS)
    return f"""
        select metric_date, surface, {literal(attribute)} as attribute, value, sum(live_items) as live_items,
            {", ".join(f"sum({name}) as {name}" for name in _SUMS)}
        from (
            select seen.metric_date, surface, {value} as value, 0 as live_items, {sums}
            from mart_item_daily as seen
            left join steady_items as items on items.search_date = seen.metric_date and items.item_id = seen.item_id
            where not exists (
                select 1 from changing_items as changing
                where changing.search_date = seen.metric_date and changing.item_id = seen.item_id
            )
            union all
            select metric_date, surface, {value}, 0, {sums}
            from changed_outcomes as seen
            left join ref_items as items on items.item_id = seen.item_id and items.valid_from_us = seen.version_us
            union all
            select metric_date, surface, value, items, 0, 0, 0, 0
            from (
                select metric_date, {value} as value, count(*) as items from day_catalogue as items group by 1, 2
            ) as catalogue
            join (select metric_date, surface from mart_search_daily) as surfaces using (metric_date)
        ) as parts
        group by metric_date, surface, value"""


def _target_daily(context: DayContext) -> str | None:
    targets = context.settings.merchandising.targets
    if not targets:
        return None
    name_day_catalogue(context)
    name_known(context)
    context.engine.cache(
        "reached_items",
        f"""select search_date, surface, events.first_serp_id, kind, events.item_id, parent_item_id, categories
        from counted_events as events
        join ({SERVED}) as serps on serps.serp_id = events.serp_id
        left join ref_items as items on items.item_id = events.item_id and {holds("items", "served_us")}""",
    )
    rows = []
    for name, target in targets.items():
        is_reached = [is_in("item_id", target.items), is_in("parent_item_id", target.items)]
        is_reached += [f"array_contains(categories, lower({literal(category)}))" for category in target.categories]
        is_known = "true"
        if not target.items:
            is_known = "known.metric_date in (select metric_date from day_catalogue)"
        rows.append(f"""
            select known.metric_date, known.surface, {literal(name)} as target, searches,
                case when is_known and coalesce(item_views, actions, conversions) is not null
                    then coalesce(reached, 0) end as target_searches,
                case when is_known and conversions is not null then coalesce(converted, 0) end
                    as target_converted_searches
            from (select *, {is_known} as is_known from known_by_item_id as known) as known
            left join (
                select search_date, surface, count(distinct first_serp_id) as reached,
                    count(distinct first_serp_id) filter (where kind = 'conversion') as converted
                from reached_items where {" or ".join(is_reached)}
                group by search_date, surface
            ) as led on led.search_date = known.metric_date and led.surface = known.surface""")
    return with_ratios(_TARGET_METRICS, " union all ".join(rows))
