"""Scores from a model's grades on all queries, corrected by people's grades on some."""

from dataclasses import dataclass

import numpy as np

from serpmart.offline.statistics import estimate_corrected, estimate_mean


@dataclass(frozen=True)
class SourceScores:
    """A run's scores for one metric and each query, by who gave the grades."""

    people: np.ndarray  # NaN where they graded nothing
    model: np.ndarray
    merged: np.ndarray

    @classmethod
    def of(cls, people: np.ndarray, model: np.ndarray, merged: np.ndarray) -> "SourceScores":
        """A query for which the model graded nothing is predicted to score 0."""
        return cls(people, np.nan_to_num(model), merged)

    def trusted(self, has_gaps: bool) -> np.ndarray:
        """The scores of people's queries. Where people left items ungraded, the model's grades fill the gaps."""
        return np.where(np.isnan(self.people), np.nan, self.merged) if has_gaps else self.people


def correct(scores: SourceScores, has_gaps: bool, weights: np.ndarray | None) -> tuple[float, str]:
    """Return the corrected mean, and words that give it with its interval, beside what each source gives alone."""
    trusted = scores.trusted(has_gaps)
    is_known = ~np.isnan(trusted)
    weights = np.ones(len(trusted)) if weights is None else weights
    corrected = estimate_corrected(trusted, scores.model, weights)
    alone = estimate_mean(trusted[is_known], weights[is_known])
    both, people = ("{:.4f} (95% from {:.4f} to {:.4f})".format(e.mean, *e.interval) for e in (corrected, alone))
    model = np.average(scores.model, weights=weights)
    return corrected.mean, f"{both}. People's {is_known.sum():,} queries alone give {people}, the model {model:.4f}."
