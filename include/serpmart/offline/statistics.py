"""Intervals and paired tests over the scores of queries.

They use scipy.special, because importing scipy.stats takes longer than most evaluations.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

# Scores that differ by less than this differ only by rounding.
TOLERANCE = 1e-12
_DRAWS = 10_000
_MOST_ENUMERATED = 16
_MOST_FLIPPED = 2048


def half_width(deviation: np.ndarray | float, count: np.ndarray | int) -> np.ndarray:
    """Half of the 95% t interval of a mean; NaN for a single value."""
    return stdtrit(count - 1, 0.975) * deviation / np.sqrt(count)


@dataclass(frozen=True)
class Estimate:
    """A mean over queries, with its standard error and degrees of freedom."""

    mean: float
    error: float
    freedom: int

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """The 95% t interval. A single query has none."""
        margin = float(stdtrit(self.freedom, 0.975)) * self.error
        return (self.mean - margin, self.mean + margin) if self.freedom else (None, None)

    @property
    def p_value(self) -> float | None:
        """Two-sided, against a mean of 0. None where the values don't vary."""
        return float(2 * stdtr(self.freedom, -abs(self.mean) / self.error)) if self.error > TOLERANCE else None


def estimate_mean(values: np.ndarray, weights: np.ndarray) -> Estimate:
    mean, terms = _error_terms(values, weights)
    count = len(values)
    return Estimate(mean, float(np.sqrt(terms @ terms * count / max(count - 1, 1))), count - 1)


def estimate_corrected(values: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> Estimate:
    """The prediction-powered mean of `values`, which are NaN except in a random sample of three queries or more.

    The sample's mean moves by how far its predictions are from those of all queries, times a slope. The slope is the
    one that gives the least variance, so useless predictions leave the sample's mean as it is.
    """
    is_known = ~np.isnan(values)
    count, share = int(is_known.sum()), float(is_known.mean())
    mean, terms = _error_terms(values[is_known], weights[is_known])
    guess, guess_terms = _error_terms(predicted[is_known], weights[is_known])
    slope = float(np.clip(terms @ guess_terms / max(guess_terms @ guess_terms, TOLERANCE**2), 0, 1))
    residuals = terms - slope * guess_terms
    # The error that would remain if every query's value were known, plus the error of predicting the unknown ones.
    variance = share * (terms @ terms) * count / (count - 1) + (1 - share) * (residuals @ residuals) * count / (
        count - 2
    )
    shift = float(np.average(predicted, weights=weights)) - guess
    return Estimate(mean + slope * shift, float(np.sqrt(variance)), count - 2)


def _error_terms(values: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The weighted mean, and each value's part in its error."""
    mean = float(np.average(values, weights=weights))
    return mean, (values - mean) * weights / weights.sum()


def randomisation_test(differences: np.ndarray) -> float:
    """The two-sided p-value of a sign-flip test. It is exact for a few differences, else from seeded draws."""
    sizes = np.sort(np.abs(differences[np.abs(differences) > TOLERANCE]))[::-1]
    observed = abs(differences.sum()) - 1e-9
    if len(sizes) <= _MOST_ENUMERATED:
        return float(np.mean(np.abs(_signs(len(sizes)) @ sizes) >= observed))
    random = np.random.default_rng(0)
    flipped, rest = sizes[:_MOST_FLIPPED], sizes[_MOST_FLIPPED:]
    # The sum of the remaining small differences is close to normal, so one draw replaces all their flips.
    sums = random.normal(0, np.sqrt(np.square(rest).sum()), _DRAWS)
    # A random byte picks one of the 256 signed sums of eight differences.
    for signed_sums in np.pad(flipped, (0, -len(flipped) % 8)).reshape(-1, 8) @ _signs(8).T:
        sums += signed_sums[random.integers(256, size=_DRAWS, dtype=np.uint8)]
    return float((np.sum(np.abs(sums) >= observed) + 1) / (_DRAWS + 1))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down correction. None stays None, and is not counted as a test."""
    made = sorted(p for p in p_values if p is not None)
    stepped = np.maximum.accumulate([min(1.0, p * (len(made) - rank)) for rank, p in enumerate(made)])
    corrected = dict(zip(made, stepped.tolist(), strict=True))
    return [None if p is None else corrected[p] for p in p_values]


def _signs(count: int) -> np.ndarray:
    return 1 - 2 * (np.arange(2**count)[:, None] >> np.arange(count) & 1)
