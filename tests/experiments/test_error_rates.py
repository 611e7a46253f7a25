"""The quick version of `benchmarks/experiments.py`. Bounds are three binomial standard errors wide."""

import pytest

from benchmarks.experiments import Traffic, error_rates

SIMULATIONS = 200


def about(rate):
    return pytest.approx(rate, abs=3 * (rate * (1 - rate) / SIMULATIONS) ** 0.5)


@pytest.fixture(scope="module")
def rates():
    return error_rates(Traffic(users=2000), SIMULATIONS)


def test_the_fixed_test_has_its_stated_errors(rates):
    assert rates["A/A: fixed test alarms on day 28"] == about(0.05)
    assert rates["L: fixed interval covers it"] == about(0.95)
    assert rates["L: fixed test finds it"] == about(0.8)


def test_the_verdict_can_be_read_daily_where_the_fixed_test_cannot(rates):
    assert rates["A/A: fixed test alarms, if read daily"] > 0.15
    assert rates["A/A: verdict is wrong on any day"] <= 0.05
    assert rates["L: always-valid interval covers it on all days"] >= 0.95


def test_the_verdict_finds_a_somewhat_larger_lift(rates):
    assert rates["1.6 L: verdict finds it on any day"] >= 0.8
