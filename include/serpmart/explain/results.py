"""What an explanation holds."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from serpmart.base.periods import Period
from serpmart.base.tables import Metric
from serpmart.explain.result_changes import ResultChanges
from serpmart.explain.scope import Segment

# `rate` is a change in the metric's rate that zero hits, tracking and latency don't explain.
CauseKind = Literal["zero_hits", "tracking", "latency", "rate", "mix", "traffic"]
QUERY = "query"
TOP_CATEGORY = "top_category"
RANKER = "ranker"
HOUR = "hour"
# A query with this share of the change has its results compared, even if no cause names it.
_LARGE_PART = 0.15


@dataclass(frozen=True)
class Part:
    """One group's part in the change. `before` and `after` are its own values of the metric."""

    group: str | None  # None for the rare queries, pooled
    searches_before: float
    searches_after: float
    before: float | None
    after: float | None
    mix: float
    rate: float

    @property
    def effect(self) -> float:
        return self.mix + self.rate


@dataclass(frozen=True)
class Split:
    """The whole change by one dimension, largest part first. `mix` + `rate` is the change."""

    dimension: str
    parts: list[Part]

    @property
    def mix(self) -> float:
        return sum(part.mix for part in self.parts)

    @property
    def rate(self) -> float:
        return sum(part.rate for part in self.parts)


@dataclass(frozen=True)
class Cause:
    """One cause of the change. `group` is None where all searches changed. Causes of different dimensions can overlap.

    `before` and `after` are the evidence: the zero-hit rate, clicks per search, mean latency, the metric itself, the
    group's share or its searches, in the order of the kinds.
    """

    kind: CauseKind
    dimension: str | None
    group: str | None
    effect: float
    share: float
    before: float | None
    after: float | None
    queries: tuple[str, ...] = ()  # those that moved most, for a category
    is_new: bool = False  # the group is new, so `before` is of the searches that it replaced


@dataclass(frozen=True)
class Companion:
    """Something else that changed between the two periods."""

    kind: Literal["zero_hits", "latency", "slow_hours", "errors", "index_lag", "ranker_share", "tracking", "unmatched"]
    subject: str
    before: float
    after: float


@dataclass(frozen=True)
class Explanation:
    """`day` and `against` are the last days of the two periods. Without `periods`, they are the only ones."""

    metric: Metric
    surface: str
    day: date
    against: date
    before: float
    after: float
    is_beyond_noise: bool
    causes: list[Cause]
    companions: list[Companion]
    splits: list[Split]
    # What changed in the results of the query that was asked about, or of those that the causes name.
    results: list[ResultChanges] = field(default_factory=list)
    query: str | None = None
    segment: Segment | None = None
    periods: tuple[Period, Period] | None = None
    # The days with searches in each.
    day_counts: tuple[int, int] = (1, 1)

    @property
    def period(self) -> Period:
        return self.periods[0] if self.periods else Period.day(self.day)

    @property
    def against_period(self) -> Period:
        return self.periods[1] if self.periods else Period.day(self.against)

    def queries_of(self, cause: Cause) -> list[str]:
        """The queries whose results may be behind a cause."""
        if cause.kind != "rate":
            return []
        if cause.dimension == QUERY:
            return [] if cause.group is None else [cause.group]
        if self.query is not None:
            return [self.query]
        parts = [part for split in self.splits if split.dimension == QUERY for part in split.parts]
        large = [part.group for part in parts if part.group and part.rate * self.change > _LARGE_PART * self.change**2]
        return list(cause.queries) or large

    @property
    def change(self) -> float:
        return self.after - self.before
