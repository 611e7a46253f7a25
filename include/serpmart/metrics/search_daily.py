"""`mart_search_daily` and `mart_action_daily`: how search served its users, by day and surface."""

from functools import partial

from serpmart.config import Settings
from serpmart.metrics.mart import DailyMart, DayContext, Mart, SpanningMart
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.revenue import REFUND_DAYS, REVENUE_METRICS, restate_refunds, with_revenue
from serpmart.metrics.search_metric import aggregate_query
from serpmart.tables import METRIC_DATE, SURFACE, Table

DAY_AND_SURFACE = {"metric_date": "search_date", "surface": "surface"}


def marts(settings: Settings) -> list[Mart]:
    table = Table(
        "mart_search_daily",
        "Service quality by day and surface.",
        (METRIC_DATE, SURFACE, *search_metrics(settings), *REVENUE_METRICS),
        key=("metric_date", "surface"),
    )
    return [DailyMart(table, _search_daily), REFUND_DAYS, SpanningMart(table, partial(restate_refunds, table))]


def _search_daily(context: DayContext) -> str:
    return with_revenue(aggregate_query(search_metrics(context.settings), "fct_search", DAY_AND_SURFACE))
