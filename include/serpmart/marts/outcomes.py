"""What was shown and what came of it, summed at any grain finer than day and surface."""

from collections.abc import Mapping, Sequence
from functools import partial

from serpmart.base.tables import Metric, Need
from serpmart.marts.as_of import has_rows
from serpmart.marts.known import UNKNOWN_ITEMS
from serpmart.marts.mart import DayContext, once
from serpmart.metrics.search_metric import Ratio

LISTS = Need.LISTS

count = partial(Metric, type="bigint", family="merchandising", unit="count", is_additive=True)
ratio = partial(Ratio, type="double", family="merchandising", unit="ratio")

# fmt: off
IMPRESSIONS = count("impressions", name_en="Impressions", name_ja="インプレッション数", needs=Need.LISTS,
                    description="Items shown.")
CLICKS = count("clicks", name_en="Clicks", name_ja="クリック数", needs=Need.CLICKS, better="higher",
               description="Clicks, repeats included.")
CONVERSIONS = count("conversions", name_en="Conversions", name_ja="コンバージョン数", needs=Need.CONVERSIONS,
                    better="higher", description="Conversions credited to searches, one a line.")
REVENUE = count("revenue", type="double", name_en="Revenue", name_ja="売上", unit="money", needs=Need.REVENUE,
                better="higher", description="Revenue credited to searches.")
OUTCOMES = (
    IMPRESSIONS,
    count("viewed_impressions", name_en="Viewed impressions", name_ja="視認インプレッション数", needs=Need.VIEWS,
          description="Items logged as having come into view."),
    count("clicked_impressions", name_en="Clicked impressions", name_ja="クリックされたインプレッション数",
          needs=Need.CLICKS, better="higher", description="Shown items that were clicked, each once."),
    ratio("impression_ctr", name_en="Impression CTR", name_ja="インプレッションクリック率", needs=Need.CLICKS,
          numerator="clicked_impressions", denominator="impressions", better="higher",
          description="Clicked impressions ÷ impressions."),
    CLICKS,
    count("actions", name_en="Actions", name_ja="アクション数", needs=Need.ACTIONS, better="higher",
          description="Actions credited to searches."),
    CONVERSIONS,
    REVENUE,
)
# fmt: on

# The column of `known_by_item_id` and `known_by_position` that is NULL where each sum is unknown.
_KNOWN_BY = {
    "impressions": "impressions",
    "position_sum": "impressions",
    "viewed_impressions": "viewed_impressions",
    "clicked_impressions": "clicked_impressions",
    "clicks": "item_views",
    "actions": "actions",
    "conversions": "conversions",
    "revenue": "revenue",
}
OF_EVENTS = {
    "clicks": "count(case when kind = 'click' then 1 end)",
    "actions": "count(case when kind = 'action' then 1 end)",
    "conversions": "count(case when kind = 'conversion' then 1 end)",
    "revenue": "sum(revenue)",
}
_EVENT = "search_date, surface, serp_id, first_serp_id, position, occurred_at, event_id, event_key"


@once
def name_counted_events(context: DayContext) -> None:
    """Name `counted_events`: clicks, actions and conversions, each under the item that its page showed."""
    rows = f"""
        select {_EVENT}, item_id, kind, is_shown, cast(null as double) as revenue from fct_interaction where is_counted
        union all
        select {_EVENT}, shown_item_id, 'conversion', shown_item_id is null, revenue
        from fct_conversion where is_counted"""
    # An event may name only a position, or a variant of the item that was shown.
    doubtful = f"""
        select distinct serp_id, position from ({rows}) as events
        where is_shown and position is not null
            and (item_id is null or item_id in (select item_id from ref_items where parent_item_id is not null))"""
    context.engine.cache("doubtful_places", doubtful)
    if has_rows(context, "select * from doubtful_places"):
        places = "select serp_id, position, item_id from fct_impression join doubtful_places using (serp_id, position)"
        context.engine.cache("placed_items", places)
        rows = f"""
            select {_EVENT}, coalesce(case when is_shown then placed.item_id end, events.item_id) as item_id,
                kind, is_shown, revenue
            from ({rows}) as events left join placed_items as placed using (serp_id, position)"""
    context.engine.view("counted_events", rows)


@once
def name_known(context: DayContext) -> None:
    """Name `known_by_item_id` and `known_by_position`: mart_search_daily, with NULL for what can't be split so.

    `unknown_items` has the days and surfaces whose lists hold something other than item ids.
    """
    name_counted_events(context)
    context.engine.cache("unknown_items", UNKNOWN_ITEMS)
    kinds = {"item_views": "click", "actions": "action", "conversions": "conversion", "revenue": "conversion"}
    for key in ("item_id", "position"):
        # A kind of event that never has the key would count as 0 for every value of it.
        has_key = ", ".join(f"bool_or({key} is not null) filter (where kind = '{kind}') as has_{name}"
                            for name, kind in kinds.items())  # fmt: skip
        has_items = "unknown_items.surface is null"
        has_lists = has_items if key == "item_id" else "true"
        known = [f"case when {has_items} and coalesce(has_{name}, true) then {name} end as {name}" for name in kinds]
        known += [f"case when {has_lists} then {name} end as {name}" for name in ("impressions", "viewed_impressions")]
        context.engine.cache(
            f"known_by_{key}",
            f"""select days.metric_date, days.surface, searches, {has_lists} as has_keys, {", ".join(known)},
                case when coalesce(has_item_views, true) then clicked_impressions end as clicked_impressions
            from mart_search_daily as days
            left join unknown_items
                on unknown_items.search_date = days.metric_date and unknown_items.surface = days.surface
            left join (select search_date, surface, {has_key} from counted_events group by search_date, surface) as keys
                on keys.search_date = days.metric_date and keys.surface = days.surface""",
        )


def outcomes_by(key: Sequence[str], parts: Mapping[str, Mapping[str, str]]) -> str:
    """The sums by day, surface and key. `parts` has, for each query, the aggregates of the sums that it adds to.

    The key starts with item_id or position, and rows where that is unknown are left out. It needs `name_known`.
    """
    keys = ", ".join(["search_date", "surface", *key])
    summed = " union all ".join(
        f"""select {keys}, {", ".join(f"{aggregates.get(name, '0')} as {name}" for name in _KNOWN_BY)}
        from ({rows}) as part group by {keys}"""
        for rows, aggregates in parts.items()
    )
    return f"""
        select search_date as metric_date, sums.surface, {", ".join(key)}, {where_known(list(_KNOWN_BY))}
        from (
            select {keys}, {", ".join(f"sum({name}) as {name}" for name in _KNOWN_BY)}
            from ({summed}) as parts where {key[0]} is not null group by {keys}
        ) as sums
        join known_by_{key[0]} as known on known.metric_date = sums.search_date and known.surface = sums.surface
        where known.has_keys"""


def where_known(names: Sequence[str]) -> str:
    """Columns of `sums` that are NULL where `known`, the day and surface's row from `name_known`, lacks them."""
    return ", ".join(
        f"case when known.{_KNOWN_BY[name]} is not null then coalesce(sums.{name}, 0) end as {name}" for name in names
    )
