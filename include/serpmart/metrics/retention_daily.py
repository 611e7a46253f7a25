"""`mart_retention_daily`: users who come back, and users who come every day."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Any

from serpmart.config import Settings
from serpmart.days import day_range
from serpmart.engines.sql import is_in
from serpmart.metrics.mart import Mart, Restated, SpanContext, SpanningMart
from serpmart.metrics.search_metric import Ratio
from serpmart.metrics.user_days import USER_DAY
from serpmart.tables import METRIC_DATE, SURFACE, Column, Metric, Table

_users = partial(Metric, type="bigint", family="service", unit="count", needs="user_id")
# fmt: off
RETENTION_DAILY = Table(
    "mart_retention_daily",
    "Returning users by day, surface and n_days. A figure is NULL where a day that it needs is not published.",
    (
        METRIC_DATE,
        SURFACE,
        Column("n_days", "int", "How many days back."),
        _users("cohort_users", name_en="Cohort users", name_ja="コホートユーザー数",
               description="Users who searched n days before."),
        _users("retained_users", name_en="Retained users", name_ja="再訪ユーザー数", better="higher",
               description="Cohort users who searched on the day."),
        Ratio("retention_rate", "double", "Retained users ÷ cohort users.", family="service", unit="ratio",
              name_en="Retention rate", name_ja="再訪率", better="higher", needs="user_id",
              numerator="retained_users", denominator="cohort_users"),
        _users("continuing_users", name_en="Continuing users", name_ja="継続ユーザー数", better="higher",
               description="Users who searched on each of the n days that end on the day."),
    ),
    key=("metric_date", "surface", "n_days"),
)
# fmt: on

_Row = dict[Any, Any]


def marts(settings: Settings) -> list[Mart]:
    return [SpanningMart(RETENTION_DAILY, _retention_daily)]


@dataclass(frozen=True)
class _History:
    published: set[date]
    changed: set[date]
    first_with_users: date
    users: dict[date, dict[str, int]]  # by day and surface
    counts: dict[tuple[date, str], _Row]
    stored: dict[tuple[date, str, int], _Row]

    def row(self, day: date, surface: str, n: int) -> tuple[Any, ...]:
        before = day - timedelta(days=n)
        retained = self._figure("retained_users", day, surface, n, [before, day])
        cohort = None if retained is None else self.users.get(before, {}).get(surface, 0)
        continuing = self._figure("continuing_users", day, surface, n, day_range(before, day)[1:])
        return (
            day,
            surface,
            n,
            cohort,
            retained,
            retained / cohort if retained is not None and cohort else None,
            continuing,
        )

    def _figure(self, name: str, day: date, surface: str, n: int, needed: list[date]) -> int | None:
        if not self.published.issuperset(needed):
            return None
        if name == "continuing_users" and n == 1:
            return self.users.get(day, {}).get(surface, 0)
        if needed[0] >= self.first_with_users:
            return self.counts.get((day, surface), {}).get(f"{name}_{n}", 0)
        # The users are gone, but a figure whose days are all unchanged still holds.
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
    published.attach(USER_DAY.name, first - reach, last, "retention_users")
    users: dict[date, dict[str, int]] = {}
    for day, surface, count in engine.frame("select metric_date, surface, search_users from retention_totals").values:
        users.setdefault(day, {})[surface] = count
    counts = engine.frame(_counts(days, ns)).to_dict("records") if len(users) > 1 else []
    stored = engine.frame("select * from stored_retention").astype(object)
    history = _History(
        set(published.days),
        set(context.days),
        published.first_day_with_facts or date.min,
        users,
        {(row["metric_date"], row["surface"]): row for row in counts},
        {tuple(row.values())[:3]: row for row in stored.where(stored.notna(), None).to_dict("records")},
    )
    rows = [
        history.row(day, surface, n)
        for day in days
        for n in ns
        for surface in users.get(day, {}) | users.get(day - timedelta(days=n), {})
    ]
    return Restated(restated, pd.DataFrame(rows, columns=RETENTION_DAILY.column_names))


def _counts(days: list[date], ns: list[int]) -> str:
    """By day and surface: retained_users_<n> and continuing_users_<n>."""
    is_wanted = is_in("metric_date", days)
    visits = f"""
        select metric_date, surface, user_id, datediff(metric_date, date '1970-01-01') as day_number
        from retention_users
        where search_users and user_id in (select user_id from retention_users where {is_wanted})"""
    flags, sums = [], []
    for n in ns:
        flags += [
            f"""count(*) over (partition by surface, user_id order by day_number
                range between {n} preceding and {n} preceding) > 0 as retained_users_{n}""",
            f"lag(day_number, {n - 1}) over in_order = day_number - {n - 1} as continuing_users_{n}",
        ]
        sums += [
            f"count(*) filter (where {name}) as {name}" for name in (f"retained_users_{n}", f"continuing_users_{n}")
        ]
    return f"""
        select metric_date, surface, {", ".join(sums)}
        from (
            select metric_date, surface, {", ".join(flags)}
            from ({visits}) as visits
            window in_order as (partition by surface, user_id order by day_number)
        ) as flagged
        where {is_wanted}
        group by metric_date, surface"""
