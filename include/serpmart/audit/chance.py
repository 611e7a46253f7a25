"""Tests of whether an unusual count or share could be chance, so that small days are not blocked by noise."""

from collections.abc import Sequence
from dataclasses import dataclass

# A day is faulty only if chance gives one like it less often than this: once in five years or so.
_UNLIKELY = 1 / 2000
# One person makes several rows, so a count varies at least this many times as much as one of independent rows.
_LEAST_DISPERSION = 3
# The same for requests, of which one person makes more. It is also the most that is assumed for a small feed.
REQUEST_DISPERSION = 8
# Few visits do not explain the absence of this many clicks.
_MANY_CLICKS = 100
# Faults in the history must not hide the next one, so a large count is assumed to vary by at most 35% a day.
_MOST_RELATIVE_VARIANCE = 0.35**2


@dataclass(frozen=True)
class Forecast:
    """A negative binomial count."""

    mean: float
    dispersion: float  # variance ÷ mean

    @classmethod
    def of(cls, history: Sequence[tuple[int, int]], pages: int) -> "Forecast":
        """Predict the count for a day of `pages` pages. `history` has each earlier day's requests and count."""
        # A feed is expected only if most days had it. Then the empty days were faults, and are left out.
        days = [(requests, count) for requests, count in history if count]
        if len(days) * 2 <= len(history):
            return cls(0, _LEAST_DISPERSION)
        total = sum(count for _, count in days)
        rate = total / sum(requests for requests, _ in days)
        # Limited to the busiest day's count: a flood of searches, or a surface without tracking, adds no events.
        mean = min(pages * min(rate, 1), max(count for _, count in days))
        seen = sum((count - requests * rate) ** 2 / (requests * rate) for requests, count in days)
        most = REQUEST_DISPERSION + mean * _MOST_RELATIVE_VARIANCE
        dispersion = min(max(seen / max(len(days) - 1, 1), _LEAST_DISPERSION), most)
        # The rate is only an estimate, which widens the forecast.
        return cls(mean, dispersion * (1 + mean / total))

    def rules_out(self, count: int) -> bool:
        """Whether a count this far above or below the mean is too unlikely to be chance."""
        from scipy.special import betainc

        shape, success = self.mean / (self.dispersion - 1), 1 / self.dispersion
        if count <= self.mean:
            return bool(betainc(shape, count + 1, success) < _UNLIKELY)
        return bool(betainc(count, shape, 1 - success) < _UNLIKELY)

    def share(self, count: int, low: float, high: float = float("inf")) -> float | None:
        """Count ÷ mean. None where that is outside the limits, but could be so by chance."""
        if not self.mean:
            return None
        share = count / self.mean
        return share if low <= share <= high or self.rules_out(count) else None


def rules_out_no_events(expected_events: float) -> bool:
    """Whether a day with no event of any kind is too unlikely to be chance.

    The earlier days' spread is not used: it comes mostly from a few busy visits, which say little about an empty day.
    """
    return Forecast(expected_events, _LEAST_DISPERSION).rules_out(0)


def are_too_few_visits(visits: int, has_clicks: bool, expected_clicks: float) -> bool:
    """Whether it could be chance that none of the visits has a click or, on a day with clicks, at most one.

    Half of all visits are taken to have no click, unless they are served enough pages for many.
    """
    return expected_clicks < _MANY_CLICKS and (1 + visits * has_clicks) * 0.5**visits >= _UNLIKELY


def share_beyond_chance(part: float, whole: float, limit: float) -> float | None:
    """Part ÷ whole. None where that is over the limit, but a true share of half the limit could give it by chance."""
    if not whole:
        return None
    if part / whole <= limit:
        return part / whole
    from scipy.special import betainc

    # The binomial tail, with each person's rows as one trial.
    hits, misses = part / _LEAST_DISPERSION, (whole - part) / _LEAST_DISPERSION
    return part / whole if betainc(hits, misses + 1, limit / 2) < _UNLIKELY else None
