"""A day's expected value and normal range, predicted from earlier days, for many series at once.

Everything is done on square roots, where a count's noise is nearly normal and doesn't depend on its size.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtrit

WEEKS = 5
HISTORY_DAYS = 7 * WEEKS
LEAST_DAYS = 5
# The assumed day-to-day variation weighs as much as this many observed days.
_PRIOR_DAYS = 4
# A squared deviation this many times the typical one is an outlier, and is left out of the variance.
_OUTLYING = 6
_MEAN_OF_THE_REST = 0.9  # of χ² with one degree of freedom, below that
_MEDIAN_OF_CHI_SQUARED = 0.455
# Chance seldom makes this many days in a row outlying on one side.
_STREAK_DAYS = 3
# A day of the latest week that was this many standard errors from its own forecast was an incident.
_INCIDENT_Z = 3
# The variance of the median of n normal values is at most this many times that of their mean.
_MEDIAN_LOSS = np.pi / 2


@dataclass(frozen=True)
class Forecast:
    """One entry for each series. All are NaN where the history is too short."""

    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray
    z_score: np.ndarray
    days: np.ndarray
    same_weekdays: np.ndarray
    # How many days back an ordinary day lies, on the same weekday if possible.
    ordinary_lag: np.ndarray


def forecast(
    numerator: np.ndarray, denominator: np.ndarray, variance: np.ndarray, variation: np.ndarray, tail: np.ndarray
) -> Forecast:
    """Forecast the last day. The matrices are series × day: HISTORY_DAYS earlier days (NaN if unusable), then that day.

    `variance` is the numerator's sampling variance. `variation` is the relative day-to-day standard deviation that is
    assumed until the history shows it. An ordinary day passes each limit with the chance `tail`.

    The latest week's days are judged first, in turn, so that its incidents don't widen the normal range.
    """
    figures = np.pad([numerator, denominator, variance], ((0, 0), (0, 0), (7, 0)), constant_values=np.nan)
    incidents = np.zeros(figures.shape[1:], bool)
    for first in range(8):
        day = first + HISTORY_DAYS
        predicted = _forecast(figures[..., first : day + 1], incidents[:, first:day], variation, tail)
        incidents[:, day] = np.abs(predicted.z_score) > _INCIDENT_Z
    return predicted


def _forecast(figures: np.ndarray, incidents: np.ndarray, variation: np.ndarray, tail: np.ndarray) -> Forecast:
    numerator, denominator, variance = figures
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        roots = _root(numerator / denominator)
        dispersion = np.where(numerator != 0, variance / np.abs(numerator), np.nan)
        usual = _first_known(_median(dispersion[:, :-1]), dispersion[:, -1], 1)
        sampling = np.fmax(dispersion, usual[:, None]) / (4 * np.abs(denominator))
        past, today = roots[:, :-1], roots[:, -1]
        past_sampling = usual * _median(np.where(np.isnan(past), np.nan, 1 / (4 * np.abs(denominator[:, :-1]))))

        # Unusual days that are most of a week are a lasting change, or the metric's normal variation.
        incidents = incidents & (incidents.sum(axis=1, keepdims=True) <= 3)
        calm = np.where(incidents, np.nan, past)
        weeks = calm.reshape(len(past), WEEKS, 7)
        week_levels = np.where(_count(weeks) >= 3, _median(weeks), np.nan)[..., None]
        in_week = weeks - week_levels
        assumed = (variation * _median(_latest_week(past)) / 2) ** 2
        spread, daily, freedom = _day_to_day(calm, in_week.reshape(past.shape), past_sampling, assumed)
        ordinary = past_sampling + daily
        # Keep an incident as its weekday's only value, as it may be usual. Among three, the median ignores it.
        is_outvoted = np.sum(~np.isnan(past.reshape(weeks.shape)), axis=1, keepdims=True) == 2
        in_week = np.where(is_outvoted, in_week, past.reshape(weeks.shape) - week_levels)
        offsets, offset_variance, same_weekdays = _weekdays(in_week, spread, ordinary, assumed)

        recent = np.where(incidents, np.nan, _latest_week(past - np.tile(offsets, WEEKS)))
        level = _median(recent)
        total = sampling[:, -1] + daily + _MEDIAN_LOSS * ordinary / _count(recent) + offset_variance
        # Only the day-to-day part is estimated, so the less it matters, the nearer the error is to normal.
        margin = -stdtrit(freedom * np.minimum(total / daily, 4), tail) * np.sqrt(total)
        centre = level + offsets[:, 0]
        # One or two earlier Mondays may both have been unusual, so the plain level counts as normal too.
        other = np.where(same_weekdays < 3, level, centre)
        lower, upper = np.minimum(centre, other), np.maximum(centre, other)
        one_event = usual / np.abs(denominator[:, -1])
        low, high = _square(lower - margin) - one_event, _square(upper + margin) + one_event
        low = np.where((past < 0).any(axis=1) | (today < 0), low, np.maximum(low, 0))
        z_score = np.where(total > 0, (today - centre) / np.sqrt(total), np.nan)
        is_ordinary = np.abs(past - centre[:, None]) <= 2 * np.sqrt(total)[:, None]

    days = _count(past)
    limits = [np.where(days >= LEAST_DAYS, figure, np.nan) for figure in (_square(centre), low, high, z_score)]
    return Forecast(*limits, days, same_weekdays, _ordinary_lag(past, is_ordinary))  # type: ignore[call-arg]


def _day_to_day(
    past: np.ndarray, in_week: np.ndarray, sampling: np.ndarray, assumed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The variance within weeks; the variance from day to day beyond sampling and weekday; its degrees of freedom."""
    spread, spread_days = _mean_square(in_week**2, sampling + assumed, in_week**2)
    calm = _without_incidents(past, sampling + assumed)
    weekly, weekly_days = _mean_square(_week_on_week(past), sampling + assumed, _week_on_week(calm))
    has_weeks = weekly_days >= 4
    measured = _first_known(np.where(has_weeks, weekly, spread), 0)
    # Neighbouring differences share a day, so each is worth less than a day.
    days = 0.7 * np.where(has_weeks, weekly_days, spread_days)
    daily = (_PRIOR_DAYS * assumed + days * np.maximum(measured - sampling, assumed / 4)) / (_PRIOR_DAYS + days)
    return spread, daily + np.finfo(float).tiny, _PRIOR_DAYS + days


