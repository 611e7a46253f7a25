"""`mart_search_daily`: how well search served its users, by day and surface."""

from functools import partial

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, SpanningMart, sql_mart
from serpmart.metrics.registry import USER_METRICS, search_metrics
from serpmart.service.revenue import REFUND_DAY, REVENUE_METRICS, restate_refunds

# Days, periods and retention count their users from this table.
USER_DAY = Table(
    "state_user_day",
    "A row for each user of each surface and day, and one with no user for the searches that have none.",
    (
        METRIC_DATE,
        SURFACE,
        Column("user_id", "string", "The search's user, else the user of its events."),
        *(Column(metric.name, "boolean", f"Whether {metric.name} counts the user.") for metric in USER_METRICS),
    ),
    is_partitioned=True,
)


def marts(settings: Settings) -> list[Mart]:
    table = Table(
        "mart_search_daily",
        "Service quality by day and surface.",
        (METRIC_DATE, SURFACE, *search_metrics(settings), *REVENUE_METRICS),
        key=("metric_date", "surface"),
    )
    return [
        sql_mart(table),
        sql_mart(USER_DAY),
        sql_mart(REFUND_DAY),
        SpanningMart(table, partial(restate_refunds, table), reads=("refund_signs", "days_with_refunds")),
    ]
