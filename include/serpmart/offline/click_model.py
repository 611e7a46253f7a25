"""The position-based click model: P(click) = P(the position is examined) × the item's appeal for the query."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

# A position's bias counts as identified where the standard error of its logarithm is under this.
_MOST_ERROR = 0.25
# The prior's standard deviation for the step in log bias between two positions, around the step in raw click rates.
_STEP_DEVIATION = 0.5
_MOST_NEWTON_STEPS = 100
# The lowest and highest shape of the gamma prior. The shape acts as a number of clicks.
_PRIOR_CLICKS = (0.5, 50.0)
# The prior's standard deviation for the intercept and slope of the regression.
_LINE_DEVIATION = 0.5


@dataclass(frozen=True)
class Bias:
    """Each position's bias, relative to the highest position that has a click."""

    weight: np.ndarray
    log_error: np.ndarray
    is_identified: np.ndarray


def fit_bias(impressions: np.ndarray, clicks: np.ndarray) -> Bias:
    """Fit each position's bias. Both arguments are matrices of query-item pair × position.

    The split of a pair's clicks over positions depends on the bias, and not on the pair's appeal. So the fit uses only
    pairs that were shown at several positions. Where there are too few, it returns the raw click rates.
    """
    width = impressions.shape[1]
    weight, log_error, is_identified = np.zeros(width), np.full(width, np.inf), np.zeros(width, dtype=bool)
    clicked = np.flatnonzero(clicks.sum(axis=0))
    if len(clicked):
        shown, hits = impressions[:, clicked], clicks[:, clicked]
        raw = np.log(hits.sum(axis=0) / shown.sum(axis=0))
        has_moved = (np.count_nonzero(shown, axis=1) > 1) & hits.any(axis=1)
        fitted, log_error[clicked] = _maximise(shown[has_moved], hits[has_moved], raw - raw[0])
        is_identified = log_error < _MOST_ERROR
        if is_identified.sum() == 1:
            fitted, is_identified[:] = raw - raw[0], False
        weight[clicked] = np.exp(fitted)
    return Bias(weight, log_error, is_identified)


def smooth(
    clicks: np.ndarray, expected: np.ndarray, usual: np.ndarray, weight: np.ndarray | float = 1
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean and 95% interval of each pair's clicks ÷ expected clicks, under a gamma prior fitted to all the pairs.

    `usual` is the clicks that a pair would get at the raw click rates of its positions. The prior's mean follows it,
    because items lower down are mostly worse. With one mean for all, a rarely seen item would be rated too high.
    `weight` is the number of equal pairs that each entry represents.
    """
    shape, mean = _fit_prior(clicks, expected, np.log(usual / expected), weight)
    rate = expected * (1 + shape / mean)
    counts, which = np.unique(clicks, return_inverse=True)
    low, high = (gammaincinv(shape + counts, share)[which] / rate for share in (0.025, 0.975))
    return (shape + clicks) / rate, low, high


def _fit_prior(
    clicks: np.ndarray, expected: np.ndarray, log_usual: np.ndarray, weight: np.ndarray | float
) -> tuple[float, np.ndarray]:
    """Return the prior's shape and each pair's mean clicks, from a negative binomial regression on `log_usual`.

    The regression line starts at the raw click rates, and stays near them if there are few pairs.
    """
    terms, start = np.stack([np.ones_like(log_usual), log_usual]), np.array([0.0, 1.0])
    line, shape = start.copy(), 1.0
    for _ in range(_MOST_NEWTON_STEPS):
        mean = expected * np.exp(line[0] + line[1] * log_usual)
        damping = shape / (shape + mean)
        slope = np.einsum("ij,j->i", terms, weight * damping * (clicks - mean)) - (line - start) / _LINE_DEVIATION**2
        curvature = weight * damping * mean * (shape + clicks) / (shape + mean)
        information = np.einsum("ij,kj->ik", terms * curvature, terms)
        move = np.linalg.solve(information + np.eye(2) / _LINE_DEVIATION**2, slope)
        excess = weight * np.square(damping) * (np.square(clicks - mean) - clicks)
        spread = excess.sum() / (weight * np.square(damping * mean)).sum()
        last_shape, shape = shape, float(np.clip(1 / max(spread, 1e-9), *_PRIOR_CLICKS))
        size = np.abs(move).max()
        line += move / max(1, 2 * size)
        if max(size, abs(shape / last_shape - 1)) < 1e-4:
            break
    return shape, mean


def _maximise(shown: np.ndarray, hits: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the log bias and its standard errors, by Newton's method. The first position is fixed at 0."""
    steps = np.diff(np.eye(len(start)), axis=0)
    prior = steps.T @ steps / _STEP_DEVIATION**2
    totals, log_bias = hits.sum(axis=1, keepdims=True), start.copy()
    for _ in range(_MOST_NEWTON_STEPS):
        shares = shown * np.exp(log_bias)
        shares /= shares.sum(axis=1, keepdims=True)
        expected = totals * shares
        # einsum uses one thread. `@` uses several, which waste much CPU time on a busy machine.
        information = np.diag(expected.sum(axis=0)) - np.einsum("ij,ik->jk", expected, shares)
        slope = (hits - expected).sum(axis=0) - prior @ (log_bias - start)
        move = np.linalg.solve((information + prior)[1:, 1:], slope[1:])
        size = np.abs(move).max(initial=0)
        log_bias[1:] += move / max(1, 2 * size)
        if size < 1e-10:
            break
    variances = np.diag(np.linalg.inv(information[1:, 1:] + 1e-6 * np.eye(len(start) - 1)))
    return log_bias, np.sqrt(np.concatenate([[0], variances]))
