"""What changed between two published periods, and why. It reads the marts through a connection to the warehouse."""

from dataclasses import replace
from datetime import date

from serpmart.base.errors import UsageError
from serpmart.base.periods import Period
from serpmart.config import Settings
from serpmart.explain.causes import Inquiry
from serpmart.explain.choosing import check_defined, choose_scope, days_with_searches, latest_day
from serpmart.explain.companions import companions, may_blame_latency
from serpmart.explain.groups import read_groups, together
from serpmart.explain.metrics import find_metric
from serpmart.explain.result_changes import result_changes
from serpmart.explain.results import HOUR, Cause, Companion, Explanation, Part, Split
from serpmart.explain.rows import Connection
from serpmart.explain.scope import Segment
from serpmart.explain.splitting import split

__all__ = ["Cause", "Companion", "Explanation", "Part", "Split", "explain", "latest_day"]

# Each reads the query's results of both periods.
_MOST_QUERIES_WITH_RESULTS = 3


def explain(
    db: Connection,
    settings: Settings,
    metric: str,
    day: Period | date | str | None = None,
    against: Period | date | str | None = None,
    surface: str | None = None,
    *,
    query: str | None = None,
    segment: Segment | str | None = None,
) -> Explanation:
    """Explain a change. By default, of the latest day against an ordinary one, on `search` or the busiest surface.

    `query` and `segment`, such as `device=mobile`, limit it to those searches.
    """
    declared = find_metric(settings, metric)
    wanted, compared = (None if when is None else Period.of(when) for when in (day, against))
    scope = choose_scope(db, settings, wanted, compared, surface, query, segment)
    check_defined(db, declared, scope)
    dimensions = read_groups(db, settings, declared, scope)
    whole = together(next(iter(dimensions.values())))
    if not (whole.before.denominator and whole.after.denominator):
        raise UsageError(f"{metric} is unknown for these searches, as {declared.denominator} is 0 in one period.")

    inquiry = Inquiry(declared, dimensions, may_blame_latency(db, scope))
    changed_with_it = companions(db, dimensions, scope)
    searched = days_with_searches(db, scope.surface)
    found = Explanation(
        declared,
        scope.surface,
        scope.period.last,
        scope.against.last,
        inquiry.before,
        inquiry.after,
        inquiry.is_beyond_noise,
        [_with_hours(cause, changed_with_it) for cause in inquiry.causes()],
        changed_with_it,
        [split(name, groups, is_ratio=declared.numerator is not None) for name, groups in dimensions.items()],
        query=scope.query,
        segment=scope.segment,
        periods=(scope.period, scope.against),
        day_counts=(sum(one in scope.period for one in searched), sum(one in scope.against for one in searched)),
    )
    suspects = [one for cause in found.causes for one in found.queries_of(cause)]
    queries = list(dict.fromkeys(suspects))[:_MOST_QUERIES_WITH_RESULTS] if scope.query is None else [scope.query]
    results = [result_changes(db, scope.surface, one, scope.period, scope.against, scope.segment) for one in queries]
    return replace(found, results=results)


def _with_hours(cause: Cause, changed_with_it: list[Companion]) -> Cause:
    """A rise in latency that no query or segment explains belongs to the slow hours, if there are any."""
    slow = next((other for other in changed_with_it if other.kind == "slow_hours"), None)
    if slow and cause.kind == "latency" and not cause.dimension and (cause.after or 0) > (cause.before or 0):
        return replace(cause, dimension=HOUR, group=slow.subject, before=slow.before, after=slow.after)
    return cause
