"""Decisions, strays and the tests by segment, without the pipeline."""

from datetime import date, timedelta

import numpy as np
import pytest
from scipy import stats

from serpmart.config.experiments import Plan
from serpmart.experiments.ab_test import Measured, read_test
from serpmart.experiments.decision import decide
from serpmart.experiments.marts import interleaving
from serpmart.experiments.marts.runs import Run
from serpmart.experiments.sample_ratio import SplitCheck, check_balance, find_strays
from serpmart.experiments.segments import read_segments
from serpmart.experiments.sequential import FAULTS, Boundary
from tests.experiments.test_statistics import yes_or_no


def arms(control, new, users=10_000):
    return {"control": yes_or_no(control, users), "new": yes_or_no(new, users)}


def decided(clicks, buyers=1000, better="higher", has_ended=False, **settings):
    """The control has 5,000 clickers and 1,000 buyers of 10,000. The standard errors are 71 and 42 users."""
    metrics = [Measured("ctr", better, arms(5000, clicks)), Measured("revenue", "higher", arms(1000, buyers))]
    _, primary, _, revenue = read_test(metrics, plan := Plan(**settings), 10)
    found = decide(primary, [revenue] * (revenue["role"] == "guardrail"), plan, has_ended)
    return found.action, found.reason


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"clicks": 5500}, ("ship", "better")),
        ({"clicks": 4500, "better": "lower"}, ("ship", "better")),
        ({"clicks": 4500}, ("dont_ship", "worse")),
        ({"clicks": 5500, "buyers": 400}, ("dont_ship", "guardrail_breached")),
        ({"clicks": 5500, "buyers": 400, "guardrails": ["cvr"]}, ("dont_ship", "guardrail_breached")),
        ({"clicks": 5500, "buyers": 400, "guard_revenue": False}, ("ship", "better")),
        ({"clicks": 5500, "buyers": 900}, ("keep_running", "guardrail_in_doubt")),
        ({"clicks": 5500, "buyers": 900, "has_ended": True}, ("dont_ship", "guardrail_in_doubt")),
        ({"clicks": 5500, "buyers": 1100}, ("ship", "better")),
        ({"clicks": 5000}, ("stop", "no_useful_effect")),
        ({"clicks": 5100}, ("keep_running", "inconclusive")),
        ({"clicks": 5100, "better": "lower"}, ("stop", "no_useful_effect")),
        ({"clicks": 5000, "effect": 0.02}, ("keep_running", "inconclusive")),
        ({"clicks": 5100, "has_ended": True}, ("stop", "ended")),
        ({"clicks": 5500, "better": "neither"}, ("no_decision", "no_direction")),
        ({"clicks": 5500, "split": {"control": 9, "new": 1}}, ("no_decision", "sample_ratio_mismatch")),
    ],
)
def test_the_decision(given, expected):
    assert decided(**given) == expected


@pytest.mark.parametrize(
    ("pairs", "control", "expected"),
    [
        ([("new", "old")], "control", [("no_decision", "no_control")]),
        ([("bm25", "ltr")], "BM25", [("ship", "better")]),
        ([("a", "b"), ("a", "control"), ("b", "control")], "control", []),
    ],
)
def test_an_interleaved_team_ships_only_if_it_beats_the_plans_control(pairs, control, expected):
    day, end = date(2026, 12, 1), date(2026, 12, 28)
    arrivals, plan = dict.fromkeys(pairs, day), Plan(control=control)
    run = Run("draft", plan, day, end, arrivals, frozenset([day]), [day], False, False, day, timedelta(), day)
    row = {"metric_date": day, "control": pairs[0][0], "team": pairs[0][1], "verdict": "better", "preference": 0.2}
    assert [(one["decision"], one["reason"]) for one in interleaving.decisions(run, row)] == expected


@pytest.mark.parametrize(
    ("users", "declared", "strays"),
    [
        ({"control": 1000, "new": 1000, "nwe": 2}, ["control"], ["nwe"]),
        ({"Control": 1000, "new": 1000, "control": 2}, ["control"], ["control"]),
        ({"control": 1000, "new": 1000, "holdout": 2}, ["control", "new", "holdout"], []),
        ({"a": 1000, "b": 1000, "control": 2}, ["control"], []),
        ({"control": 1000, "new": 1000, "third": 100}, ["control"], []),
        ({"control": 1000, "new": 2}, ["control"], []),
    ],
)
def test_only_a_tiny_variant_outside_the_plan_is_a_stray(users, declared, strays):
    assert find_strays(users, declared) == strays


def test_balance_is_pearsons_test_of_independence_corrected_for_the_segments():
    def segment(table):
        return {n: {"a": yes_or_no(0, a), "b": yes_or_no(0, b)} for n, (a, b) in enumerate(table)}

    skewed, even = [[900, 40], [500, 100], [400, 60]], [[900, 100], [900, 100], [0, 3]]
    check = check_balance(SplitCheck(), {"device": segment(skewed), "country": segment(even)})
    expected = 2 * FAULTS.p_value(stats.chi2_contingency(skewed).statistic ** 0.5, 2000, 2)
    assert (check.segment, np.log(check.p_value)) == ("device", pytest.approx(np.log(expected)))
    assert check_balance(SplitCheck(), {"country": segment(even)}).fault is None


def test_segments_are_compared_by_lift_with_cochrans_q():
    def differs(*counts):
        values = {str(n): arms(*pair) for n, pair in enumerate(counts)}
        return read_segments({"device": values}, "control", "new", "higher", Plan())[0]["differs_p_value"]

    assert differs((1000, 1500), (4000, 6000)) == 1
    assert differs((1000, 0), (4000, 4000)) < 1e-9
    # The log of a risk ratio has the variance 1/a − 1/n + 1/b − 1/n.
    q = np.log(1.1) ** 2 / (3 / 6000 + 1 / 6600 - 4 / 10_000)
    expected = Boundary(0.05, 10_000).p_value(q**0.5, 40_000)
    assert np.log(differs((6000, 6000), (6000, 6600))) == pytest.approx(np.log(expected), rel=0.02)
