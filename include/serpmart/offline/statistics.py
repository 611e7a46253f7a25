"""Intervals and paired tests over the scores of queries.

They use scipy.special, because importing scipy.stats takes longer than most evaluations.
"""

from collections.abc import Sequence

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


def t_test(differences: np.ndarray) -> float | None:
    """The two-sided p-value. None where the differences don't vary."""
    if np.ptp(differences) < TOLERANCE:
        return None
    t = differences.mean() / differences.std(ddof=1) * np.sqrt(len(differences))
    return float(2 * stdtr(len(differences) - 1, -abs(t)))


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
