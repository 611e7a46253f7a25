"""The statistics against SciPy, statsmodels, a bootstrap by user, and derivations."""

import numpy as np
import pytest
import statsmodels.api as sm
from pydantic import ValidationError
from scipy import integrate, stats
from statsmodels.stats.multitest import multipletests

from serpmart.config.experiments import Experiments, Plan
from serpmart.experiments.ab_test import Measured, read_test
from serpmart.experiments.contrast import contrast
from serpmart.experiments.preference import read_preference
from serpmart.experiments.rare_events import excess_p_value
from serpmart.experiments.sample_ratio import check_split
from serpmart.experiments.sequential import Boundary
from serpmart.experiments.sums import Sums


def sums(numerator, denominator=1, past=0, past_denominator=1):
    terms = np.column_stack(np.broadcast_arrays(1.0, numerator, denominator, past, past_denominator))
    return Sums(terms.T @ terms)


def yes_or_no(yes, users):
    return sums(np.arange(users) < yes)


def read(control, variant, better="higher", **plan):
    return read_test([Measured("ctr", better, {"control": control, "new": variant})], Plan(**plan), days=10)[1]


def searchers(random, users, lift=0.0):
    """Clicks and searches, now and before, of users who differ in both."""
    activity, chance = random.lognormal(1, 1, users), 0.8 * random.beta(2, 5, users)
    now, before = 1 + random.poisson(activity), random.poisson(activity)
    return np.array([random.binomial(now, chance * (1 + lift)), now, random.binomial(before, chance), before])


@pytest.mark.parametrize("seed", range(5))
def test_a_mean_per_user_gets_welchs_test(seed):
    random = np.random.default_rng(seed)
    control, variant = random.gamma(2, 10, 30), random.gamma(2, 14, 200)
    found, welch = contrast(sums(control), sums(variant)), stats.ttest_ind(variant, control, equal_var=False)
    assert found.p_value == pytest.approx(welch.pvalue)
    assert found.difference + found.critical_value(0.05) * found.error == pytest.approx(
        welch.confidence_interval().high
    )


@pytest.mark.parametrize("terms", [2, 4], ids=["plain", "cuped"])
def test_a_ratios_lift_interval_agrees_with_a_bootstrap_by_user(terms):
    random = np.random.default_rng(1)
    arms = [searchers(random, 3000)[:terms], searchers(random, 3000, lift=0.2)[:terms]]

    def lift(control, variant):
        values = [arm[0].sum() / arm[1].sum() for arm in (control, variant)]
        if terms == 4:
            rate = (control[2].sum() + variant[2].sum()) / (control[3].sum() + variant[3].sum())
            pasts = [arm[2] - rate * arm[3] for arm in (control, variant)]
            now = [
                (arm[0] - value * arm[1]) / arm[1].mean() for arm, value in zip((control, variant), values, strict=True)
            ]
            slope = np.polyfit(np.concatenate(pasts), np.concatenate(now), 1)[0]
            values = [value - slope * past.mean() for value, past in zip(values, pasts, strict=True)]
        return values[1] / values[0] - 1

    resampled = [lift(*(arm[:, random.integers(3000, size=3000)] for arm in arms)) for _ in range(1500)]
    low, high = np.quantile(resampled, [0.025, 0.975])
    row = read(*(sums(*arm) for arm in arms))
    assert row["lift"] == pytest.approx(lift(*arms), abs=1e-4)
    assert (row["fixed_ci_low"], row["fixed_ci_high"]) == pytest.approx((low, high), abs=0.06 * (high - low))


def test_cuped_is_the_regression_on_the_past():
    random = np.random.default_rng(2)
    past, is_treated = random.gamma(2, 5, 4000), np.arange(4000) % 2 == 1
    now = 3 + 0.8 * past + 0.5 * is_treated + random.normal(0, 4, 4000)
    fit = sm.OLS(now, sm.add_constant(np.column_stack([is_treated, past]))).fit(cov_type="HC1")
    found = contrast(*(sums(now[arm], 1, past[arm]) for arm in (~is_treated, is_treated)))
    assert found.difference == pytest.approx(fit.params[1])
    assert found.error == pytest.approx(fit.bse[1], rel=0.002)
    assert found.variance_reduction == pytest.approx(np.corrcoef(now, past)[0, 1] ** 2, abs=0.005)


def test_a_past_that_is_the_same_for_everyone_changes_nothing():
    now = np.random.default_rng(3).random((2, 500))
    found = contrast(sums(now[0], 1, 0.1), sums(now[1], 1, 0.1))
    assert (found.difference, found.variance_reduction) == (pytest.approx(now[1].mean() - now[0].mean()), None)


