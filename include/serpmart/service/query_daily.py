"""`mart_query_daily` and `mart_reformulation_daily`: each query's results, and what users typed after it."""

from functools import partial

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Metric, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, sql_mart
from serpmart.metrics.registry import ratio, search_metrics
from serpmart.metrics.search_metric import Ratio, SearchMetric

_QUERY = Column("query", "string", "The query as it is compared. Empty for a search without one.")

_shown = partial(Metric, family="merchandising", needs=Need.ITEMS)
_count = partial(Metric, type="bigint", family="service", unit="count", is_additive=True)
# fmt: off
_SHOWN = (
    _shown("priced_impressions", "bigint", "Impressions of items with a price.", unit="count", is_additive=True,
           name_en="Priced impressions", name_ja="価格があるインプレッション数"),
    _shown("shown_price", "double", "The sum of their prices at serving time.", unit="money", is_additive=True,
           name_en="Price shown", name_ja="表示価格の合計"),
    Ratio("mean_price", "double", "Price shown ÷ priced impressions.", unit="money", numerator="shown_price",
          denominator="priced_impressions", name_en="Mean price shown", name_ja="平均表示価格",
          family="merchandising", needs=Need.ITEMS),
    Column("top_category", "string", "The category shown most; of equals, the first by name."),
    Column("top_category_impressions", "bigint", "Its impressions."),
)

_PAIR_METRICS = (
    _count("reformulations", name_en="Reformulations", name_ja="再検索数",
           description="Searches for the query whose next search in the session was for the next query."),
    _count("zero_hit_reformulations", name_en="Reformulations after zero hits", name_ja="ゼロ件ヒット後の再検索数",
           needs=Need.HITS_OR_LISTS, description="Reformulations whose first search found nothing."),
    _count("successful_reformulations", name_en="Successful reformulations", name_ja="成功した再検索数",
           better="higher", needs=Need.CLICKS, description="Reformulations whose next search has a click."),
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
    return [sql_mart(table), sql_mart(REFORMULATION_DAILY)]


def _query_metrics(settings: Settings) -> list[SearchMetric]:
    """The metrics that can be summed over queries, their ratios, and search_users."""
    metrics = search_metrics(settings)
    kept = {metric.name for metric in metrics if metric.is_additive} | {"search_users"}
    return [m for m in metrics if m.name in kept or (isinstance(m, Ratio) and {m.numerator, m.denominator} <= kept)]
