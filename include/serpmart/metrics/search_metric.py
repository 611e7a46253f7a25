"""The three shapes of a metric over searches, and the SQL that computes them at any grain."""

from collections.abc import Sequence
from dataclasses import dataclass

from serpmart.base.tables import Column, Metric
from serpmart.engines.sql import divide, identifier


@dataclass(frozen=True, kw_only=True)
class Total(Metric):
    """The sum of a number over searches. NULL where the number is NULL for all of them."""

    per_search: str
    is_additive: bool = True
    # Whether the number is 0 or 1 for each search.
    counts_searches: bool = False

    @property
    def aggregate(self) -> str:
        return f"sum({self.per_search})"


@dataclass(frozen=True, kw_only=True)
class Distinct(Metric):
    """How many values `of` takes in the searches that meet `where`. NULL where no search has both known."""

    of: str
    where: str = "true"
    # A value counts once for each query that it comes with, so the queries' counts add up. NULL without any query.
    is_per_query: bool = False

    @property
    def subject(self) -> str:
        # A normalised query can't hold the separator.
        return f"coalesce(query, '') || chr(31) || {self.of}" if self.is_per_query else self.of

    @property
    def is_counted(self) -> str:
        """Of a search. NULL where that is unknown."""
        return f"case when ({self.of}) is not null then {self.where} end"

    @property
    def aggregate(self) -> str:
        count = self.count_of(self.subject)
        return f"case when count(query) > 0 then {count} end" if self.is_per_query else count

    def count_of(self, value: str) -> str:
        counted = value if self.where == "true" else f"case when {self.where} then {value} end"
        return f"case when count({self.is_counted}) > 0 then count(distinct {counted}) end"


@dataclass(frozen=True, kw_only=True)
class Ratio(Metric):
    """One total over another, each named by its column."""

    numerator: str
    denominator: str


SearchMetric = Total | Distinct | Ratio


def aggregate_query(metrics: Sequence[SearchMetric], searches: str, keys: dict[str, str]) -> str:
    """Group a relation shaped like `fct_search` by `keys` (name to expression), with a column for each metric."""
    grouped = [f"{expression} as {identifier(name)}" for name, expression in keys.items()]
    grouped += [f"{m.aggregate} as {identifier(m.name)}" for m in metrics if not isinstance(m, Ratio)]
    return with_ratios(metrics, f"select {', '.join(grouped)} from {searches} group by {', '.join(keys.values())}")


def ratios(columns: Sequence[Column]) -> str:
    """The select list that computes each ratio among these columns from its two totals."""
    return ", ".join(
        f"{divide(identifier(c.numerator), identifier(c.denominator))} as {identifier(c.name)}"
        for c in columns
        if isinstance(c, Ratio)
    )


def with_ratios(metrics: Sequence[Metric], totals: str) -> str:
    """Add each ratio to a query that has its two totals."""
    return f"select {', '.join(filter(None, ['*', ratios(metrics)]))} from ({totals}) as totals"
