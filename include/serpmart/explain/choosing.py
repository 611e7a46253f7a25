"""Turning what a user asked for into a scope, with a clear error for each thing that can't be compared."""

from datetime import date, timedelta

from serpmart.base.days import format_days
from serpmart.base.errors import UsageError, did_you_mean
from serpmart.base.periods import Period
from serpmart.base.queries import normalize_query
from serpmart.config import Settings
from serpmart.engines.sql import identifier
from serpmart.explain.metrics import Splittable
from serpmart.explain.rows import Connection
from serpmart.explain.scope import Scope, Segment, searches_in, within


def latest_day(db: Connection) -> date | None:
    """The latest day with at least a tenth of the usual searches. Fewer may be rows with a wrong time."""
    return db.execute("""
        with days as (select metric_date, sum(searches) as searches from mart_search_daily group by metric_date)
        select max(metric_date) from days where searches >= (select median(searches) from days) / 10
    """).fetchall()[0][0]


def latest_period(db: Connection) -> Period:
    if (day := latest_day(db)) is None:
        raise UsageError("No day with searches is published yet. See: serpmart status")
    return Period.day(day)


def choose_scope(
    db: Connection,
    settings: Settings,
    period: Period | None,
    against: Period | None,
    surface: str | None,
    query: str | None,
    segment: Segment | str | None,
) -> Scope:
    latest = latest_period(db)
    period = period or latest
    surface = choose_surface(db, surface, period)
    against = against or _default_against(settings, period, days_with_searches(db, surface))
    choose_surface(db, surface, against)
    if against == period:
        raise UsageError(f"{period} can't be compared with itself. Give another to --against.")
    if against.first <= period.last and period.first <= against.last:
        raise UsageError(f"{period} and {against} overlap. Give --against a period with other days.")
    query = None if query is None else normalize_query(query) or ""
    scope = Scope(surface, period, against, query, _choose_segment(db, segment, surface, [period, against]))
    if scope.is_narrowed:
        _check_facts(db, scope)
    return scope


def days_with_searches(db: Connection, surface: str) -> list[date]:
    rows = db.execute("select metric_date from mart_search_daily where surface = ? order by 1", [surface])
    return [day for (day,) in rows.fetchall()]


def check_defined(db: Connection, metric: Splittable, scope: Scope) -> None:
    """Refuse a metric that is unknown on any day of the periods, as its sums would cover different searches."""
    if scope.is_narrowed and metric.family == "ranking":
        raise UsageError(f"{metric.name} can't be split within one query or segment. Try ctr.")
    top, bottom = metric.numerator or metric.name, metric.denominator or "searches"
    is_built = {top, bottom} <= set(db.table("mart_segment_daily").columns)
    above, below = (identifier(top), identifier(bottom)) if is_built else ("null", "0")
    for period in (scope.period, scope.against):
        days = db.execute(
            f"""select metric_date, count({above}) > 0, sum({below}) from mart_segment_daily
            where segment_name = 'ranker' and surface = ? and {within(period)} group by 1 order by 1""",
            [scope.surface],
        ).fetchall()
        has_denominator = any(total for _, _, total in days)
        if unknown := [day for day, is_known, _ in days if not (is_known and has_denominator)]:
            remedy = f"If it is new, build the day again: serpmart run --from {unknown[0]} --to {unknown[-1]}"
            if is_built and metric.family != "custom":
                remedy = "That day's logs can't give it." + (f" It needs {metric.needs}." if metric.needs else "")
            where = f"{format_days(unknown)} for the surface '{scope.surface}'"
            raise UsageError(f"{metric.name} is unknown on {where}. {remedy}")


def choose_surface(db: Connection, surface: str | None, period: Period) -> str:
    """The surface that was asked for, if the period has it. By default `search`, or else the busiest."""
    query = f"select surface from mart_search_daily where {within(period)} group by 1 order by sum(searches) desc, 1"
    if not (known := [name for (name,) in db.execute(query).fetchall()]):
        published = [day for (day,) in db.execute("select distinct metric_date from mart_search_daily").fetchall()]
        raise UsageError(f"No searches are published for {period}. These days have some: {format_days(published)}.")
    if surface is None:
        return "search" if "search" in known else known[0]
    if surface not in known:
        raise UsageError(f"{period} has no searches on the surface '{surface}'.{did_you_mean(surface, known)}")
    return surface


def _default_against(settings: Settings, period: Period, days: list[date]) -> Period:
    earlier = [other for other in days if other < period.first]
    if not earlier:
        raise UsageError(f"No day before {period} is published to compare it with. Name one with --against.")
    if period.length > 1:
        previous = period.previous()
        if days[-1] >= period.last:
            return previous
        # A period that is not over is compared with as many days of the one before.
        return Period(previous.first, min(previous.last, previous.first + (days[-1] - period.first)))
    ordinary = [other for other in earlier if settings.alerts.special_day(other) is None] or earlier
    same_weekdays = {period.last - timedelta(weeks=weeks) for weeks in (1, 2)}
    return Period.day(max(same_weekdays.intersection(ordinary) or ordinary))


def _choose_segment(db: Connection, given: Segment | str | None, surface: str, periods: list[Period]) -> Segment | None:
    if given is None:
        return None
    if isinstance(given, str) and "=" not in given:
        raise UsageError(f"Write the segment as NAME=VALUE, such as device=mobile, and not '{given}'.")
    name, value = (part.strip() for part in given.split("=", 1)) if isinstance(given, str) else given
    known: dict[str, list[str]] = dict(
        db.execute(
            f"""select segment_name, list(distinct segment_value order by segment_value) from mart_segment_daily
            where surface = ? and ({" or ".join(map(within, periods))}) group by 1 order by 1""",
            [surface],
        ).fetchall()
    )
    if name not in known:
        raise UsageError(f"'{name}' is not a segment. These are: {', '.join(known)}. Add others under `segments`.")
    if value not in known[name]:
        hint = did_you_mean(value, known[name]) or f" Some values are: {', '.join(known[name][:10])}."
        raise UsageError(f"No search of these periods has the {name} '{value}'.{hint}")
    return name, value


def _check_facts(db: Connection, scope: Scope) -> None:
    """One query or segment is read from the facts. Both periods must still have them, and some of its searches."""
    searched = days_with_searches(db, scope.surface)
    for period in (scope.period, scope.against):
        # Facts are dropped from the oldest day on, so the first day shows whether any are gone.
        first = next(day for day in searched if day in period)
        if not db.execute("from fct_search where search_date = ? limit 1", [first]).fetchall():
            raise UsageError(f"--query and --segment need the facts of {first}, which privacy.keep_days has dropped.")
        if not db.execute(f"{searches_in(scope.surface, [period], scope.query, scope.segment)} limit 1").fetchall():
            wanted = [] if scope.query is None else [f"the query '{scope.query}'"]
            wanted += ["=".join(scope.segment)] if scope.segment else []
            raise UsageError(f"{period} has no search on '{scope.surface}' with {' and '.join(wanted)}.")
