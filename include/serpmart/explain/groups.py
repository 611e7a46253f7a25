"""Two days of one surface, summed by query, by the category that queries showed, and by each segment."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

from serpmart.base.tables import NO_VALUE
from serpmart.engines.sql import identifier, literal
from serpmart.explain.metrics import Splittable
from serpmart.explain.results import QUERY, TOP_CATEGORY
from serpmart.explain.rows import Connection

MOST_QUERIES = 2000
# A query with fewer searches, all on one of the days, is pooled as rare. Alone, it would have no change in rate.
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
    return Group(name, sum((g.before for g in groups), Sums()), sum((g.after for g in groups), Sums()))


def read_groups(db: Connection, metric: Splittable, surface: str, against: date, day: date) -> dict[str, list[Group]]:
    """The groups of each dimension. Together, a dimension's groups hold every search of both days once."""
    columns = [metric.numerator or metric.name, metric.denominator or "searches", *_EVIDENCE]
    sums = ", ".join(
        f"cast(coalesce(sum({identifier(column)}) filter (metric_date = {literal(when)}), 0) as double) as {side}_{n}"
        for side, when in (("before", against), ("after", day))
        for n, column in enumerate(columns)
    )
    where = f"surface = {literal(surface)} and metric_date in ({literal(against)}, {literal(day)})"
    dimensions: dict[str, list[Group]] = {}
    if set(columns) <= set(db.table("mart_query_daily").columns):
        dimensions |= _by_query(db, sums, where, against)
    segments = defaultdict(list)
    for name, value, *figures in db.execute(
        f"select segment_name, segment_value, {sums} from mart_segment_daily where {where} group by all order by 1, 2"
    ).fetchall():
        segments[f"segment {name}" if name in (QUERY, TOP_CATEGORY) else name].append(_group(value, figures))
    dimensions |= segments
    # A segment that was added to the settings between the two builds is missing from one day.
    wholes = {name: together(groups) for name, groups in dimensions.items()}
    searches = {name: (whole.before.searches, whole.after.searches) for name, whole in wholes.items()}
    everything = tuple(map(max, zip(*searches.values(), strict=True)))
    return {name: groups for name, groups in dimensions.items() if searches[name] == everything}


def _by_query(db: Connection, sums: str, where: str, against: date) -> dict[str, list[Group]]:
    """Groups by query and by category. A query keeps its earlier category, in case it now finds nothing."""
    rows = db.execute(f"""
        with queries as (
            select query, {sums}, sum(searches) as volume, count(*) as days,
                coalesce(max(top_category) filter (metric_date = {literal(against)}), max(top_category)) as category
            from mart_query_daily where {where} group by query
        ),
        named as (
            select query from queries where days = 2 or volume >= {LEAST_SEARCHES_OF_NEWCOMER}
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
