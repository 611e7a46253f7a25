"""Days whose logs stop earlier than usual: the last file may be late, or files may be split in another time zone."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from statistics import median

from serpmart.base.days import day_range
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.marts.mart import SpanContext

_DAY = timedelta(days=1)
_WEEK = 7 * _DAY
_GRACE_HOURS = 2
# If fewer clicks than this usually come in the missing hours, their absence can be chance.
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


def days_cut_short(context: SpanContext, days: Sequence[date]) -> tuple[set[date], set[date]]:
    """Those of the days whose requests stop early, and those whose clicks do."""
    logs: dict[str, dict[date, dict[int, int]]] = {"requests": defaultdict(dict), "clicks": defaultdict(dict)}
    if days:
        rows = context.engine.frame(context.sql("alert_hours", first=days[0] - _WEEK, last=days[-1]))
        for log, day, hour, logged in rows.itertuples(index=False):
            logs[log][day][hour] = logged
    return _cut_short(logs["requests"], days, 0), _cut_short(logs["clicks"], days, _LEAST_MISSING_CLICKS)


def _cut_short(by_hour: dict[date, dict[int, int]], days: Sequence[date], least_missing: int) -> set[date]:
    cut_short = set()
    for day in days:
        usual = [by_hour[before] for before in day_range(day - _WEEK, day - _DAY) if before in by_hour]
        last = max(by_hour.get(day, ()), default=-24)
        if usual and last < median(map(max, usual)) - _GRACE_HOURS:
            missing = median(sum(logged for hour, logged in hours.items() if hour > last) for hours in usual)
            if missing >= least_missing:
                cut_short.add(day)
    return cut_short
