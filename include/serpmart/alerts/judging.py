"""Judging the watched figures of some days against the days before each."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from serpmart.alerts.baseline import HISTORY_DAYS, Forecast, forecast
from serpmart.alerts.watched import floor_of, is_total, may_need_events, waits_for_final_day, watched
from serpmart.base.days import day_range
from serpmart.base.tables import Metric
from serpmart.config import Settings
from serpmart.explain.rows import Row

# How the day's chance of a false alarm is shared out. The rest is for the sample-ratio check.
SHARES = {"metric": 0.55, "segment": 0.2, "offline": 0.2}
_KEY = ["surface", "subject", "metric"]


@dataclass(frozen=True)
class Calendar:
    published: Set[date]
    final: Set[date]
    # Days whose logs stop early, and may go on in the next delivery.
    cut_short: Set[date]
    # Days whose clicks stop early.
    events_cut_short: Set[date] = frozenset()


def judge(series: pd.DataFrame, days: Sequence[date], calendar: Calendar, settings: Settings) -> Iterator[Row]:
    """Rows of mart_alert_daily. `series` is state_alert_series, from HISTORY_DAYS before the first day to the last."""
    metrics = watched(settings)
    series = series[series["metric"].isin(list(metrics))]
    if series.empty or not days:
        return
    span = day_range(days[0] - timedelta(days=HISTORY_DAYS), days[-1])
    rows, keys = pd.MultiIndex.from_frame(series[_KEY]).factorize(sort=True)
    figures = np.full((3, len(keys), len(span)), np.nan)
    columns = [(day - span[0]).days for day in series["metric_date"]]
    figures[:, rows, columns] = series[["numerator", "denominator", "variance"]].to_numpy(float).T

    is_published = np.array([day in calendar.published for day in span])
    is_special = np.array([settings.alerts.special_day(day) is not None for day in span])
    waits = np.array([waits_for_final_day(metrics[name]) for _, _, name in keys])
    is_usable = ~is_special & ~(waits[:, None] & [day not in calendar.final for day in span])
    is_volume = np.array([name == "searches" for _, _, name in keys])
    for day in days:
        start = (day - span[0]).days - HISTORY_DAYS
        dates = slice(start, start + HISTORY_DAYS + 1)
        window = figures[:, :, dates].copy()
        # A surface with no searches has no row. Count that as 0 searches.
        is_known = ~np.isnan(window[0])
        is_silent = is_volume[:, None] & is_published[dates] & ~is_known & (is_known.cumsum(axis=1) > 0)
        window[:, is_silent] = [[0], [1], [0]]
        window[0, :, :-1][~is_usable[:, dates][:, :-1]] = np.nan
        present = np.flatnonzero(~np.isnan(window[0, :, -1]))
        if len(present):
            yield from _judge_day(day, [keys[n] for n in present], window[:, present], metrics, calendar, settings)


def _judge_day(
    day: date,
    keys: list[tuple[str, str, str]],
    window: np.ndarray,
    metrics: Mapping[str, Metric],
    calendar: Calendar,
    settings: Settings,
) -> Iterator[Row]:
    kinds = ["segment" if subject else "metric" for _, subject, _ in keys]
    sides = np.array([2 if metrics[name].better == "neither" else 1 for _, _, name in keys])
    tests = {kind: sides[np.equal(kinds, kind)].sum() for kind in set(kinds)}
    tail = np.array([settings.alerts.false_alarm_rate * SHARES[kind] / tests[kind] for kind in kinds])
    # A segment's mix of users and queries moves more than the whole's.
    variation = np.array([floor_of(metrics[name]).variation * (1.5 if subject else 1) for _, subject, name in keys])
    predicted = forecast(window[0], window[1], window[2], variation, tail)

    rows = []
    for n, (surface, subject, name) in enumerate(keys):
        metric = metrics[name]
        row = {"metric_date": day, "kind": kinds[n], "surface": surface, "subject": subject, "metric": name}
        row |= {"value": window[0, n, -1] / window[1, n, -1], "baseline_days": predicted.days[n]}
        row |= _expectation(day, metric, predicted, n, settings.alerts.least_change * (3 if subject else 1))
        rows.append(row | {"status": _status(row, metric, calendar, settings)})
    yield from (row for row in rows if row["kind"] == "metric")
    # One fault shows in many segments. Keep the clearest, and only if the whole surface has no alert.
    reported = set()
    for row in sorted((row for row in rows if row["status"] == "alert"), key=_whole_first):
        if row["kind"] == "segment" and (row["surface"], row["metric"]) not in reported:
            yield row
        reported.add((row["surface"], row["metric"]))


def _whole_first(row: Row) -> tuple[bool, float]:
    return row["kind"] == "segment", -round(abs(row["z_score"]), 6)


def _expectation(day: date, metric: Metric, predicted: Forecast, n: int, least_change: float) -> Row:
    expected, floor = predicted.expected[n], floor_of(metric)
    # Volume can differ tenfold between weekdays.
    if np.isnan(expected) or (is_total(metric) and not predicted.same_weekdays[n]):
        return {}
    margin = max(abs(expected) * max(floor.least_change, least_change), floor.least_amount)
    low = min(predicted.low[n], expected - margin)
    return {
        "expected": expected,
        "expected_low": max(low, 0) if predicted.low[n] >= 0 else low,
        "expected_high": max(predicted.high[n], expected + margin),
        "z_score": predicted.z_score[n],
        "against_date": day - timedelta(days=int(predicted.ordinary_lag[n])),
    }


def _status(row: Row, metric: Metric, calendar: Calendar, settings: Settings) -> str:
    day = row["metric_date"]
    # Users behave differently in a sale, but the service must still be fast and free of errors.
    is_service = metric.family == "system" and not is_total(metric)
    if settings.alerts.special_day(day) is not None and not is_service:
        return "special_day"
    if "expected" not in row:
        return "too_little_history"
    is_cut_short = day in calendar.cut_short or (may_need_events(metric) and day in calendar.events_cut_short)
    if is_cut_short or (waits_for_final_day(metric) and day not in calendar.final):
        return "pending"
    if row["expected_low"] <= row["value"] <= row["expected_high"]:
        return "normal"
    return "better" if metric.better == ("higher" if row["value"] > row["expected"] else "lower") else "alert"
