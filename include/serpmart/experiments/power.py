"""The days that a test will need, from how the precision of a metric grew over recent days."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from serpmart.config.experiments import Plan
from serpmart.experiments.contrast import contrast
from serpmart.experiments.sequential import POWER, Boundary
from serpmart.experiments.sums import DENOMINATOR, NUMERATOR, Sums, Vector
from serpmart.experiments.verdict import LEAST_CONTRIBUTORS, LEAST_USERS, find_name

MOST_DAYS = 365
_PATHS = 4000


@dataclass(frozen=True)
class Growth:
    """What all users together give after each day of a test, up to `MOST_DAYS`."""

    users: Vector
    contributors: Vector
    variance: Vector

    @classmethod
    def of(cls, searches: Sequence[float], measured: Sequence[tuple[float, float, float]]) -> "Growth":
        """Extend the running totals of searches, and each day's users, contributors and variance, to later days.

        The variance is a ÷ searches + b. Chance gives the first part. The second comes from lasting differences
        between users who return, and more days don't remove it.
        """
        users, contributors, variance = np.transpose(measured)
        half = len(searches) // 2 - 1
        step = searches[-1] / max(searches[half], 1)
        times = np.arange(len(searches) + 1, MOST_DAYS + 1) / len(searches)

        def extended(count: Vector) -> Vector:
            rate = np.log(count[-1] / count[half]) / np.log(step) if count[half] and step > 1 else 1
            return np.r_[count, count[-1] * times ** np.clip(rate, 0, 1)]

        by_chance = np.clip((variance[half] - variance[-1]) / (step - 1), 0, variance[-1]) if step > 1 else 0
        later = variance[-1] - by_chance * (1 - 1 / times)
        return cls(extended(users), extended(contributors), np.r_[variance, later])


@dataclass(frozen=True)
class Duration:
    days: int
    users: int


def metric_growth(searches: Sequence[float], days: Sequence[Sums]) -> Growth:
    """From a metric's sums over all users up to each day. The variance is after CUPED, and relative to the value."""

    def variance(sums: Sums) -> float:
        found = contrast(sums, sums)
        return found.control.variance / found.control.value**2 if found and found.control.value else np.inf

    return Growth.of(searches, [(sums.users, sums.contributors(NUMERATOR), variance(sums)) for sums in days])


def preference_growth(searches: Sequence[float], days: Sequence[Sums], taste_variance: float) -> Growth:
    """From the sums, over users who clicked, of the searches that would not be ties and of the clicked searches.

    `taste_variance` is the variance of users' own preferences, which each of a user's searches repeats.
    """

    def variance(sums: Sums) -> float:
        clicked = sums.total(DENOMINATOR)
        pairs = sums.squares(DENOMINATOR) - clicked
        return (sums.total(NUMERATOR) + taste_variance * pairs) / clicked**2 if clicked else np.inf

    return Growth.of(searches, [(sums.users, sums.contributors(DENOMINATOR), variance(sums)) for sums in days])


def ab_duration(growth: Growth, lift: float, plan: Plan, traffic: float = 1) -> Duration | None:
    """For the smallest variant of the plan's split, with this share of all users in the test."""
    split = dict(plan.split) or {plan.control: 1, "": 1}
    total = sum(split.values())
    control = split.pop(find_name(list(split), plan.control) or max(split, key=split.__getitem__))
    small, large = sorted(traffic * weight / total for weight in (control, min(split.values())))
    # A lift widens the variant's spread. The verdict's error assumes that the smaller arm has the wider one.
    variance = growth.variance * ((1 + lift) / small + 1 / large)
    boundary = Boundary(plan.alpha, plan.planned_users, len(split))
    days = _days_to_find(lift, variance, boundary, growth.users * (small + large), _is_enough(growth, small))
    return Duration(days, round(traffic * growth.users[days - 1])) if days else None


def interleaving_duration(growth: Growth, preference: float, plan: Plan, traffic: float = 1) -> Duration | None:
    boundary, users = Boundary(plan.alpha, plan.planned_users), traffic * growth.users
    days = _days_to_find(preference, growth.variance / traffic, boundary, users, _is_enough(growth, traffic))
    return Duration(days, round(users[days - 1])) if days else None


def _is_enough(growth: Growth, share: float) -> np.ndarray:
    return (growth.users * share >= LEAST_USERS) & (growth.contributors * share >= LEAST_CONTRIBUTORS)


def _days_to_find(effect: float, variance: Vector, boundary: Boundary, users: Vector, is_enough: Vector) -> int | None:
    """The first day by which a test that is read daily has found the effect with the chance `POWER`.

    An estimate ÷ its variance moves as a Brownian motion whose time is 1 ÷ the variance.
    """
    information = np.maximum.accumulate(1 / variance)
    scores, is_found = np.zeros(_PATHS), np.zeros(_PATHS, bool)
    for day, gain in enumerate(np.diff(information, prepend=0)):
        scores += effect * gain + np.sqrt(gain) * _noise()[day]
        if is_enough[day]:
            is_found |= scores > boundary.critical_value(users[day]) * np.sqrt(information[day])
        if is_found.mean() >= POWER:
            return day + 1
    return None


@cache
def _noise() -> Vector:
    """Seeded, so that the answer is repeatable. Each path also has its mirror image, which makes the share steadier."""
    half = np.random.default_rng(0).standard_normal((MOST_DAYS, _PATHS // 2))
    return np.c_[half, -half]
