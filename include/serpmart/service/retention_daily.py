"""`mart_retention_daily`: users who come back, and users who come every day."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Any

from serpmart.base.days import day_range
from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Metric, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, Restated, SpanContext, SpanningMart
from serpmart.metrics.search_metric import Ratio

_users = partial(Metric, type="bigint", family="service", unit="count")
# fmt: off
RETENTION_DAILY = Table(
    "mart_retention_daily",
    "Returning users by day, surface and n_days. NULL where a day that is needed is unpublished or has no user ids.",
    (
        METRIC_DATE,
        SURFACE,
        Column("n_days", "int", "How many days back."),
        _users("cohort_users", name_en="Cohort users", name_ja="コホートユーザー数",
               description="Users who searched n days before."),
        _users("retained_users", name_en="Retained users", name_ja="再訪ユーザー数", better="higher",
               description="Cohort users who searched on the day."),
        Ratio("retention_rate", "double", "Retained users ÷ cohort users.", family="service", unit="ratio",
              name_en="Retention rate", name_ja="再訪率", better="higher", needs=Need.USER,
              numerator="retained_users", denominator="cohort_users"),
        _users("continuing_users", name_en="Continuing users", name_ja="継続ユーザー数", better="higher",
               description="Users who searched on each of the n days that end on the day."),
    ),
    key=("metric_date", "surface", "n_days"),
)
# fmt: on

_Row = dict[Any, Any]
_DAYS_IN_A_WORD = 62


def marts(settings: Settings) -> list[Mart]:
    return [SpanningMart(RETENTION_DAILY, _retention_daily, reads=("mart_search_daily", "retention_counts"))]


def _needed_days(day: date, n: int) -> dict[str, list[date]]:
    """The days of each figure. It counts the users who searched on all of them."""
    before = day - timedelta(days=n)
    return {"retained_users": [before, day], "continuing_users": day_range(before, day)[1:]}


@dataclass(frozen=True)
class _History:
    published: set[date]
    changed: set[date]
    first_with_users: date
    users: dict[date, dict[str, int | None]]  # by day and surface; None where searches have no user
    counts: dict[tuple[date, str, int, str], int]  # by day, surface, n and figure
    stored: dict[tuple[date, str, int], _Row]

    def row(self, day: date, surface: str, n: int) -> tuple[Any, ...]:
        retained, continuing = (self._figure(day, surface, n, *figure) for figure in _needed_days(day, n).items())
        cohort = None if retained is None else self.users.get(day - timedelta(days=n), {}).get(surface, 0)
        rate = retained / cohort if retained is not None and cohort else None
        return day, surface, n, cohort, retained, rate, continuing

    def _figure(self, day: date, surface: str, n: int, name: str, needed: list[date]) -> int | None:
        if not self.published.issuperset(needed) or any(self.users.get(d, {}).get(surface, 0) is None for d in needed):
            return None
        if needed == [day]:
            return self.users.get(day, {}).get(surface, 0)
        if needed[0] >= self.first_with_users:
            return self.counts.get((day, surface, n, name), 0)
        # Retention has dropped the users. The stored figure is still right if none of its days changed.
        return self.stored.get((day, surface, n), {}).get(name) if self.changed.isdisjoint(needed) else None


def _retention_daily(context: SpanContext) -> Restated:
    import pandas as pd

    engine, published, ns = context.engine, context.published, context.settings.breakdowns.retention_days
    reach = timedelta(days=max(ns))
    reached = {later for day in context.days for later in day_range(day, day + reach)}
    days = [day for day in published.days if day in reached]
    restated = sorted({*days, *context.days})
    first, last = restated[0], restated[-1]
    published.attach("mart_search_daily", first - reach, last, "retention_totals")
    published.attach(RETENTION_DAILY.name, first, last, "stored_retention")
    users: dict[date, dict[str, int | None]] = {}
    for day, surface, count in engine.frame("select metric_date, surface, search_users from retention_totals").values:
        users.setdefault(day, {})[surface] = None if pd.isna(count) else count
    stored = engine.frame("select * from stored_retention").astype(object)
    history = _History(
        set(published.days),
        set(context.days),
        published.first_day_with_facts or date.min,
        users,
        _counts(context, days, ns),
        {tuple(row.values())[:3]: row for row in stored.where(stored.notna(), None).to_dict("records")},
    )
    rows = [
        history.row(day, surface, n)
        for day in days
        for n in ns
        for surface in users.get(day, {}) | users.get(day - timedelta(days=n), {})
    ]
    return Restated(restated, pd.DataFrame(rows, columns=RETENTION_DAILY.column_names))


def _counts(context: SpanContext, days: list[date], ns: list[int]) -> dict[tuple[date, str, int, str], int]:
    """The users by day, surface, n and figure, for the figures that need several days, all of them published."""
    published = set(context.published.days)
    figures = {
        (day, n, name): needed
        for day in days
        for n in ns
        for name, needed in _needed_days(day, n).items()
        if len(needed) > 1 and published.issuperset(needed)
    }
    if not figures:
        return {}
    read = sorted({day for needed in figures.values() for day in needed})
    places = {day: divmod(number, _DAYS_IN_A_WORD) for number, day in enumerate(read)}
    words = range(places[read[-1]][0] + 1)

    def bits(marked: list[date]) -> list[int]:
        return [sum(1 << places[day][1] for day in marked if places[day][0] == word) for word in words]

    query = context.sql(
        "retention_counts",
        words=[f"word_{word}" for word in words],
        day_bits={day: bits([day]) for day in read},
        figure_bits={figure: bits(needed) for figure, needed in figures.items()},
        restated_days=days,
    )
    return {(day, surface, n, name): users for day, surface, n, name, users in context.engine.frame(query).values}
