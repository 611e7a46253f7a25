"""Sums over users, from which the mean and variance of any linear combination of their values follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

# A user's terms: 1, a metric's numerator and denominator, and the same two before the experiment.
ONE, NUMERATOR, DENOMINATOR, PAST_NUMERATOR, PAST_DENOMINATOR = np.eye(5)
# A variance below this share of its sum of squares is rounding error.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Sums:
    """`products[i, j]` is the sum over users of term i times term j."""

    products: NDArray[np.float64]

    @classmethod
    def of_products(cls, products: Sequence[Sequence[float]]) -> Self:
        """Build from the products of the first terms. The other terms are 0."""
        whole = np.zeros((len(ONE), len(ONE)))
        whole[: len(products), : len(products)] = products
        return cls(whole)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.products + other.products)

    def among(self, users: float) -> "Sums":
        """The same sums over fewer users. The users that are left out must have 0 in every term."""
        products = self.products.copy()
        products[0, 0] = users
        return Sums(products)

    @cached_property
    def users(self) -> int:
        return round(self.products[0, 0])

    def total(self, mix: Vector) -> float:
        return float(self.products[0] @ mix)

    def squares(self, mix: Vector) -> float:
        return float(mix @ self.products @ mix)

    def covariance(self, one: Vector, other: Vector) -> float:
        return float(one @ self._covariances @ other)

    def variance(self, mix: Vector) -> float:
        """The variance, at least as large as rounding error, so that rounding is never a significant difference."""
        return max(self.covariance(mix, mix), _ROUNDING * float(mix**2 @ self.products.diagonal()) / self.users)

    def contributors(self, mix: Vector) -> float:
        """Kish's effective number of users who add to the total. For a value of 0 or 1, the number of ones."""
        squares = self.squares(mix)
        return self.total(mix) ** 2 / squares if squares else 0.0

    @cached_property
    def ratio(self) -> float | None:
        denominator = self.total(DENOMINATOR)
        return self.total(NUMERATOR) / denominator if denominator else None

    @cached_property
    def has_variance(self) -> bool:
        return self.users > 1 and self.ratio is not None

    @cached_property
    def influence(self) -> Vector:
        """The combination whose mean has the same variance as the ratio (the delta method)."""
        denominator = self.total(DENOMINATOR)
        return (NUMERATOR - self.total(NUMERATOR) / denominator * DENOMINATOR) * self.users / denominator

    @cached_property
    def ratio_error(self) -> float:
        return (self.variance(self.influence) / self.users) ** 0.5

    @cached_property
    def _covariances(self) -> NDArray[np.float64]:
        totals = self.products[0]
        return (self.products - np.outer(totals, totals) / self.users) / (self.users - 1)
