"""Another policy's CTR, from impressions weighted by its chance of showing them over the logged propensity."""

from statistics import NormalDist

from serpmart.experiments.sums import NUMERATOR, Sums

_CRITICAL_VALUE = NormalDist().inv_cdf(0.975)


def estimate(name: str, weighted_clicks: Sums) -> dict[str, float | None]:
    """IPS where the denominator is impressions; self-normalised IPS where it is their weights."""
    value = weighted_clicks.ratio
    # Without a click the variance is 0, which would claim certainty.
    if value is None or not weighted_clicks.has_variance or not weighted_clicks.total(NUMERATOR):
        return {name: value}
    margin = _CRITICAL_VALUE * weighted_clicks.ratio_error
    return {name: value, f"{name}_low": max(0.0, value - margin), f"{name}_high": value + margin}
