"""`mart_search_period`: weeks and months, in which a user counts once."""

from calendar import monthrange
from collections.abc import Sequence
from datetime import date, timedelta

from serpmart.base.tables import SURFACE, Column, Metric, Table
from serpmart.config import Settings
from serpmart.engines.sql import divide, identifier, is_in, literal
from serpmart.marts.mart import Mart, Restated, SpanContext, SpanningMart
from serpmart.metrics.distincts import counted, merged
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.search_metric import Distinct, Ratio
from serpmart.service.revenue import REVENUE_METRICS, order_key
from serpmart.service.user_days import USER_DAY, USER_METRICS

_NAME = "mart_search_period"
_KEYS = ["period_start", "surface"]
# What can't be summed from days.
_RECOUNTED = [*(metric.name for metric in USER_METRICS), "orders"]


def marts(settings: Settings) -> list[Mart]:
    table = Table(
        _NAME,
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
    return [SpanningMart(table, _search_period)]


def _metrics(settings: Settings) -> list[Metric]:
    metrics = [*search_metrics(settings), *REVENUE_METRICS]
    return [metric for metric in metrics if not isinstance(metric, Distinct) or metric in USER_METRICS]


def _bounds(period: str, day: date) -> tuple[date, date]:
    if period == "week":
        monday = day - timedelta(days=day.weekday())
        return monday, monday + timedelta(days=6)
    return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])


def _search_period(context: SpanContext) -> Restated:
    """Every period is summed again, since refunds reach far back. Users are recounted only where a day changed."""
    context.published.attach("mart_search_daily", name="period_days")
    context.published.attach(_NAME, name="stored_periods")
    recounts: dict[tuple[date, date], str] = {}
    return Restated(None, " union all ".join(_periods(context, period, recounts) for period in ("week", "month")))


def _periods(context: SpanContext, period: str, recounts: dict[tuple[date, date], str]) -> str:
    changed = sorted({_bounds(period, day) for day in context.days})
    is_changed = is_in("metric_date", [start for start, _ in changed])
    counts = [
        f"""select metric_date as period_start, surface, {", ".join(_RECOUNTED)}
        from stored_periods where period = '{period}' and not {is_changed}"""
    ]
    for start, end in changed:
        days = [day for day in context.published.days if start <= day <= end]
        # Where some of a period's users were dropped, its count is unknown.
        if days and days[0] >= (context.published.first_day_with_facts or date.min):
            span = days[0], days[-1]
            recounts[span] = recounts.get(span) or _recount(context, *span)
            counts.append(f"select {literal(start)}, * from {recounts[span]}")
    period_end = "period_start + 6" if period == "week" else "last_day(period_start)"
    return f"""
        select '{period}' as period, period_start as metric_date, {period_end} as period_end, *
        from ({_sums(period, _metrics(context.settings))}) as sums
        left join ({" union all ".join(counts)}) as counts using ({", ".join(_KEYS)})"""


def _sums(period: str, metrics: Sequence[Metric]) -> str:
    columns = []
    for metric in metrics:
        name = identifier(metric.name)
        if isinstance(metric, Ratio):
            # A day before clicks were logged is not a day without clicks.
            above, below = identifier(metric.numerator), identifier(metric.denominator)
            columns.append(f"{divide(f'sum({above})', f'sum({below}) filter (where {above} is not null)')} as {name}")
        elif metric.name not in _RECOUNTED:
            columns.append(f"sum({name}) as {name}")
    start = f"cast(date_trunc('{period}', metric_date) as date)"
    return f"""
        select {start} as period_start, surface, count(*) as days, {", ".join(columns)}
        from period_days group by {start}, surface"""


def _recount(context: SpanContext, first: date, last: date) -> str:
    """Name the distinct users and orders of these days, by surface."""
    name = f"period_counts_{first:%Y%m%d}_{last:%Y%m%d}"
    days = f"select * from period_days where metric_date between {literal(first)} and {literal(last)}"
    if first == last:
        context.engine.view(name, f"select surface, {', '.join(_RECOUNTED)} from ({days}) as days")
        return name
    context.published.attach(USER_DAY.name, first, last, "period_users")
    context.published.attach("fct_conversion", first, last, "period_lines")
    users = merged(USER_METRICS, "select user_id as subject, * from period_users", ["surface"])
    context.engine.cache(
        name,
        f"""
        select users.*, case when surface in (select surface from ({days}) as days where orders is not null)
            then coalesce(ordered, 0) end as orders
        from ({counted(USER_METRICS, users, ["surface"])}) as users
        left join (
            select surface, count(*) as ordered
            from (
                select distinct surface, user_id, {order_key(context.settings)} from period_lines where is_counted
            ) as orders
            group by surface
        ) as lines using (surface)""",
    )
    return name
