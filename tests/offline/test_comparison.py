import random

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import serpmart
from serpmart.offline.statistics import holm, randomisation_test

ITEMS = [f"d{number}" for number in range(80)]


def flipped(differences, **options):
    test = stats.permutation_test((differences,), np.mean, permutation_type="samples", rng=0, **options)
    return test.pvalue


def overlap_by_definition(first, second, p=0.9):
    """Webber, Moffat and Zobel's extrapolation for uneven lists."""
    short, long = sorted((first[:50], second[:50]), key=len)
    s, n = len(short), len(long)
    shared = [len(set(short[:depth]) & set(long[:depth])) for depth in range(n + 1)]
    seen = sum(shared[d] / d * p**d for d in range(1, n + 1))
    assumed = sum(shared[s] * (d - s) / (s * d) * p**d for d in range(s + 1, n + 1))
    return (1 - p) / p * (seen + assumed) + ((shared[n] - shared[s]) / n + shared[s] / s) * p**n


def test_a_comparison_agrees_with_scipy_statsmodels_and_the_definition_of_overlap():
    draw = random.Random(0)
    qrels = {f"q{n}": {item: draw.randint(0, 3) for item in draw.sample(ITEMS, 30)} for n in range(40)}

    def ranked(skill):
        return {
            query: sorted(ITEMS, key=lambda item: draw.gauss(-skill * grades.get(item, 0), 1))[: draw.randint(3, 80)]
            for query, grades in qrels.items()
        }

    runs = {"base": ranked(0.3), "better": ranked(0.5), "worse": ranked(0.2)}
    scores = serpmart.evaluate(qrels, runs, "P@10", per_query=True)["P@10"]
    compared = serpmart.compare(qrels, runs, "P@10").droplevel("metric")
    for name, row in compared.iterrows():
        differences, test = (scores[name] - scores["base"]).round(9), stats.ttest_rel(scores[name], scores["base"])
        assert (row.difference, row.t_test_p) == pytest.approx((differences.mean(), test.pvalue))
        assert (row.ci_low, row.ci_high) == pytest.approx(test.confidence_interval())
        assert row.randomisation_p == pytest.approx(flipped(differences, n_resamples=20_000), abs=0.02)
        assert [row.wins, row.ties, row.losses] == [(np.sign(differences) == sign).sum() for sign in (1, 0, -1)]
        assert list(row.most_improved.values()) == pytest.approx(differences.nlargest(3).tolist())
        assert row.most_worsened == pytest.approx(differences[list(row.most_worsened)].to_dict())
        assert sum(row.most_worsened.values()) == pytest.approx(differences.nsmallest(3).sum())
        overlaps = [overlap_by_definition(runs["base"][query], runs[name][query]) for query in qrels]
        assert row.rank_biased_overlap == pytest.approx(np.mean(overlaps))
    for test in ("t_test", "randomisation"):
        assert compared[f"{test}_holm_p"].tolist() == pytest.approx(multipletests(compared[f"{test}_p"], method="h")[1])


def test_a_run_against_itself_has_no_difference():
    run = {"a": ["x", "y"], "b": ["y"]}
    (row,) = serpmart.compare({"a": {"y": 1}, "b": {"y": 1}}, [run, run], "map").itertuples()
    assert (row.difference, row.ties, row.t_test_p, row.randomisation_p, row.rank_biased_overlap) == (0, 2, None, 1, 1)


def test_a_few_queries_are_flipped_in_every_way():
    differences = np.array([0.1, 0.3, -0.2, 0.3, 0, 0.25, 0.4, -0.1])
    assert randomisation_test(differences) == pytest.approx(flipped(differences))


def test_with_many_queries_the_randomisation_test_nears_the_t_test():
    differences = np.random.default_rng(1).normal(0.02, 1, 20_000)
    differences += 0.012 - differences.mean()
    assert randomisation_test(differences) == pytest.approx(stats.ttest_1samp(differences, 0).pvalue, abs=0.01)


def test_holm_leaves_out_tests_that_were_not_made():
    assert holm([0.04, None, 0.01, 0.04, 0.9]) == pytest.approx([0.12, None, 0.04, 0.12, 0.9])
