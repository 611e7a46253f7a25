"""`state_user_day`: who did what on each day. Days, periods and retention count their users from it."""

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, Mart
from serpmart.metrics.distincts import marks, user_metrics
from serpmart.metrics.registry import BUILT_IN

USER_METRICS = user_metrics(BUILT_IN)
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
    users = marks(USER_METRICS, "fct_search", ["search_date", "surface"])
    rows = f"select search_date as metric_date, subject as user_id, * from ({users}) as users"
    return [DailyMart(USER_DAY, lambda context: rows)]
