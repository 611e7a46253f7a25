"""What was shown and what came of it, summed at any grain finer than day and surface."""

from collections.abc import Sequence
from functools import partial

from serpmart.metrics.search_metric import Ratio
from serpmart.tables import Metric

LISTS = "item_ids or impressions"

count = partial(Metric, type="bigint", family="merchandising", unit="count", is_additive=True)
ratio = partial(Ratio, type="double", family="merchandising", unit="ratio")

# fmt: off
IMPRESSIONS = count("impressions", name_en="Impressions", name_ja="インプレッション数", needs=LISTS,
                    description="Items shown.")
CLICKS = count("clicks", name_en="Clicks", name_ja="クリック数", needs="click events", better="higher",
               description="Clicks, repeats included.")
CONVERSIONS = count("conversions", name_en="Conversions", name_ja="コンバージョン数", needs="conversion events",
                    better="higher", description="Conversions credited to searches, one a line.")
REVENUE = count("revenue", type="double", name_en="Revenue", name_ja="売上", unit="money", needs="conversion events",
                better="higher", description="Revenue credited to searches.")
OUTCOMES = (
    IMPRESSIONS,
    count("viewed_impressions", name_en="Viewed impressions", name_ja="視認インプレッション数", needs="is_viewed",
          description="Items logged as having come into view."),
    count("clicked_impressions", name_en="Clicked impressions", name_ja="クリックされたインプレッション数",
          needs="click events", better="higher", description="Shown items that were clicked, each once."),
    ratio("impression_ctr", name_en="Impression CTR", name_ja="インプレッションクリック率", needs="click events",
          numerator="clicked_impressions", denominator="impressions", better="higher",
          description="Clicked impressions ÷ impressions."),
    CLICKS,
    count("actions", name_en="Actions", name_ja="アクション数", needs="action events", better="higher",
          description="Actions credited to searches."),
    CONVERSIONS,
    REVENUE,
)
# fmt: on

# A conversion counts for the item that was shown, which may be the parent of the one bought.
COUNTED_EVENTS = """
    select search_date, surface, serp_id, first_serp_id, position, item_id, kind, cast(null as double) as revenue
    from fct_interaction where is_counted
    union all
    select search_date, surface, serp_id, first_serp_id, position, shown_item_id, 'conversion', revenue
    from fct_conversion where is_counted"""
COUNTED_IMPRESSIONS = "select * from fct_impression where is_counted"

# Each sum over impressions, over events, and the column of mart_search_daily that is NULL where it is unknown.
_SUMS = {
    "impressions": ("count(*)", "0", "impressions"),
    "position_sum": ("sum(position)", "0", "impressions"),
    "viewed_impressions": ("count(case when is_viewed then 1 end)", "0", "viewed_impressions"),
    "clicked_impressions": ("count(case when is_clicked then 1 end)", "0", "clicked_impressions"),
    "clicks": ("0", "cast(kind = 'click' as int)", "item_views"),
    "actions": ("0", "cast(kind = 'action' as int)", "actions"),
    "conversions": ("0", "cast(kind = 'conversion' as int)", "conversions"),
    "revenue": ("0", "coalesce(revenue, 0)", "revenue"),
}


def outcomes_by(key: Sequence[str], shown: str = COUNTED_IMPRESSIONS, events: str = COUNTED_EVENTS) -> str:
    """The sums by day, surface and columns of both queries. Rows where the first of them is NULL are left out."""
    keys = ", ".join(["search_date", "surface", *key])
    return f"""
        select search_date as metric_date, sums.surface, {", ".join(key)}, {where_known(list(_SUMS))}
        from (
            select {keys}, {", ".join(f"sum({name}) as {name}" for name in _SUMS)}
            from (
                select {keys}, {", ".join(f"{of_shown} as {name}" for name, (of_shown, _, _) in _SUMS.items())}
                from ({shown}) as shown group by {keys}
                union all
                select {keys}, {", ".join(of_event for _, of_event, _ in _SUMS.values())} from ({events}) as events
            ) as both_kinds
            where {key[0]} is not null group by {keys}
        ) as sums
        join mart_search_daily as known on known.metric_date = sums.search_date and known.surface = sums.surface"""


def where_known(names: Sequence[str]) -> str:
    """Columns of `sums` that are NULL where `known`, the day and surface's row of mart_search_daily, lacks them."""
    return ", ".join(
        f"case when known.{_SUMS[name][2]} is not null then coalesce(sums.{name}, 0) end as {name}" for name in names
    )
