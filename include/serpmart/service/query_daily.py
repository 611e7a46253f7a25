"""`mart_query_daily` and `mart_reformulation_daily`: how each query fared, and what users typed after it."""

from functools import partial

from serpmart.base.tables import METRIC_DATE, NO_VALUE, SURFACE, Column, Metric, Need, Table
from serpmart.config import Settings
from serpmart.engines.sql import identifier
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.marts.query_totals import QUERY_KEYS, name_query_totals
from serpmart.metrics.registry import count, ratio, search_metrics
from serpmart.metrics.search_metric import Ratio, SearchMetric, aggregate_query, with_ratios
from serpmart.service.shown_by_query import shown_by_query

_QUERY = Column("query", "string", "The query as it is compared. Empty for a search without one.")

_shown = partial(Metric, family="merchandising", needs=Need.ITEMS)
# fmt: off
_SHOWN = (
    _shown("priced_impressions", "bigint", "Impressions of items with a price.", unit="count", is_additive=True,
           name_en="Priced impressions", name_ja="価格があるインプレッション数"),
    _shown("shown_price", "double", "The sum of their prices at serving time.", unit="money", is_additive=True,
           name_en="Price shown", name_ja="表示価格の合計"),
    _shown("mean_price", "double", "Price shown ÷ priced impressions.", unit="money", numerator="shown_price",
           denominator="priced_impressions", name_en="Mean price shown", name_ja="平均表示価格"),
    Column("top_category", "string", "The category shown most; of equals, the first by name."),
    Column("top_category_impressions", "bigint", "Its impressions."),
)

_PAIR_METRICS = (
    count("reformulations", name_en="Reformulations", name_ja="再検索数", per_search="1",
          description="Searches for the query whose next search in the session was for the next query."),
    count("zero_hit_reformulations", name_en="Reformulations after zero hits", name_ja="ゼロ件ヒット後の再検索数",
          per_search="cast(is_zero_hit as int)", needs=Need.HITS_OR_LISTS,
          description="Reformulations whose first search found nothing."),
    count("successful_reformulations", name_en="Successful reformulations", name_ja="成功した再検索数", better="higher",
          per_search="cast(is_next_clicked as int)", needs=Need.CLICKS,
          description="Reformulations whose next search has a click."),
    ratio("reformulation_success_rate", name_en="Reformulation success rate", name_ja="再検索成功率", better="higher",
          numerator="successful_reformulations", denominator="reformulations", needs=Need.CLICKS,
          description="Successful reformulations ÷ reformulations."),
)
# fmt: on

REFORMULATION_DAILY = Table(
    "mart_reformulation_daily",
    "What users typed next and whether that worked, by day, surface and pair of queries.",
    (METRIC_DATE, SURFACE, _QUERY, Column("next_query", "string", "The session's next query."), *_PAIR_METRICS),
    key=("metric_date", "surface", "query", "next_query"),
    is_partitioned=True,
)


def marts(settings: Settings) -> list[Mart]:
    band = Column("query_band", "string", "head, torso or tail, by the third of the day's searches that it starts in.")
    table = Table(
        "mart_query_daily",
        "Volume, outcomes and what was shown, by day, surface and query.",
        (METRIC_DATE, SURFACE, _QUERY, band, *_query_metrics(settings), *_SHOWN),
        key=("metric_date", "surface", "query"),
        is_partitioned=True,
    )
    return [DailyMart(table, _query_daily), DailyMart(REFORMULATION_DAILY, _reformulation_daily)]


def _query_metrics(settings: Settings) -> list[SearchMetric]:
    """Whatever adds up over queries, the ratios of those, and the query's users."""
    metrics = search_metrics(settings)
    kept = {metric.name for metric in metrics if metric.is_additive} | {"search_users"}
    return [m for m in metrics if m.name in kept or (isinstance(m, Ratio) and {m.numerator, m.denominator} <= kept)]


# Queries that are equally frequent share a band, so that no tie needs breaking.
_BANDS = """
    select metric_date, surface, searches,
        case when searches = 1 then 'tail' when ahead * 3 < total then 'head' when ahead * 3 < total * 2 then 'torso'
            else 'tail' end as query_band
    from (
        select *,
            sum(volume) over (partition by metric_date, surface order by searches desc) - volume as ahead,
            sum(volume) over (partition by metric_date, surface) as total
        from (
            select metric_date, surface, searches, sum(searches) as volume
            from query_totals where query <> '' group by metric_date, surface, searches
        ) as frequencies
    ) as ranked"""


def _query_daily(context: DayContext) -> str:
    name_query_totals(context)
    return f"""
        select totals.*, case when totals.query = '' then '{NO_VALUE}' else bands.query_band end as query_band,
            {", ".join(f"shown.{identifier(column.name)}" for column in _SHOWN)}
        from ({with_ratios(_query_metrics(context.settings), "select * from query_totals")}) as totals
        left join ({_BANDS}) as bands
            on bands.metric_date = totals.metric_date and bands.surface = totals.surface
            and bands.searches = totals.searches
        left join ({shown_by_query(context)}) as shown
            on shown.metric_date = totals.metric_date and shown.surface = totals.surface
            and shown.query = totals.query"""


def _reformulation_daily(context: DayContext) -> str:
    reformulated = "(select * from fct_search where next_query is not null) as reformulated"
    return aggregate_query(_PAIR_METRICS, reformulated, QUERY_KEYS | {"next_query": "next_query"})
