"""Rough standard errors from the marts' sums. They keep chance from being named as a cause. No alert uses them."""

from math import inf, sqrt

from serpmart.explain.groups import Group, Sums
from serpmart.explain.metrics import Splittable
from serpmart.metrics.search_metric import Total

# Searches are not independent: one user makes several similar ones. Variances are multiplied by these factors.
_RATE_DESIGN_EFFECT = 1.3
_VOLUME_DESIGN_EFFECT = 3


def rate_variance(group: Group, metric: Splittable) -> float:
    """The variance of the change in the group's rate."""
    if not (group.before.denominator and group.after.denominator):
        return inf
    spread = _RATE_DESIGN_EFFECT * _spread(group.before + group.after, metric)
    return spread * (1 / abs(group.before.denominator) + 1 / abs(group.after.denominator))


def _spread(sums: Sums, metric: Splittable) -> float:
    """The variance of what one unit of the denominator adds to the numerator."""
    rate = abs(sums.rate or 0)
    if metric.unit == "money" and sums.converted_searches:
        return 2 * rate * abs(sums.numerator) / sums.converted_searches
    if rate <= 1 and (metric.unit in ("ratio", "score") or (isinstance(metric, Total) and metric.counts_searches)):
        return rate * (1 - rate)
    return rate * max(rate, 1.5)


def share_z(group: Group, whole: Group) -> float:
    """The z score of the change in the group's share of the searches."""
    before, after = whole.before.searches, whole.after.searches
    pooled = (group.before.searches + group.after.searches) / (before + after)
    variance = _VOLUME_DESIGN_EFFECT * pooled * (1 - pooled) * (1 / before + 1 / after)
    return z_score(group.after.searches / after - group.before.searches / before, variance)


def volume_variance(group: Group) -> float:
    return _VOLUME_DESIGN_EFFECT * (group.before.searches + group.after.searches)


def z_score(change: float, variance: float) -> float:
    return abs(change) / sqrt(variance) if variance > 0 else 0.0
