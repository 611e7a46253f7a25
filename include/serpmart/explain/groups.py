"""Two periods of one surface, summed by query, by the category that queries showed, and by each segment."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from serpmart.base.tables import NO_VALUE
from serpmart.config import Settings
from serpmart.engines.sql import identifier, literal
from serpmart.explain.metrics import Splittable, splittable_metrics
from serpmart.explain.results import QUERY, TOP_CATEGORY
from serpmart.explain.rows import Connection
from serpmart.explain.scope import Scope, searches_in, within
from serpmart.metrics.search_metric import Total
from serpmart.service.segment_daily import segment_values

MOST_QUERIES = 2000
# A query with fewer searches, all in one of the periods, is pooled as rare. Alone, it would have no change in rate.
LEAST_SEARCHES_OF_NEWCOMER = 5
_EVIDENCE = (
    "searches", "zero_hit_searches", "known_hit_searches", "item_views", "search_latency_ms", "timed_searches",
    "converted_searches",
)  # fmt: skip


@dataclass(frozen=True)
class Sums:
    """The metric's two sums, and those that show why it changed. A total's denominator is searches."""

    numerator: float = 0
    denominator: float = 0
    searches: float = 0
    zero_hit_searches: float = 0
    known_hit_searches: float = 0
    item_views: float = 0
    search_latency_ms: float = 0
    timed_searches: float = 0
    converted_searches: float = 0

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(*(a - b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __mul__(self, factor: float) -> "Sums":
        return Sums(*(factor * value for value in vars(self).values()))

    @property
    def rate(self) -> float | None:
        return _ratio(self.numerator, self.denominator)

    @property
    def zero_hit_rate(self) -> float | None:
        return _ratio(self.zero_hit_searches, self.known_hit_searches)

    @property
    def clicks_per_search(self) -> float | None:
        """Clicks per search, among the searches that found something."""
        return _ratio(self.item_views, self.searches - self.zero_hit_searches)

    @property
    def latency(self) -> float | None:
        return _ratio(self.search_latency_ms, self.timed_searches)


@dataclass(frozen=True)
class Group:
    name: str | None  # None for the rare queries, pooled
    before: Sums
    after: Sums
    category: str | None = None  # of a query
    is_new: bool = False  # a segment's value whose `before` is of the searches that it took over


def together(groups: Iterable[Group], name: str | None = None) -> Group:
    groups = list(groups)
    return Group(name, _total(group.before for group in groups), _total(group.after for group in groups))


def _total(rows: Iterable[Sums]) -> Sums:
    return Sums(*map(sum, zip(*(vars(row).values() for row in rows), strict=True)))


def read_groups(db: Connection, settings: Settings, metric: Splittable, scope: Scope) -> dict[str, list[Group]]:
    """The groups of each dimension. Together, a dimension's groups hold every search of both periods once."""
    columns = [metric.numerator or metric.name, metric.denominator or "searches", *_EVIDENCE]
    sums = ", ".join(
        f"cast(coalesce(sum(if({within(period)}, {identifier(column)}, 0)), 0) as double) as {side}_{n}"
        for side, period in (("before", scope.against), ("after", scope.period))
        for n, column in enumerate(columns)
    )
    by_query, by_segment = _from_facts(settings, scope, columns) if scope.is_narrowed else _from_marts(scope)
    dimensions: dict[str, list[Group]] = {}
    if scope.query is None and set(columns) <= set(db.table("mart_query_daily").columns):
        dimensions |= _by_query(db, sums, by_query, scope)
    segments = defaultdict(list)
    for name, value, *figures in db.execute(
        f"select segment_name, segment_value, {sums} from ({by_segment}) group by all order by 1, 2"
    ).fetchall():
        segments[f"segment {name}" if name in (QUERY, TOP_CATEGORY) else name].append(_group(value, figures))
    dimensions |= segments
    # A segment that was added to the settings between the two builds is missing from some days.
    wholes = {name: together(groups) for name, groups in dimensions.items()}
    searches = {name: (whole.before.searches, whole.after.searches) for name, whole in wholes.items()}
    everything = tuple(map(max, zip(*searches.values(), strict=True)))
    return {name: groups for name, groups in dimensions.items() if searches[name] == everything}


def _from_marts(scope: Scope) -> tuple[str, str]:
    """The queries of the daily sums by query and by segment."""
    where = f"surface = {literal(scope.surface)} and ({within(scope.against)} or {within(scope.period)})"
    return f"from mart_query_daily where {where}", f"from mart_segment_daily where {where}"


def _from_facts(settings: Settings, scope: Scope, columns: list[str]) -> tuple[str, str]:
    """The same for one query or one segment. No mart splits those further."""
    metrics = [m for m in splittable_metrics(settings).values() if isinstance(m, Total) and m.name in columns]
    sums = ", ".join(f"{metric.aggregate} as {identifier(metric.name)}" for metric in metrics)
    searches = searches_in(scope.surface, [scope.against, scope.period], scope.query, scope.segment)
    fixed = {scope.segment[0] if scope.segment else None, None if scope.query is None else "query_band"}
    values = {name: value for name, value in segment_values(settings).items() if name not in fixed}
    names = ", ".join(map(literal, values))
    listed = ", ".join(f"coalesce({value}, {literal(NO_VALUE)})" for value in values.values())
    by_values = f"select search_date as metric_date, [{listed}] as listed, {sums} from ({searches}) group by all"
    return (
        f"""select search_date as metric_date, coalesce(query, '') as query, top_category, {sums}
        from ({searches}) group by all""",
        f"select *, unnest([{names}]) as segment_name, unnest(listed) as segment_value from ({by_values})",
    )


def _by_query(db: Connection, sums: str, totals: str, scope: Scope) -> dict[str, list[Group]]:
    """Groups by query and by category. A query keeps its earlier category, in case it now finds nothing."""
    rows = db.execute(f"""
        with queries as (
            select query, {sums}, sum(searches) as volume,
                bool_or({within(scope.against)}) and bool_or({within(scope.period)}) as is_in_both,
                arg_max(top_category, ({within(scope.against)}, metric_date)) as category
            from ({totals}) group by query
        ),
        named as (
            select query from queries where is_in_both or volume >= {LEAST_SEARCHES_OF_NEWCOMER}
            order by volume desc, query limit {MOST_QUERIES}
        )
        select named.query, category, sum(columns('^(before|after)_'))
        from queries left join named on named.query = queries.query
        group by all order by 1, 2""").fetchall()
    groups = [_group(query, figures, category) for query, category, *figures in rows]
    categories = defaultdict(list)
    for group in groups:
        categories[group.category or NO_VALUE].append(group)
    rare = [group for group in groups if group.name is None]
    dimensions = {QUERY: [group for group in groups if group.name is not None] + ([together(rare)] if rare else [])}
    if set(categories) - {NO_VALUE}:
        dimensions[TOP_CATEGORY] = [together(members, name) for name, members in sorted(categories.items())]
    return dimensions


def _group(name: str | None, figures: list[Any], category: str | None = None) -> Group:
    half = len(figures) // 2
    return Group(name, Sums(*figures[:half]), Sums(*figures[half:]), category)


def _ratio(top: float, bottom: float) -> float | None:
    return top / bottom if bottom else None
