"""What else changed between two periods: zero hits, latency, errors, index lag, ranker shares and tracking."""

from collections.abc import Iterator
from statistics import median

from serpmart.engines.sql import divide
from serpmart.explain.causes import has_tracking_gap
from serpmart.explain.groups import Group, together
from serpmart.explain.noise import share_z, z_score
from serpmart.explain.results import QUERY, RANKER, TOP_CATEGORY, Companion
from serpmart.explain.rows import Connection, Row, read_rows
from serpmart.explain.scope import Scope, within

# The z score from which a change is not chance.
_SURE = 4
_LEAST_TIMED = 20


def companions(db: Connection, dimensions: dict[str, list[Group]], scope: Scope) -> list[Companion]:
    whole = together(next(iter(dimensions.values())))
    found = [*_tracking(dimensions, whole), *_zero_hits(whole), *_rankers(dimensions.get(RANKER, []), whole)]
    return [*_slow_hours(db, scope), *found, *_system_changes(db, scope), *_unmatched(db, scope)]


def may_blame_latency(db: Connection, scope: Scope) -> bool:
    """Over several days, only if the median day's latency changed. One slow day can raise a whole week's mean."""
    if scope.period.length == scope.against.length == 1:
        return True
    query = "select median(mean_latency_ms) as latency from mart_search_daily where surface = $surface and "
    before, after = (
        read_rows(db, query + within(one), surface=scope.surface)[0] for one in (scope.against, scope.period)
    )
    return _differs(before, after, "latency", 1.2)


def _tracking(dimensions: dict[str, list[Group]], whole: Group) -> Iterator[Companion]:
    segments = {
        f"{dimension}={group.name}": group
        for dimension, groups in dimensions.items()
        for group in groups
        if dimension not in (QUERY, TOP_CATEGORY)
    }
    for subject, group in ({"": whole} if has_tracking_gap(whole) else segments).items():
        if has_tracking_gap(group):
            yield Companion(
                "tracking", subject, group.before.clicks_per_search or 0, group.after.clicks_per_search or 0
            )


def _zero_hits(whole: Group) -> Iterator[Companion]:
    before, after = ((sums.zero_hit_searches, sums.known_hit_searches) for sums in (whole.before, whole.after))
    if _share_differs(before, after, factor=1.2):
        yield Companion("zero_hits", "", before[0] / before[1], after[0] / after[1])


def _rankers(rankers: list[Group], whole: Group) -> Iterator[Companion]:
    for ranker in rankers:
        before, after = ranker.before.searches / whole.before.searches, ranker.after.searches / whole.after.searches
        if abs(after - before) >= 0.05 and share_z(ranker, whole) >= _SURE:
            yield Companion("ranker_share", str(ranker.name), before, after)


def _system_changes(db: Connection, scope: Scope) -> Iterator[Companion]:
    # Percentiles don't add up over days, so they are known only for a single day.
    query = f"""
        select sum(requests) as requests, sum(failed_requests) as failed_requests,
            {divide("sum(failed_requests)", "sum(requests)")} as error_rate,
            if(count(*) = 1, max(latency_p95_ms), null) as latency_p95_ms,
            if(count(*) = 1, max(index_lag_p95_seconds), null) as index_lag_p95_seconds
        from mart_system_daily where {within(scope.against)} or {within(scope.period)}
        group by {within(scope.period)} order by {within(scope.period)}"""
    if len(rows := read_rows(db, query)) < 2:
        return
    before, after = rows
    if min(before["requests"], after["requests"]) >= _LEAST_TIMED and _differs(before, after, "latency_p95_ms", 1.3):
        yield Companion("latency", "", before["latency_p95_ms"], after["latency_p95_ms"])
    errors = [(row["failed_requests"], row["requests"]) for row in (before, after)]
    if _share_differs(errors[0], errors[1], factor=2):
        yield Companion("errors", "", before["error_rate"], after["error_rate"])
    lag = "index_lag_p95_seconds"
    if _differs(before, after, lag, 3) and abs(after[lag] - before[lag]) >= 60:
        yield Companion("index_lag", "", before[lag], after[lag])


def _slow_hours(db: Connection, scope: Scope) -> Iterator[Companion]:
    """Between single days, the hours whose median latency doubled, both alone and against the other hours."""
    if scope.period.length > 1 or scope.against.length > 1:
        return
    hours = db.execute(
        f"""select hour, max(latency_p50_ms) filter (metric_date = $1) as earlier,
            max(latency_p50_ms) filter (metric_date = $2) as later
        from mart_system_hourly where surface = $3 and requests >= {_LEAST_TIMED // 2} and metric_date in ($1, $2)
        group by hour having earlier > 0 and later > 0 order by hour""",
        [scope.against.last, scope.period.last, scope.surface],
    ).fetchall()
    usual = max(1, median([after / before for _, before, after in hours] or [1]))
    if slow := [(hour, before, after) for hour, before, after in hours if after >= 2 * usual * before]:
        _, before, after = max(slow, key=lambda row: row[2] / row[1])
        yield Companion("slow_hours", ", ".join(f"{hour}:00" for hour, _, _ in slow), before, after)


def _unmatched(db: Connection, scope: Scope) -> Iterator[Companion]:
    query = f"""
        select sum(unattributed_events) as lost, sum(events) as clicks, {divide("lost", "clicks")} as share
        from mart_data_quality_daily where event_kind = 'click' and metric_date between $first and $last"""
    before, after = (read_rows(db, query, **vars(period))[0] for period in (scope.against, scope.period))
    counts = [(row["lost"], row["clicks"]) for row in (before, after)]
    if _share_differs(counts[0], counts[1], factor=1.5) and abs(after["share"] - before["share"]) >= 0.02:
        yield Companion("unmatched", "", before["share"], after["share"])


def _differs(before: Row, after: Row, name: str, factor: float) -> bool:
    values = before[name], after[name]
    return None not in values and max(values) > factor * min(values)


def _share_differs(before: tuple[float, float], after: tuple[float, float], factor: float) -> bool:
    """Whether two shares differ by `factor` and beyond chance. Each is given as (count, total)."""
    if not (before[1] and after[1]):
        return False
    pooled, values = (before[0] + after[0]) / (before[1] + after[1]), (before[0] / before[1], after[0] / after[1])
    z = z_score(values[1] - values[0], pooled * (1 - pooled) * (1 / before[1] + 1 / after[1]))
    return z >= _SURE and max(values) >= factor * min(values)