@pytest.mark.parametrize("users", [300, 10_000, 1_000_000])
def test_the_boundary_is_where_a_normal_mixture_of_likelihood_ratios_reaches_one_over_alpha(users):
    boundary = Boundary(0.05, planned_users=10_000)
    z = boundary.critical_value(users)
    prior = stats.norm(scale=np.sqrt(users * (-2 * np.log(0.05) + np.log(1 - 2 * np.log(0.05))) / 10_000))
    mixture, _ = integrate.quad(lambda shift: np.exp(shift * z - shift**2 / 2) * prior.pdf(shift), -20, 20)
    assert mixture == pytest.approx(20)
    assert boundary.p_value(z, users) == pytest.approx(0.05)


def test_after_the_days_needed_the_effect_is_found_four_times_in_five():
    row = read(yes_or_no(600, 2000), yes_or_no(600, 2000), effect=0.05)

    def power(days):
        users = 200 * days
        z = 0.05 * 0.3 / np.sqrt(2 * 0.3 * 0.7 / users)
        return stats.norm.cdf(z - Boundary(0.05, 10_000).critical_value(2 * users))

    assert power(10 + row["days_needed"] - 2) < 0.8 <= power(10 + row["days_needed"])
    assert read(yes_or_no(600, 2000), yes_or_no(600, 2000), effect=0.5)["days_needed"] == 0


def test_several_variants_and_secondary_metrics_are_corrected_for():
    arms = {"control": yes_or_no(500, 5000), "b": yes_or_no(600, 5000), "c": yes_or_no(520, 5000)}
    metrics = [Measured(name, "higher", arms) for name in ("ctr", "x", "y", "z")]
    rows = [row for row in read_test(metrics, Plan(), 10) if row["variant"] != "control"]
    for family in (rows[:2], rows[2:]):
        expected = multipletests([row["p_value"] for row in family], method="bonferroni")[1]
        assert [row["adjusted_p_value"] for row in family] == pytest.approx(expected)
    alone = read(arms["control"], arms["b"])
    assert (alone["verdict"], rows[0]["verdict"]) == ("better", "inconclusive")
    assert rows[2]["ci_low"] < rows[0]["ci_low"] < 0 < alone["ci_low"] < alone["fixed_ci_low"]


@pytest.mark.parametrize(
    ("better", "yes", "verdict"),
    [("higher", 700, "better"), ("higher", 300, "worse"), ("lower", 300, "better"), ("lower", 700, "worse"),
     ("neither", 700, "higher"), ("neither", 300, "lower"), ("higher", 510, "inconclusive"), ("lower", 0, "better")],
)  # fmt: skip
def test_the_verdict_follows_the_metrics_direction(better, yes, verdict):
    assert read(yes_or_no(500, 5000), yes_or_no(yes, 5000), better)["verdict"] == verdict


def test_a_harmed_guardrail_takes_the_win_from_that_variant_alone():
    low, high = yes_or_no(500, 5000), yes_or_no(800, 5000)
    metrics = [
        Measured("ctr", "higher", {"control": low, "fine": high, "harmful": high}),
        Measured("zero_hit_rate", "lower", {"control": low, "fine": low, "harmful": high}),
    ]
    _, fine, harmful, *_ = read_test(metrics, Plan(guardrails=["zero_hit_rate"]), 10)
    assert (fine["verdict"], harmful["verdict"]) == ("better", "guardrail_breached")
    assert "zero_hit_rate" in harmful["note"]


@pytest.mark.parametrize(
    ("failures", "verdict", "caveats"),
    [
        (0, "better", None),
        (1, "better", None),
        (8, "better", "more_failures"),
        (60, "guardrail_breached", "more_failures"),
    ],
)
def test_failures_in_a_small_arm_alone_are_mentioned_and_then_take_its_win(failures, verdict, caveats):
    metrics = [
        Measured("ctr", "higher", {"control": yes_or_no(540, 1800), "new": yes_or_no(120, 200)}),
        Measured("error_rate", "lower", {"control": yes_or_no(0, 1800), "new": yes_or_no(failures, 200)}),
    ]
    row = read_test(metrics, Plan(split={"control": 9, "new": 1}), 10)[1]
    assert (row["verdict"], row.get("caveats")) == (verdict, caveats)


@pytest.mark.parametrize(
    ("control", "variant"),
    [((5, 50), (45, 50)), ((0, 5000), (15, 5000)), ((0, 5000), (0, 5000)), ((1, 1), (0, 1))],
    ids=["few users", "few events", "no events", "one user"],
)
def test_there_is_no_verdict_on_too_little(control, variant):
    row = read(yes_or_no(*control), yes_or_no(*variant))
    assert (row["verdict"], row.get("ci_low")) == ("too_little_data", None)


def test_a_control_of_zero_has_a_difference_and_a_verdict_but_no_lift():
    row = read(yes_or_no(0, 1000), yes_or_no(100, 1000))
    assert (row["lift"], row["ci_low"], row["fixed_ci_high"], row["verdict"]) == (None, None, None, "better")
    assert 0 < row["difference_low"] < 0.1 < row["difference_high"]


