"""Whether a run is better or worse than the first, and if neither, why."""

from dataclasses import dataclass
from typing import Literal

from serpmart.base.errors import format_count
from serpmart.metrics.ranking.measures import Measure
from serpmart.offline.statistics import TOLERANCE, Estimate

Verdict = Literal["better", "worse", "no winner"]
_ALPHA = 0.05


@dataclass(frozen=True)
class Doubt:
    """The mean difference if unjudged items favour the first run, and if they favour the other; and their count."""

    low: Estimate
    high: Estimate
    pairs: int

    def prevents_verdict(self, difference: float, is_significant: bool) -> bool:
        """Whether some grades of the unjudged items would undo a significant difference, or make one."""
        if is_significant:
            adverse = self.low if difference > 0 else self.high
            return adverse.mean * difference <= 0 or not _is_clear(adverse)
        return _is_clear(self.low) or _is_clear(self.high)


def decide(difference: float, p_value: float, doubt: Doubt | None, measure: Measure) -> tuple[Verdict, str, int | None]:
    """Return the verdict, the reason if there is no winner, and the pairs to grade if those are the reason."""
    is_significant = p_value < _ALPHA
    if not measure.is_relevance:
        return "no winner", "This measure describes the judgments, not the results.", None
    if doubt and doubt.pairs and doubt.prevents_verdict(difference, is_significant):
        reason = (
            f"Unjudged items could put the difference anywhere from {doubt.low.mean:+.4f} to {doubt.high.mean:+.4f}. "
            f"Grading {format_count(doubt.pairs, 'pair')} would settle it: see `serpmart judge`."
        )
        return "no winner", reason, doubt.pairs
    if not is_significant:
        return "no winner", "The difference is within what chance gives on this many queries.", None
    return "better" if difference > 0 else "worse", "", None


def _is_clear(estimate: Estimate) -> bool:
    return abs(estimate.mean) > TOLERANCE and (estimate.p_value or 0) < _ALPHA
