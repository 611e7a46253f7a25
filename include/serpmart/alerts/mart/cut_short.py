"""Days whose logs stop earlier than usual, as when files are cut in another zone or the last one is late."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from statistics import median

from serpmart.base.days import HOUR, day_range
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.marts.as_of import day_bounds
from serpmart.marts.mart import DayContext, SpanContext

_DAY = timedelta(days=1)
_WEEK = 7 * _DAY
_GRACE_HOURS = 2
# Where clicks are rarer than this, a few hours without one are chance.
_LEAST_MISSING_CLICKS = 10

CLICK_HOURS = Table(
    "state_click_hours",
    "When each day's clicks happened.",
    (
        METRIC_DATE,
        Column("hour", "int", "Whole hours since the day began."),
        Column("clicks", "bigint", "Credited or not."),
    ),
    key=("metric_date", "hour"),
)


def click_hours(context: DayContext) -> str:
    return f"""
        select metric_date, "hour", count(*) as clicks
        from (
            select metric_date, floor((unix_micros(occurred_at) - start_us) / {HOUR}) as "hour"
            from fct_interaction join ({day_bounds(context)}) as days using (metric_date)
            where kind = 'click' and event_date = metric_date
        ) as timed
        group by metric_date, "hour"
    """


def requests_cut_short(context: SpanContext, days: Sequence[date]) -> set[date]:
    return _cut_short(context, days, "mart_system_hourly", "requests", 0)


def events_cut_short(context: SpanContext, days: Sequence[date]) -> set[date]:
    return _cut_short(context, days, CLICK_HOURS.name, "clicks", _LEAST_MISSING_CLICKS)


def _cut_short(context: SpanContext, days: Sequence[date], table: str, column: str, least_missing: int) -> set[date]:
    if not days:
        return set()
    context.published.attach(table, days[0] - _WEEK, days[-1], f"alert_{column}")
    rows = context.engine.frame(
        f'select metric_date, "hour", sum({column}) as logged from alert_{column} group by metric_date, "hour"'
    )
    by_hour: dict[date, dict[int, int]] = defaultdict(dict)
    for day, hour, logged in rows.itertuples(index=False):
        by_hour[day][hour] = logged
    cut_short = set()
    for day in days:
        usual = [by_hour[before] for before in day_range(day - _WEEK, day - _DAY) if before in by_hour]
        last = max(by_hour.get(day, ()), default=-24)
        if usual and last < median(map(max, usual)) - _GRACE_HOURS:
            missing = median(sum(logged for hour, logged in hours.items() if hour > last) for hours in usual)
            if missing >= least_missing:
                cut_short.add(day)
    return cut_short