def test_a_smaller_loss_is_a_positive_lift():
    noise = np.random.default_rng(4).normal(size=1000)
    row = read(sums(noise - 10), sums(noise - 8))
    assert 0 < row["ci_low"] < row["lift"] < row["ci_high"] < 0.3


def test_constants_differ_only_if_they_really_do():
    searches = np.arange(1, 301)
    steady = sums(0.1 * searches, searches)
    assert read(steady, sums(0.1 * (searches + 7), searches + 7))["verdict"] == "inconclusive"
    assert read(steady, sums(0.11 * searches, searches))["verdict"] == "better"


def test_the_control_is_found_in_any_letter_case_and_never_guessed():
    def verdicts(*names):
        arms = dict.fromkeys(names, yes_or_no(50, 500))
        return [row["verdict"] for row in read_test([Measured("ctr", "higher", arms)], Plan(), 1)]

    assert verdicts("B", "Control") == ["inconclusive", "control"]
    assert verdicts("A", "B") == ["no_control", "no_control"]


@pytest.mark.parametrize(
    ("users", "split", "fault"),
    [((5050, 4950), None, None), ((5200, 4800), None, "sample_ratio_mismatch"),
     ((9000, 1000), None, "undeclared_split"),
     ((9020, 980), (90, 10), None), ((9200, 800), (0.9, 0.1), "sample_ratio_mismatch")],
)  # fmt: skip
def test_the_split_gets_pearsons_test(users, split, fault):
    check = check_split(dict(zip("ab", users, strict=True)), dict(zip("ab", split or (), strict=False)))
    expected = stats.chisquare(users, split and 10_000 * np.array(split) / sum(split))
    assert (check.chi_squared, check.fault) == (pytest.approx(expected.statistic), fault)
    assert check.p_value >= expected.pvalue


def test_the_splits_p_value_is_the_inverse_of_a_normal_mixtures_likelihood_ratio():
    users = {"a": 3550, "b": 3300, "c": 3150}
    level = -2 * np.log(0.01)
    spread = 1 + 10_000 * (level + np.log(level + 1)) / 1000
    point = [stats.chisquare(list(users.values())).statistic ** 0.5, 0]
    expected = stats.multivariate_normal([0, 0]).pdf(point) / stats.multivariate_normal([0, 0], spread).pdf(point)
    assert check_split(users, {}).p_value == pytest.approx(expected)


def test_rare_events_are_weighed_by_the_binomial_and_one_users_many_count_as_one():
    ratio = integrate.quad(lambda share: stats.binom.pmf(6, 9, share) / 0.9, 0.1, 1)[0] / stats.binom.pmf(6, 9, 0.1)
    assert excess_p_value(yes_or_no(3, 1800), yes_or_no(6, 200)) == pytest.approx(1 / ratio)
    one_unlucky_user = sums([500] + [0] * 1300, [500] + [1] * 1300)
    assert excess_p_value(yes_or_no(0, 1800), one_unlucky_user) == pytest.approx(0.5 / 0.75)


@pytest.mark.parametrize(
    ("users", "split", "excluded", "is_the_cause"),
    [((8100, 100), (9, 1), 1800, True), ((8100, 100), (9, 1), 200, False), ((5200, 4800), (1, 1), 5000, False)],
)
def test_users_left_out_are_blamed_only_for_what_they_explain(users, split, excluded, is_the_cause):
    check = check_split(dict(zip("ab", users, strict=True)), dict(zip("ab", split, strict=True)), excluded)
    assert (check.fault, "two variants" in check.note) == ("sample_ratio_mismatch", is_the_cause)


def test_a_variant_that_the_split_lacks_is_named():
    check = check_split({"a": 500, "b": 500, "typo": 3}, {"a": 1, "b": 1})
    assert check.fault == "sample_ratio_mismatch"
    assert "typo" in check.note


def test_preference_gets_the_one_sample_t_test():
    leads = np.random.default_rng(5).choice([-1, 0, 1], 400, p=[0.35, 0.2, 0.45])
    row, expected = read_preference(sums(leads), [sums(np.zeros(400))], Plan(), 1), stats.ttest_1samp(leads, 0)
    assert row["p_value"] == pytest.approx(expected.pvalue)
    assert (row["fixed_ci_low"], row["fixed_ci_high"]) == pytest.approx(tuple(expected.confidence_interval()))


def test_a_plan_takes_what_it_leaves_out_from_the_defaults():
    section = Experiments.model_validate({"defaults": {"control": "A", "effect": 0.1}, "plans": {7: {"effect": 0.05}}})
    assert (section.plan("7").control, section.plan("7").effect, section.plan("other").effect) == ("A", 0.05, 0.1)


@pytest.mark.parametrize(
    "plan", [{"split": {"a": 1}}, {"split": {"a": 1, "b": 0}}, {"start": "2026-12-02", "end": "2026-12-01"}]
)
def test_a_contradictory_plan_is_refused(plan):
    with pytest.raises(ValidationError):
        Plan.model_validate(plan)