def _week_on_week(past: np.ndarray) -> np.ndarray:
    return (past[:, 7:] - past[:, :-7]) ** 2 / 2


def _without_incidents(past: np.ndarray, least_typical: np.ndarray) -> np.ndarray:
    """Remove the days that are far from their weekday's median, in a series that has several of them in a row.

    A bad week is a fifth of the days, which barely moves a median, but it is in half of the week-on-week differences.
    """
    usual = _median(past.reshape(len(past), WEEKS, 7).transpose(0, 2, 1))
    gaps = past - np.tile(usual, WEEKS)
    sides = np.where(gaps**2 > _outlying(gaps**2, least_typical), np.sign(gaps), 0)
    runs = np.abs(sliding_window_view(sides, _STREAK_DAYS, axis=1).sum(axis=-1))
    has_streak = (runs == _STREAK_DAYS).any(axis=1, keepdims=True)
    return np.where(has_streak & (sides != 0), np.nan, past)


def _weekdays(
    in_week: np.ndarray, spread: np.ndarray, ordinary: np.ndarray, assumed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each weekday's offset, the judged day's first, shrunk towards 0 by the part that could be noise.

    Then, for the judged weekday, the offset's variance and how often that weekday was seen.
    """
    by_weekday = in_week.transpose(0, 2, 1)
    seen, offsets = _count(by_weekday), _median(by_weekday)
    # Where two weeks disagree, the one further from 0 had an incident.
    lowest, highest = np.fmin.reduce(by_weekday, axis=-1), np.fmax.reduce(by_weekday, axis=-1)
    is_split = (seen == 2) & ((highest - lowest) ** 2 / 2 > _OUTLYING * ordinary[:, None])
    offsets = np.where(is_split, np.clip(0, lowest, highest), offsets)
    error = ordinary[:, None] * np.where(seen > 2, _MEDIAN_LOSS, 1) / seen
    pattern = np.fmax(np.fmax(spread - ordinary, 0)[:, None], offsets**2 - 2 * error)
    trust = _first_known(pattern / (pattern + error), 0)
    variance = np.where(seen[:, 0] > 0, (trust * error)[:, 0], pattern[:, 0] + 4 * assumed)
    return _first_known(trust * offsets, 0), variance, seen[:, 0]


def _outlying(squares: np.ndarray, least_typical: np.ndarray) -> np.ndarray:
    return _OUTLYING * np.fmax(_median(squares) / _MEDIAN_OF_CHI_SQUARED, least_typical)[:, None]


def _mean_square(squares: np.ndarray, least_typical: np.ndarray, calm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the count of the squares that are not outliers. The `calm` squares set the limit."""
    is_kept = squares <= _outlying(calm, least_typical)
    kept = is_kept.sum(axis=1)
    return np.where(is_kept, squares, 0).sum(axis=1) / kept / _MEAN_OF_THE_REST, kept


def _ordinary_lag(past: np.ndarray, is_ordinary: np.ndarray) -> np.ndarray:
    lags = np.arange(HISTORY_DAYS, 0, -1)
    merit = 4 * ~np.isnan(past) + 2 * is_ordinary + (is_ordinary & np.isin(lags, (7, 14))) - lags / 100
    return lags[merit.argmax(axis=1)]


def _latest_week(past: np.ndarray) -> np.ndarray:
    """The latest seven usable days. A lasting change is the new level once it has held for four."""
    later_days = np.cumsum(~np.isnan(past[:, ::-1]), axis=1)[:, ::-1]
    return np.where(later_days <= 7, past, np.nan)


def _count(values: np.ndarray) -> np.ndarray:
    return np.sum(~np.isnan(values), axis=-1)


def _median(values: np.ndarray) -> np.ndarray:
    """The median along the last axis, ignoring NaN. numpy's own is far slower, and warns where all are NaN."""
    count = _count(values)[..., None]
    middle = np.concatenate([np.maximum(count - 1, 0) // 2, count // 2], axis=-1)
    return np.take_along_axis(np.sort(values, axis=-1), middle, axis=-1).mean(axis=-1)


def _first_known(values: np.ndarray, *others: np.ndarray | float) -> np.ndarray:
    for other in others:
        values = np.where(np.isnan(values), other, values)
    return values


def _root(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), np.sign(values) * np.sqrt(np.abs(values)), np.nan)


def _square(roots: np.ndarray) -> np.ndarray:
    return roots * np.abs(roots)
