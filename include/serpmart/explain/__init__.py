"""Why a metric changed between two published days. It reads the marts through a connection to the warehouse."""

from datetime import date, timedelta

from serpmart.base.days import format_days
from serpmart.base.errors import UsageError, did_you_mean
from serpmart.config import Settings
from serpmart.engines.sql import identifier
from serpmart.explain.causes import Inquiry
from serpmart.explain.companions import companions
from serpmart.explain.groups import read_groups
from serpmart.explain.metrics import Splittable, find_metric
from serpmart.explain.results import Cause, Companion, Explanation, Part, Split
from serpmart.explain.rows import Connection
from serpmart.explain.splitting import split

__all__ = ["Cause", "Companion", "Explanation", "Part", "Split", "explain", "latest_day"]


def explain(
    db: Connection,
    settings: Settings,
    metric: str,
    day: date | None = None,
    against: date | None = None,
    surface: str | None = None,
) -> Explanation:
    """Explain a change. By default, of the latest day against an ordinary one, on `search` or the busiest surface."""
    declared = find_metric(settings, metric)
    surfaces: dict[date, list[str]] = dict(
        db.execute(
            "select metric_date, list(surface order by searches desc, surface) from mart_search_daily group by all"
        ).fetchall()
    )
    if not surfaces:
        raise UsageError("No day with searches is published yet. See: serpmart status")
    day = day or latest_day(db) or max(surfaces)
    _check_published(day, surfaces)
    surface = _choose_surface(surface, day, surfaces[day])
    against = against or _default_against(settings, day, [other for other in surfaces if surface in surfaces[other]])
    _check_published(against, surfaces)
    _choose_surface(surface, against, surfaces[against])
    if against == day:
        raise UsageError(f"{day} can't be compared with itself. Give another day to --against.")
    _check_defined(db, declared, surface, (day, against))

    dimensions = read_groups(db, declared, surface, against, day)
    inquiry = Inquiry(declared, dimensions)
    return Explanation(
        declared,
        surface,
        day,
        against,
        inquiry.before,
        inquiry.after,
        inquiry.is_beyond_noise,
        inquiry.causes(),
        companions(db, dimensions, surface, against, day),
        [split(name, groups, is_ratio=declared.numerator is not None) for name, groups in dimensions.items()],
    )


def latest_day(db: Connection) -> date | None:
    """The latest day with at least a tenth of the usual searches. Fewer may be rows with a wrong time."""
    return db.execute("""
        with days as (select metric_date, sum(searches) as searches from mart_search_daily group by metric_date)
        select max(metric_date) from days where searches >= (select median(searches) from days) / 10
    """).fetchall()[0][0]


def _check_published(day: date, surfaces: dict[date, list[str]]) -> None:
    if day not in surfaces:
        raise UsageError(f"No searches are published for {day}. These days have some: {format_days(surfaces)}.")


def _choose_surface(surface: str | None, day: date, known: list[str]) -> str:
    if surface is None:
        return "search" if "search" in known else known[0]
    if surface not in known:
        raise UsageError(f"{day} has no searches on the surface '{surface}'.{did_you_mean(surface, known)}")
    return surface


def _default_against(settings: Settings, day: date, days: list[date]) -> date:
    earlier = [other for other in days if other < day]
    if not earlier:
        raise UsageError(f"No day before {day} is published to compare it with. Name one with --against.")
    ordinary = [other for other in earlier if settings.alerts.special_day(other) is None] or earlier
    same_weekdays = {day - timedelta(weeks=weeks) for weeks in (1, 2)}
    return max(same_weekdays.intersection(ordinary) or ordinary)


def _check_defined(db: Connection, metric: Splittable, surface: str, days: tuple[date, ...]) -> None:
    top, bottom = metric.numerator or metric.name, metric.denominator or "searches"
    is_built = {top, bottom} <= set(db.table("mart_segment_daily").columns)
    query = f"""
        select sum({identifier(top)}) is not null and sum({identifier(bottom)}) <> 0
        from mart_segment_daily where segment_name = 'ranker' and surface = ? and metric_date = ?"""
    for day in days:
        if not (is_built and db.execute(query, [surface, day]).fetchall()[0][0]):
            remedy = f"If it is new, build the day again: serpmart run --from {day} --to {day}"
            if is_built and metric.family != "custom":
                remedy = "That day's logs can't give it." + (f" It needs {metric.needs}." if metric.needs else "")
            raise UsageError(f"{metric.name} is unknown on {day} for the surface '{surface}'. {remedy}")
