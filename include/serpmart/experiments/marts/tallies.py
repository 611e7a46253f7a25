"""Sums over an experiment's units. The engine computes them, and the statistics read them."""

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
    context: SpanContext, values: Sequence[str], all_terms: Iterable[Terms], days: list[date], has_past: bool = False
) -> dict[date, dict[str | None, Tally]]:
    """For each day, the sums in each arm up to that day. Units seen in two arms by then are under None.

    It reads the relation `unit_rows`, which has metric_date, user_id, lone_serp_id, first_arm, last_arm and `values`.
    With `has_past` it also reads `unit_past`, which has more terms for each user_id.
    """
    products = products_of([*all_terms, ("lone",)])
    tallies: dict[date, dict[str | None, Tally]] = {day: {} for day in days}
    for row in context.engine.frame(_running_sql(context, values, products, days, has_past)).to_dict("records"):
        tallies[row["metric_date"]][row["arm"] if isinstance(row["arm"], str) else None] = Tally(products, row)
    return tallies


def segment_tallies(
    context: SpanContext, terms: Terms, days: list[date], segments: Sequence[str]
) -> dict[date, SegmentTallies]:
    """As `running_tallies`, for one metric and by these segments. It also reads `entry` of `unit_rows`."""
    tallies: dict[date, SegmentTallies] = {day: {} for day in days}
    if not segments:
        return tallies
    products, values = products_of([terms]), sorted(set(terms[:2]) - {"1"})
    context.engine.view("cell_tallies", _running_sql(context, values, products, days, len(terms) > 2, by_cell=True))
    query = context.sql("segment_tallies", products=products, segments=segments, most_values=MOST_VALUES)
    for row in context.engine.frame(query).to_dict("records"):
        of_segment = tallies[row["metric_date"]].setdefault(row["segment_name"], {})
        of_segment.setdefault(row["segment_value"], {})[row["arm"]] = Tally(products, row)
    return tallies


def _running_sql(
    context: SpanContext,
    values: Sequence[str],
    products: Sequence[tuple[str, str]],
    days: list[date],
    has_past: bool,
    by_cell: bool = False,
) -> str:
    listed = ", ".join(f"({literal(day)})" for day in days)
    context.engine.view("as_of_days", f"select * from (values {listed}) as days (metric_date)")
    options = {"has_past": has_past, "by_cell": by_cell}
    return context.sql("running_tallies", first=days[0], values=values, products=products, **options)
