"""One variant against the control on one metric: the delta method, CUPED, Welch's test and Fieller's interval."""

from dataclasses import dataclass
from functools import cached_property
from math import copysign, sqrt

from scipy.special import stdtr, stdtrit

from serpmart.experiments.sums import PAST_DENOMINATOR, PAST_NUMERATOR, Sums, Vector

# With fewer, the CUPED slope fits the noise of a few users, and the variance is too low.
_LEAST_PAST_CONTRIBUTORS = 50


@dataclass(frozen=True)
class Estimate:
    """An arm's value after CUPED, and its variance per user."""

    users: int
    value: float
    user_variance: float

    @property
    def variance(self) -> float:
        return self.user_variance / self.users


@dataclass(frozen=True)
class Contrast:
    control: Estimate
    variant: Estimate
    # CUPED centres both arms on one estimated past. That error cancels in their difference, but not in their ratio.
    shared_variance: float
    variance_reduction: float | None

    @property
    def users(self) -> int:
        return self.control.users + self.variant.users

    @property
    def difference(self) -> float:
        return self.variant.value - self.control.value

    @property
    def lift(self) -> float | None:
        return self.difference / abs(self.control.value) if self.control.value else None

    @cached_property
    def error(self) -> float:
        return sqrt(self.control.variance + self.variant.variance)

    @cached_property
    def cautious_error(self) -> float:
        """The larger of Welch's error and the pooled one.

        A small arm that has none of the rare large values yet has both a mean and a variance that are too low.
        """
        one, other = self.control, self.variant
        return max(self.error, sqrt(one.user_variance / other.users + other.user_variance / one.users))

    def variance_at(self, ratio: float) -> float:
        """The variance of variant − ratio × control, enlarged as `cautious_error` is."""
        variance = self.variant.variance + ratio**2 * self.control.variance + (1 - ratio) ** 2 * self.shared_variance
        return variance * (self.cautious_error / self.error) ** 2

    @property
    def p_value(self) -> float:
        return float(2 * stdtr(self._degrees_of_freedom, -abs(self.difference) / self.error))

    def critical_value(self, alpha: float) -> float:
        return float(stdtrit(self._degrees_of_freedom, 1 - alpha / 2))

    def lift_interval(self, critical_value: float) -> tuple[float, float] | tuple[None, None]:
        """Fieller's interval for the lift. It has no bounds while the control's value might be 0."""
        control, variant, shared = self.control, self.variant, self.shared_variance
        critical_squared = critical_value**2
        a = control.value**2 - critical_squared * (control.variance + shared)
        b = control.value * variant.value - critical_squared * shared
        c = variant.value**2 - critical_squared * (variant.variance + shared)
        if a <= 0:
            return None, None
        spread = sqrt(max(0.0, b * b - a * c))
        low, high = sorted(copysign(1, control.value) * ((b + side * spread) / a - 1) for side in (-1, 1))
        return low, high

    @property
    def _degrees_of_freedom(self) -> float:
        return self.error**4 / sum(arm.variance**2 / (arm.users - 1) for arm in (self.control, self.variant))


def contrast(control: Sums, variant: Sums) -> Contrast | None:
    """Compare two arms. None where an arm has under two users or no value, or where every user has 0."""
    if not (control.has_variance and variant.has_variance):
        return None
    plain_variance = control.ratio_error**2 + variant.ratio_error**2
    if not plain_variance:
        return None
    both = control + variant
    expected = _expected_from_past(control, variant)
    one, other = (
        Estimate(
            arm.users,
            (arm.ratio or 0.0) - arm.total(expected) / arm.users,
            arm.variance(arm.influence - expected),
        )
        for arm in (control, variant)
    )
    reduction = 1 - (one.variance + other.variance) / plain_variance if expected.any() else None
    return Contrast(one, other, both.variance(expected) / both.users, reduction)


def _expected_from_past(*arms: Sums) -> Vector:
    """CUPED: the part of a user's influence that their past predicts. Its mean over the arms is 0."""
    both = arms[0] + arms[1]
    nothing = 0 * PAST_NUMERATOR
    if both.contributors(PAST_NUMERATOR) < _LEAST_PAST_CONTRIBUTORS or not both.total(PAST_DENOMINATOR):
        return nothing
    past = PAST_NUMERATOR - both.total(PAST_NUMERATOR) / both.total(PAST_DENOMINATOR) * PAST_DENOMINATOR
    # The same past for everyone predicts nothing, and its variance is only rounding error.
    if both.covariance(past, past) < both.variance(past):
        return nothing
    covariance = sum((arm.users - 1) * arm.covariance(arm.influence, past) for arm in arms)
    return covariance / sum((arm.users - 1) * arm.variance(past) for arm in arms) * past
