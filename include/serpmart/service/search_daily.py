"""`mart_search_daily`: how search served its users, by day and surface."""

from functools import partial

from serpmart.base.tables import METRIC_DATE, SURFACE, Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, DayContext, Mart, SpanningMart
from serpmart.marts.query_totals import adding_up_over_queries, name_query_totals, sums_of
from serpmart.metrics.distincts import counted
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.search_metric import with_ratios
from serpmart.service.revenue import REFUND_DAYS, REVENUE_METRICS, restate_refunds, with_revenue
from serpmart.service.user_days import USER_METRICS


def marts(settings: Settings) -> list[Mart]:
    table = Table(
        "mart_search_daily",
        "Service quality by day and surface.",
        (METRIC_DATE, SURFACE, *search_metrics(settings), *REVENUE_METRICS),
        key=("metric_date", "surface"),
    )
    return [DailyMart(table, _search_daily), REFUND_DAYS, SpanningMart(table, partial(restate_refunds, table))]


def _search_daily(context: DayContext) -> str:
    name_query_totals(context)
    metrics = search_metrics(context.settings)
    users = counted(USER_METRICS, "select user_id as subject, * from state_user_day", ["metric_date", "surface"])
    totals = f"""
        select * from (
            select metric_date, surface, {sums_of(adding_up_over_queries(metrics))}
            from query_totals group by metric_date, surface
        ) as sums
        join ({users}) as users using (metric_date, surface)"""
    return with_revenue(with_ratios(metrics, totals))
