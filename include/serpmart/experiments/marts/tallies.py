"""Sums over an experiment's units. The engine computes them, and the statistics read them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

from serpmart.engines.sql import literal
from serpmart.experiments.marts.tables import MOST_VALUES
from serpmart.marts.mart import SpanContext

if TYPE_CHECKING:
    from serpmart.experiments.sums import Sums

# The columns, or "1", that are the terms of `Sums` after its first.
Terms = tuple[str, ...]
# 1 for a search without a user.
_LONE = ("lone",)
# The memory in which one value of one row is summed without spilling.
_BYTES_PER_VALUE = 40


def products_of(all_terms: Iterable[Terms]) -> list[tuple[str, str]]:
    """Each pair of terms that some metric needs, once. In a query, the sum of pair n is the column `p<n>`."""
    return sorted({pair for terms in all_terms for pair in combinations_with_replacement(sorted(("1", *terms)), 2)})


class Tally:
    """The sums of products of one group of units. A product that is NULL for all of them is absent."""

    def __init__(self, products: Sequence[tuple[str, str]] = (), row: Any = None) -> None:
        sums = {product: row[f"p{n}"] for n, product in enumerate(products)}
        self._sums = {product: value for product, value in sums.items() if value is not None and value == value}

    def has(self, term: str) -> bool:
        return ("1", term) in self._sums

    def total(self, term: str = "1") -> float:
        return self._sums.get(("1", term), 0.0)

    def sums(self, terms: Terms) -> "Sums":
        from serpmart.experiments.sums import Sums

        terms = ("1", *terms)
        return Sums.of_products([[self._sums.get((min(a, b), max(a, b)), 0.0) for b in terms] for a in terms])


# By segment, then by its value, then by arm.
SegmentTallies = dict[str, dict[str, dict[str, Tally]]]


def unit_of(tallies: Iterable[Tally]) -> str:
    counts = [(tally.total(), tally.total("lone")) for tally in tallies]
    if not any(lone for _, lone in counts):
        return "user"
    return "search" if all(units == lone for units, lone in counts) else "mixed"


def running_tallies(
    context: SpanContext,
    values: Sequence[str],
    all_terms: Iterable[Terms],
    days: list[date],
    has_past: bool = False,
    by_cell: bool = False,
) -> dict[date, dict[str | None, Tally]]:
    """For each day, the sums in each arm up to that day. Units seen in two arms by then are under None.

    It reads the relation `unit_rows`, which has metric_date, user_id, lone_serp_id, first_arm, last_arm and `values`.
    With `has_past` it also reads `unit_past`, which has more terms for each user_id. With `by_cell` it also reads the
    column `entry`, and keeps the sums for `segment_tallies`.
    """
    engine, products = context.engine, products_of([*all_terms, _LONE])
    listed = ", ".join(f"({literal(day)})" for day in days)
    engine.view("as_of_days", f"select * from (values {listed}) as days (metric_date)")
    # DuckDB holds a window's rows in memory, so many days of many units are summed a part of the units at a time.
    (rows,) = engine.frame("select count(*) as row_count from unit_rows")["row_count"]
    parts = engine.parts_for(int(rows) * len(values) * _BYTES_PER_VALUE)
    options = {"first": days[0], "values": values, "products": products, "has_past": has_past, "by_cell": by_cell}
    for part in range(parts):
        engine.cache(f"cell_tallies_{part}", context.sql("running_tallies", part=part, parts=parts, **options))
    engine.view("cell_tallies", " union all ".join(f"select * from cell_tallies_{part}" for part in range(parts)))
    sums = ", ".join(f"sum(p{n}) as p{n}" for n in range(len(products)))
    query = f"select metric_date, arm, {sums} from cell_tallies group by metric_date, arm"
    tallies: dict[date, dict[str | None, Tally]] = {day: {} for day in days}
    for row in engine.frame(query).to_dict("records"):
        tallies[row["metric_date"]][row["arm"] if isinstance(row["arm"], str) else None] = Tally(products, row)
    return tallies


def segment_tallies(
    context: SpanContext, all_terms: Iterable[Terms], terms: Terms, segments: Sequence[str]
) -> dict[date, SegmentTallies]:
    """One metric's sums by these segments. Call it after `running_tallies`, with the same `all_terms`."""
    stored, products = products_of([*all_terms, _LONE]), products_of([terms])
    columns = {product: f"p{stored.index(product)}" for product in products}
    query = context.sql("segment_tallies", columns=columns, segments=segments, most_values=MOST_VALUES)
    tallies: dict[date, SegmentTallies] = defaultdict(dict)
    for row in context.engine.frame(query).to_dict("records"):
        of_segment = tallies[row["metric_date"]].setdefault(row["segment_name"], {})
        of_segment.setdefault(row["segment_value"], {})[row["arm"]] = Tally(products, row)
    return tallies
