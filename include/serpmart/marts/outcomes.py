"""What was shown and what came of it, summed at any grain finer than day and surface."""

from collections.abc import Mapping, Sequence
from functools import partial

from serpmart.base.tables import Metric, Need
from serpmart.marts.mart import DayContext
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


def name_known(context: DayContext) -> None:
    for name in ("counted_events", "unknown_items", "known_by_item_id", "known_by_position"):
        context.ref(name)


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
