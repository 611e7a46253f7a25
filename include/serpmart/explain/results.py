"""What an explanation holds."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from serpmart.base.tables import Metric

# `rate` is a change in the metric's rate that zero hits, tracking and latency don't explain.
CauseKind = Literal["zero_hits", "tracking", "latency", "rate", "mix", "traffic"]
QUERY = "query"
TOP_CATEGORY = "top_category"
RANKER = "ranker"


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
    """Something else that changed between the two days."""

    kind: Literal["zero_hits", "latency", "slow_hours", "errors", "index_lag", "ranker_share", "tracking", "unmatched"]
    subject: str
    before: float
    after: float


@dataclass(frozen=True)
class Explanation:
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

    @property
    def change(self) -> float:
        return self.after - self.before
