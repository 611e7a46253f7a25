"""Deciding whether a change may ship."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from serpmart.base.errors import UsageError
from serpmart.metrics.ranking.names import DEFAULT_METRICS, parse_all
from serpmart.metrics.ranking.scoring import Choice
from serpmart.offline.evaluation import Result

if TYPE_CHECKING:
    from serpmart.offline.comparison import Comparison

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Check:
    run: str
    metric: str
    has_passed: bool
    finding: str  # continues a sentence that starts with the metric


@dataclass(frozen=True)
class _Limit:
    metric: str
    value: float
    is_floor: bool

    def check(self, result: Result) -> Check:
        score = result.means[self.metric]
        has_passed = (score - self.value if self.is_floor else self.value - score) >= -_ROUNDING
        side = "not " * has_passed + ("under" if self.is_floor else "over")
        return Check(result.name, self.metric, has_passed, f"is {score:.6g}, {side} {self.value:g}.")


class Gate:
    """`metrics` are those to score: the ones asked for, and any other that a limit names."""

    def __init__(self, asked: Sequence[str], floors: Iterable[str], ceilings: Iterable[str], if_worse: bool) -> None:
        self._choices = parse_all(asked or DEFAULT_METRICS)
        compared = parse_all(asked or DEFAULT_METRICS[:1]) if if_worse else {}
        self._compared = [
            label for label, choice in compared.items() if isinstance(choice, Choice) and choice.measure.is_relevance
        ]
        if if_worse and not self._compared:
            raise UsageError("--fail-if-worse needs a metric of relevance to compare, such as -m ndcg@10.")
        self._limits = [self._limit(text, True) for text in floors] + [self._limit(text, False) for text in ceilings]
        self.metrics = list(self._choices)

    def check(self, results: Sequence[Result], comparisons: "Sequence[Comparison]") -> list[Check]:
        """Of several runs, the first is the baseline, and no limit applies to it."""
        checks = [limit.check(result) for result in results[1:] or results for limit in self._limits]
        return checks + [_against_first(row) for row in comparisons if row.metric in self._compared]

    def _limit(self, text: str, is_floor: bool) -> _Limit:
        name, _, number = text.rpartition("=")
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not name or not math.isfinite(value) or len(choices := parse_all([name])) > 1:
            raise UsageError(f"'{text}' is not a limit. Write one metric and a number, as in ndcg@10=0.35.")
        ((label, choice),) = choices.items()
        label = next((known for known, same in self._choices.items() if same == choice), label)
        self._choices[label] = choice
        return _Limit(label, value, is_floor)


def _against_first(row: "Comparison") -> Check:
    change = f"changed by {row.difference:+.4f}"
    if row.pairs_to_settle and row.difference < 0:
        # It may be better. But a run of wrong items is all unjudged too, and must not pass.
        return Check(row.run, row.metric, False, f"{change}, and can't be judged yet. {row.reason}")
    return Check(row.run, row.metric, row.verdict != "worse", f"{change}: {row.verdict}. {row.reason}".rstrip())
