"""`mart_search_period`: weeks and months, in which a user counts once."""

from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from serpmart.base.tables import SURFACE, Column, Metric, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, Restated, SpanContext, SpanningMart
from serpmart.metrics.registry import USER_METRICS, search_metrics
from serpmart.metrics.search_metric import Distinct
from serpmart.service.revenue import REVENUE_METRICS

# These can't be summed from days.
_COUNTED = [*(metric.name for metric in USER_METRICS), "orders"]


def marts(settings: Settings) -> list[Mart]:
    table = Table(
        "mart_search_period",
        "Service quality by week or month and surface, with true distinct users. A week starts on Monday.",
        (
            Column("period", "string", "week or month."),
            Column("metric_date", "date", "The period's first day."),
            Column("period_end", "date", "Its last day."),
            SURFACE,
            Column("days", "int", "Its published days on which the surface had searches."),
            *_metrics(settings),
        ),
        key=("period", "metric_date", "surface"),
    )
    return [SpanningMart(table, _search_period, reads=(table.name, "period_counts"))]


def _metrics(settings: Settings) -> list[Metric]:
    metrics = [*search_metrics(settings), *REVENUE_METRICS]
    return [metric for metric in metrics if not isinstance(metric, Distinct) or metric in USER_METRICS]


class _Period(NamedTuple):
    name: str
    start: date
    end: date


def _periods(day: date) -> tuple[_Period, _Period]:
    monday, month_end = day - timedelta(days=day.weekday()), day.replace(day=monthrange(day.year, day.month)[1])
    return _Period("week", monday, monday + timedelta(days=6)), _Period("month", day.replace(day=1), month_end)


def _search_period(context: SpanContext) -> Restated:
    """Every period is summed again, since a refund can change an old day."""
    changed = sorted({period for day in context.days for period in _periods(day)})
    recounts: dict[_Period, str] = {}
    for period in changed:
        days = [day for day in context.published.days if period.start <= day <= period.end]
        # If retention has dropped some of a period's users, its count is unknown.
        if days and days[0] >= (context.published.first_day_with_facts or date.min):
            name = f"period_counts_{days[0]:%Y%m%d}_{days[-1]:%Y%m%d}"
            if name not in recounts.values():
                context.engine.cache(name, context.sql("period_counts", first=days[0], last=days[-1]))
            recounts[period] = name
    metrics = [metric for metric in _metrics(context.settings) if metric.name not in _COUNTED]
    sums, rates = [m for m in metrics if not m.numerator], [m for m in metrics if m.numerator]
    query = context.sql(
        "mart_search_period", sums=sums, rates=rates, counted=_COUNTED, changed=changed, recounts=recounts
    )
    return Restated(None, query)
