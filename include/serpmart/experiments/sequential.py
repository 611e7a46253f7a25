"""Asymptotic confidence sequences (Waudby-Smith et al.): intervals that stay valid when they are read every day."""

from dataclasses import dataclass
from math import ceil, exp, log, sqrt
from statistics import NormalDist

POWER = 0.8
_POWER_QUANTILE = NormalDist().inv_cdf(POWER)
_MOST_DAYS = 9999


@dataclass(frozen=True)
class Boundary:
    """The two-sided normal-mixture boundary, with `alpha` shared equally between `tests`."""

    alpha: float
    planned_users: int
    tests: int = 1

    def critical_value(self, users: float) -> float:
        """The interval's half-width in standard errors. For a fixed-horizon test it would be 1.96."""
        time = self._time(users)
        return sqrt((1 + 1 / time) * (log(1 + time) - 2 * log(self.alpha / self.tests)))

    def p_value(self, z: float, users: float, freedom: int = 1) -> float:
        """The p-value, below `alpha` exactly when the interval excludes 0. For a χ², give its root and `freedom`."""
        time = self._time(users)
        return exp(min(0.0, log(self.tests) + (freedom * log(1 + time) - z * z * time / (1 + time)) / 2))

    def days_needed(self, z: float, users: int, days: int) -> int:
        """More days to find, four times in five, an effect of `z` standard errors after `days`, at today's pace."""
        growth = 1.0
        # The critical value moves slowly with the sample, so this converges in a few rounds.
        for _ in range(12):
            growth = max(1.0, ((self.critical_value(users * growth) + _POWER_QUANTILE) / z) ** 2)
        return min(_MOST_DAYS, ceil(days * (growth - 1)))

    def _time(self, users: float) -> float:
        """nρ², with the ρ that makes the interval nearly tightest at the planned size."""
        level = -2 * log(self.alpha)
        return users * (level + log(level + 1)) / self.planned_users


# Tests the split and the draw of teams. `alpha` is the chance that a valid experiment is ever called faulty.
FAULTS = Boundary(alpha=0.01, planned_users=1000)
