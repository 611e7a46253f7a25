"""The forecast and the verdicts, on series drawn from known distributions."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from serpmart.alerts.baseline import HISTORY_DAYS, forecast
from serpmart.alerts.judging import Calendar, judge
from serpmart.config import Settings

DAYS = [date(2026, 11, 2) + timedelta(days=n) for n in range(60)]  # from a Monday
SERIES = 4000


def alarm_rate(searches, chance, daily=0.0, weekend=1.0, history=HISTORY_DAYS, fall=0.0, tail=0.005, incident_lags=()):
    random = np.random.default_rng(11)
    weekday = (np.arange(HISTORY_DAYS + 1) + random.integers(7, size=(SERIES, 1))) % 7
    chances = chance * np.where(weekday >= 5, weekend, 1) * random.lognormal(0, daily, weekday.shape)
    chances[:, -1] *= 1 - fall
    chances[:, [-1 - lag for lag in incident_lags]] *= 0.8
    hits = random.binomial(searches, chances).astype(float)
    hits[:, : HISTORY_DAYS - history] = np.nan
    tries, each = np.full(hits.shape, searches), np.ones(SERIES)
    limits = forecast(hits, tries, hits * (1 - hits / tries), 0.02 * each, tail * each)
    value = hits[:, -1] / searches
    return np.mean((value < limits.low) | (value > limits.high))


@pytest.mark.parametrize(
    "traffic",
    [
        {"searches": 3000, "chance": 0.35, "daily": 0.02},
        {"searches": 10**6, "chance": 0.35, "daily": 0.02},
        {"searches": 10**6, "chance": 0.35, "daily": 0.01, "weekend": 0.6},
        {"searches": 300, "chance": 0.02},
        {"searches": 3000, "chance": 0.0003},
    ],
)
@pytest.mark.parametrize("history", [7, 14, HISTORY_DAYS])
def test_ordinary_days_pass_the_limits_no_more_often_than_designed(traffic, history):
    assert alarm_rate(**traffic, history=history) <= 0.01 + 3 * (0.01 / SERIES) ** 0.5


@pytest.mark.parametrize("history", [5, 7, 14])
def test_a_short_history_catches_a_large_fall(history):
    assert alarm_rate(3000, 0.35, daily=0.01, history=history, fall=0.3, tail=0.0005) > 0.95


def rows(metric, values, size=10_000, surface="search", subject=""):
    is_total = metric in ("searches", "latency_p95_ms")
    return [
        (day, surface, subject, metric, *((value, 1, value) if is_total else (value * size, size, value * size)))
        for day, value in zip(DAYS, values, strict=False)
    ]


def judged(series, **alerts):
    frame = pd.DataFrame(
        series, columns=["metric_date", "surface", "subject", "metric", "numerator", "denominator", "variance"]
    )
    days = sorted(set(frame["metric_date"]))
    return pd.DataFrame(judge(frame, days, Calendar(set(days), set(days), set()), Settings(alerts=alerts)))


def alert_days(found):
    return [DAYS.index(day) for day in found["metric_date"][found["status"] == "alert"]]


def test_a_quiet_weekend_is_normal_and_a_monday_as_quiet_is_not():
    volumes = [2000 if day.weekday() >= 5 or n == 28 else 10_000 for n, day in enumerate(DAYS)]
    assert alert_days(judged(rows("searches", volumes))) == [28]


def test_a_lasting_change_becomes_the_new_level():
    assert alert_days(judged(rows("ctr", [0.4] * 35 + [0.3] * 25))) == [35, 36, 37, 38]


def test_an_incident_neither_hides_the_next_nor_is_compared_with():
    found = judged(rows("ctr", [0.1 if n == 10 else 0.33 if n == 17 else 0.4 for n in range(30)]))
    assert alert_days(found) == [10, 17]
    assert found["against_date"][17] == DAYS[3]


@pytest.mark.parametrize("first", [12, 15, 21])
def test_a_bad_week_does_not_widen_the_range_for_the_weeks_after_it(first):
    values = np.random.default_rng(2).normal(0.4, 0.004, 36)
    values[first : first + 7] *= 0.8
    values[35] *= 0.85
    assert alert_days(judged(rows("ctr", values)))[-1] == 35


@pytest.mark.parametrize("history", [21, HISTORY_DAYS])
def test_a_restless_metric_is_not_taken_for_a_run_of_incidents(history):
    # Six times the designed 1% is what the docs allow a metric that is half as restless.
    assert alarm_rate(10**5, 0.35, daily=0.08, history=history) <= 0.06


def test_a_few_changes_that_wait_for_the_index_are_no_stall():
    assert alert_days(judged(rows("unindexed_rate", [0] * 14 + [0.02, 0.5], surface=""))) == [15]


def test_an_improvement_is_no_alert():
    assert list(judged(rows("ctr", [0.4] * 14 + [0.5]))["status"][-2:]) == ["normal", "better"]


def test_a_sale_is_marked_and_kept_out_of_the_baseline_but_excuses_no_slowness():
    ctr = rows("ctr", [0.4] * 14 + [0.2] * 7 + [0.2])
    latency = rows("latency_p95_ms", [100] * 14 + [900], surface="")
    found = judged(ctr + latency, special_days=[{"first": DAYS[14], "last": DAYS[20], "name": "Sale"}])
    of_ctr = found[found["metric"] == "ctr"]
    assert list(of_ctr["status"][14:]) == ["special_day"] * 7 + ["alert"]
    assert list(of_ctr.iloc[-1][["expected", "baseline_days"]]) == pytest.approx([0.4, 14])
    assert alert_days(found[found["metric"] == "latency_p95_ms"]) == [14]


def test_a_surface_that_falls_silent_raises_an_alert():
    found = judged(rows("searches", [5000] * 15) + rows("searches", [900] * 14, surface="recommend"))
    assert found[found["status"] == "alert"][["surface", "value"]].values.tolist() == [["recommend", 0]]


@pytest.mark.parametrize(("whole", "subject"), [(0.388, "device=app"), (0.2, "")])
def test_a_segment_is_named_only_where_the_whole_hides_it(whole, subject):
    series = rows("ctr", [0.4] * 14 + [whole]) + rows("ctr", [0.4] * 14 + [0], 300, subject="device=app")
    found = judged(series + rows("ctr", [0.4] * 14 + [0.1], 400, subject="country=fr"))
    assert list(found["subject"][found["status"] == "alert"]) == [subject]


def test_a_day_depends_on_five_weeks_alone():
    series = rows("ctr", np.random.default_rng(5).normal(0.4, 0.01, 60))
    long, bounded, short = (judged(series[-days:]).iloc[-1] for days in (60, HISTORY_DAYS + 1, HISTORY_DAYS))
    assert long.equals(bounded)
    assert not long.equals(short)


@pytest.mark.parametrize("history", [14, 15, 16])
def test_two_incidents_in_a_week_do_not_hide_a_third(history):
    # 37.5% on weekdays and 33.8% at weekends. The fall of 8.4 points is 11 standard errors of 4,000 searches.
    traffic = {"searches": 4000, "chance": 0.375, "daily": 0.01, "weekend": 0.9, "history": history, "tail": 0.0007}
    assert alarm_rate(**traffic, incident_lags=[2, 4], fall=8.4 / 37.5) > 0.97
    assert alarm_rate(**traffic, incident_lags=[2, 4]) <= 0.0014 + 3 * (0.0014 / SERIES) ** 0.5
