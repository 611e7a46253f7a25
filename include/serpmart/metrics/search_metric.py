"""The three kinds of metric over searches, and the SQL expressions that compute them."""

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
    # A value counts once for each query that it comes with, so the queries' counts add up.
    # It is NULL on a day when no search on any surface has a query.
    is_per_query: bool = False

    @property
    def subject(self) -> str:
        """The value that is counted. A search's user is also its acting user, so metrics of both share a subject."""
        if self.of == "user_id":
            return "acting_user_id"
        # A normalised query can't hold the separator.
        return f"coalesce(query, '') || chr(31) || {self.of}" if self.is_per_query else self.of

    @property
    def is_counted(self) -> str:
        """Whether a search is counted, or NULL where that is unknown."""
        return f"case when ({self.of}) is not null then {self.where} end"

    def count_of(self, value: str) -> str:
        counted = value if self.where == "true" else f"case when {self.where} then {value} end"
        return f"case when count({self.is_counted}) > 0 then count(distinct {counted}) end"

    def count_marked(self, subject: str) -> str:
        """The count over rows with one subject each, where the column named after the metric holds `is_counted`."""
        return f"case when count({self.name}) > 0 then count({subject}) filter (where {self.name}) end"


@dataclass(frozen=True, kw_only=True)
class Ratio(Metric):
    """One total over another, each named by its column."""

    numerator: str
    denominator: str


SearchMetric = Total | Distinct | Ratio


def by_subject(metrics: Sequence[Distinct]) -> dict[str, list[Distinct]]:
    return {metric.subject: [m for m in metrics if m.subject == metric.subject] for metric in metrics}


def ratios(columns: Sequence[Column]) -> str:
    """The select list that computes each ratio among these columns from its two totals."""
    return ", ".join(
        f"{divide(identifier(c.numerator), identifier(c.denominator))} as {identifier(c.name)}"
        for c in columns
        if isinstance(c, Ratio)
    )
