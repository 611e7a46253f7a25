"""The quick version of `benchmarks/experiments.py`. Bounds are three binomial standard errors wide."""

import pytest

from benchmarks.experiments import (
    POWER_CASES,
    Traffic,
    error_rates,
    failure_claims,
    fault_claims,
    realised_power,
    share_saying,
)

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


def test_a_variant_that_fails_alike_is_rarely_said_to_fail_more_and_one_that_fails_thrice_as_often_is():
    alike = failure_claims(1, 100)
    assert alike["more_failures"] <= 0.025 < alike["fixed test"]
    assert failure_claims(1, 100, rate=0.0005, treated_share=0.1)["more_failures"] <= 0.025
    assert failure_claims(3, 30)["more_failures"] >= 0.6


def test_a_sound_split_and_draw_are_rarely_called_faulty_on_any_of_ninety_days():
    sound, lopsided = fault_claims(0.5, SIMULATIONS), fault_claims(0.52, 30)
    for verdict in ("sample_ratio_mismatch", "unfair_teams"):
        assert sound[verdict] <= 0.02 < sound["fixed test"]
        assert lopsided[verdict] >= 0.8


def test_read_daily_no_effect_is_rarely_shipped_and_segments_differ_only_where_planted():
    assert share_saying("ship", (0, 0), 40) <= 0.05
    assert share_saying("differs", (0.15, 0.15), 20) <= 0.05
    assert share_saying("ship", (0.2, 0.2), 20) >= 0.8
    assert share_saying("device", (0, 0.4), 20) >= 0.8


@pytest.mark.parametrize("case", ["CTR +12%", "preference 0.05"])
def test_the_planned_days_find_the_effect_four_times_in_five_among_users_who_return(case):
    found = realised_power(*POWER_CASES[case], 100)
    assert found["median days"] > 14
    assert found["power"] == pytest.approx(0.8, abs=3 * (0.8 * 0.2 / 100) ** 0.5)
