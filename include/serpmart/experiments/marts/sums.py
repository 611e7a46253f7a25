"""An experiment's sums over users as of each day, computed in the engine from a row per user and day."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING

from serpmart.base.tables import METRIC_DATE, Column
from serpmart.engines import Engine
from serpmart.engines.sql import literal

if TYPE_CHECKING:
    from serpmart.experiments.sums import Sums

# The columns, or "1", that stand for the terms of `Sums` after its first.
Terms = tuple[str, ...]

EXPERIMENT = Column("experiment", "string", "As logged.")
UNIT_COLUMNS = (
    METRIC_DATE,
    EXPERIMENT,
    Column("user_id", "string"),
    Column("lone_serp_id", "bigint", "A search with no user, which is a unit of its own."),
)
LONE_SERP_ID = "case when user_id is null then first_serp_id end"


def _product(one: str, other: str) -> tuple[str, str]:
    return min(one, other), max(one, other)


def products_of(all_terms: Iterable[Terms]) -> list[tuple[str, str]]:
    """Each pair of terms once, however many metrics share it."""
    pairs = (pair for terms in all_terms for pair in combinations_with_replacement(("1", *terms), 2))
    return sorted({_product(*pair) for pair in pairs})


def sum_of_products(products: Sequence[tuple[str, str]]) -> str:
    return ", ".join(f"sum(cast({one} as double) * {other}) as p{n}" for n, (one, other) in enumerate(products))


class Tally:
    """The sums of one group of units. A product that is NULL for all of them is absent."""

    def __init__(self, products: Sequence[tuple[str, str]] = (), values: Iterable[float] = ()) -> None:
        self._sums = {product: value for product, value in zip(products, values, strict=True) if value == value}

    def has(self, term: str) -> bool:
        return ("1", term) in self._sums

    def total(self, term: str = "1") -> float:
        return self._sums.get(("1", term), 0.0)

    def sums(self, terms: Terms) -> "Sums":
        import numpy as np

        from serpmart.experiments.sums import Sums

        terms = ("1", *terms)
        return Sums.of_products(np.array([[self._sums.get(_product(a, b), 0.0) for b in terms] for a in terms]))


def unit_of(tallies: Iterable[Tally]) -> str:
    counts = [(tally.total(), tally.total("lone")) for tally in tallies]
    if not any(lone for _, lone in counts):
        return "user"
    return "search" if all(units == lone for units, lone in counts) else "mixed"


def running_tallies(
    engine: Engine,
    rows: str,
    values: Sequence[str],
    all_terms: Iterable[Terms],
    days: Sequence[date],
    past: str | None = None,
) -> dict[date, dict[str | None, Tally]]:
    """For each of `days`, the sums in each arm up to that day. Units seen in two arms by then are under None.

    `rows` has metric_date, user_id, lone_serp_id, arm and `values`. `past` has a row of more terms for each user_id.
    A row's arm may be NULL if its unit has one by that day.
    """
    products = products_of([*all_terms, ("lone",)])
    names = [f"p{n}" for n in range(len(products))]
    # A user's running totals hold from one of their days until their next. Summing the users who share both days
    # first keeps the work in proportion to the rows, not to users times days.
    found = engine.frame(f"""
        with user_days as (
            select greatest(metric_date, {literal(days[0])}) as since, user_id, lone_serp_id,
                min(arm) as first_arm, max(arm) as last_arm, {", ".join(f"sum({v}) as {v}" for v in values)}
            from ({rows}) as logged
            group by greatest(metric_date, {literal(days[0])}), user_id, lone_serp_id
        ),
        running as (
            select since, user_id, cast(lone_serp_id is not null as int) as lone,
                lead(since) over (partition by user_id, lone_serp_id order by since) as replaced_on,
                case when min(first_arm) over so_far = max(last_arm) over so_far then min(first_arm) over so_far end
                    as arm,
                {", ".join(f"sum({v}) over so_far as {v}" for v in values)}
            from user_days
            window so_far as (partition by user_id, lone_serp_id order by since rows unbounded preceding)
        ),
        spans as (
            select since, replaced_on, arm, {sum_of_products(products)}
            from running {f"left join ({past}) as past using (user_id)" if past else ""}
            group by since, replaced_on, arm
        )
        select metric_date, arm, {", ".join(f"sum({name}) as {name}" for name in names)}
        from {days_relation(days)}
        join spans on since <= metric_date and (replaced_on is null or metric_date < replaced_on)
        group by metric_date, arm
    """)
    tallies: dict[date, dict[str | None, Tally]] = {day: {} for day in days}
    for day, arm, sums in zip(found["metric_date"], found["arm"], found[names].to_numpy(float).tolist(), strict=True):
        tallies[day][arm if isinstance(arm, str) else None] = Tally(products, sums)
    return tallies


def days_relation(days: Sequence[date]) -> str:
    return f"(values {', '.join(f'({literal(day)})' for day in days)}) as days (metric_date)"
