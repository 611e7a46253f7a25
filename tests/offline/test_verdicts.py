"""Verdicts where items are unjudged, and where a model gave some of the grades."""

import random
from datetime import date
from itertools import product

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
import statsmodels.api as sm
from statsmodels.stats.inter_rater import cohens_kappa

import serpmart
from serpmart.offline.statistics import estimate_corrected, estimate_mean
from serpmart.simulate import Scenario
from serpmart.simulate.world import World
from tests.offline.test_click_judgments import fitted
from tests.support import Shop, cli, shared

QUERIES = [f"q{number}" for number in range(12)]


def each(value):
    return dict.fromkeys(QUERIES, value)


def compared(qrels, first, other, metric="ndcg@10", **options):
    return serpmart.compare(qrels, {"first": first, "other": other}, metric, **options).iloc[0]


@pytest.mark.parametrize(("seed", "unseen_share"), [(1, 0.2), (2, 0.5)])
def test_on_click_judgments_a_better_ranker_is_never_called_worse(shop, seed, unseen_share):
    world = World(Scenario(seed=seed, first_day=date(2026, 12, 1), days=1, searches_per_day=30_000))
    world.blocked = np.flatnonzero(np.random.default_rng(seed).random(len(world.items)) < unseen_share)
    graded = fitted(shop.workspace, world)[1].dropna(subset="grade")
    clicks = graded[graded.groupby("query")["grade"].transform("max") > 0][["query", "item_id", "grade"]]

    def by_query(matrix, is_kept):
        rows = ((query, is_kept[query]) for query in set(clicks["query"]))
        return {q: dict(zip(world.candidates[q][kept], matrix[q][kept].tolist(), strict=True)) for q, kept in rows}

    # Production never showed the blocked items. The others may, and have a smaller share of its ranking error.
    error = world.scores(is_ltr=False) - world.fit
    runs = {"production": by_query(world.fit + error, world.servable(0))}
    runs |= {str(share): by_query(world.fit + share * error, world.is_match) for share in (0.8, 0.4, 0)}

    def verdicts(qrels, **options):
        return set(serpmart.compare(qrels, runs, ["ndcg@10", "map@10", "P@10"], **options)["verdict"])

    assert verdicts(by_query(world.grades, world.is_match)) == {"better"}
    assert "worse" in verdicts(clicks, unjudged="irrelevant")
    assert "worse" not in verdicts(clicks)


def test_a_worse_order_of_the_same_items_is_still_called_worse():
    row = compared(each({"A": 3, "B": 2, "C": 0}), each(list("ABCX")), each(list("CBAX")))
    assert (row.verdict, row.pairs_to_settle) == ("worse", None)
    assert row.bound_low == pytest.approx(row.difference) and row.difference < row.bound_high < 0


def test_grading_the_pairs_that_it_names_settles_a_comparison():
    first, other = each(list("ABC")), each(list("XYA"))
    row = compared(each({"A": 2, "B": 1, "C": 0}), first, other, "dcg@3")
    before = 2 + 1 / np.log2(3)
    assert (row.verdict, row.pairs_to_settle) == ("no winner", 24)
    assert (row.bound_low, row.bound_high) == pytest.approx((1 - before, 3 + 2 / np.log2(3) - before))
    for grade, verdict in ((0, "worse"), (2, "better")):
        settled = compared(each({"A": 2, "B": 1, "C": 0, "X": grade, "Y": grade}), first, other, "dcg@3")
        assert (settled.verdict, settled.bound_low) == (verdict, pytest.approx(settled.bound_high))


def test_a_pool_with_no_zero_is_known_by_how_it_covers_a_run():
    pool, production, candidate = each({"A": 4, "B": 2, "C": 1}), each(list("ABC")), each(list("XYA"))
    assert compared(pool, production, candidate).verdict == "no winner"
    assert compared(pool, candidate, production).verdict == "no winner"
    assert compared(pool, production, candidate, unjudged="irrelevant").verdict == "worse"


def test_a_held_out_set_and_cranfield_are_complete():
    held_out, first, other = each(["A", "B"]), each(list("AXYZ")), each(list("UVWA"))
    assert (compared(held_out, first, other).verdict, compared(held_out, first, other).bound_low) == ("worse", None)
    assert compared(held_out, first, other, unjudged="unknown").verdict == "no winner"

    cranfield = pd.read_csv(shared("data", "cranfield", "judgments.csv"), dtype={"item_id": str})
    best = {query: list(rows.nlargest(3, "grade")["item_id"]) for query, rows in cranfield.groupby("query")}
    others = [f"x{number}" for number in range(7)]
    runs = [
        {query: order(items) for query, items in best.items()} for order in (lambda top: top + others, others.__add__)
    ]
    assert compared(cranfield, *runs).verdict == "worse"


@pytest.mark.parametrize("seed", range(3))
def test_bounds_against_every_grading_of_the_unjudged_items(seed):
    draw, items = random.Random(seed), list("ABCDEFG")
    qrels = {query: {"Z": 2, **{item: draw.randint(0, 2) for item in draw.sample(items, 3)}} for query in QUERIES}
    runs = [{query: dict(zip(draw.sample(items, 4), (4, 3, 2, 1), strict=True)) for query in QUERIES} for _ in range(2)]
    extremes = []
    for query in QUERIES:
        unjudged = sorted(set(items) - set(qrels[query]))
        gradings = product(range(3), repeat=len(unjudged))
        worlds = {str(n): qrels[query] | dict(zip(unjudged, grades, strict=True)) for n, grades in enumerate(gradings)}
        scorer = pytrec_eval.RelevanceEvaluator(worlds, {"P.3", "ndcg_cut.3"})
        first, other = (pd.DataFrame(scorer.evaluate(dict.fromkeys(worlds, run[query]))).T for run in runs)
        extremes.append((other - first).agg(["min", "max"]))
    expected = sum(extremes) / len(QUERIES)
    found = serpmart.compare(qrels, runs, ["P@3", "ndcg@3"], unjudged="unknown").droplevel("run")
    bounds = found[["bound_low", "bound_high"]]
    assert list(bounds.loc["P@3"]) == pytest.approx(list(expected["P_3"]))
    assert list(bounds.loc["ndcg@3"]) == pytest.approx(list(expected["ndcg_cut_3"]), abs=0.02)


def test_a_weighted_difference_has_the_robust_error_of_a_weighted_mean():
    draw = np.random.default_rng(0)
    places, weights = draw.integers(1, 5, len(QUERIES)), draw.uniform(1, 9, len(QUERIES))
    other = {query: [*"WXY"[: place - 1], "A"] for query, place in zip(QUERIES, places, strict=True)}
    row = compared(each(["A"]), each(["Z", "A"]), other, "mrr", weights=dict(zip(QUERIES, weights, strict=True)))
    fit = sm.WLS(1 / places - 1 / 2, np.ones(len(QUERIES)), weights).fit(cov_type="HC1", use_t=True)
    assert (row.ci_low, row.ci_high, row.t_test_p) == pytest.approx((*fit.conf_int()[0], fit.pvalues[0]))


def test_the_command_gives_the_bounds_and_no_winner(tmp_path):
    files = {"qrels": each({"A": 2, "B": 1, "C": 0}), "old": each(list("ABC")), "new": each(list("XYA"))}
    for name, content in files.items():
        pd.Series(content).to_json(tmp_path / name)
    printed = cli("evaluate", *files, "-m", "ndcg@10", cwd=tmp_path).stdout
    assert "no winner" in printed and "24 pairs would settle it" in printed


def table(grades, **more):
    rows = [(query, item, grade) for query, items in grades.items() for item, grade in items.items()]
    return pd.DataFrame(rows, columns=["query", "item_id", "grade"]).assign(**more)


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet, pd.DataFrame.to_excel])
def test_a_persons_grade_wins_in_one_file(tmp_path, save):
    rows = pd.concat([table({"q": {"A": 0, "C": None}}), table({"q": {"A": 3, "B": 2, "C": 1}}, judge_model="m")])
    save(rows, tmp_path / "both.xlsx", index=False)
    scores = serpmart.evaluate(tmp_path / "both.xlsx", {"q": list("ABC")}, "dcg")
    assert scores.iloc[0, 0] == pytest.approx(2 / np.log2(3) + 1 / 2)
    assert "2 of the 3 judged pairs are model-labelled." in scores.attrs["notes"]


@pytest.fixture(scope="module")
def biased():
    """A model that overrates item X, people's grades for 20 of 60 queries, and a run that puts X first."""
    draw = random.Random(0)
    truth = {f"q{n:02}": {item: draw.randint(0, 3) for item in "ABC"} | {"X": 0} for n in range(60)}
    model = {
        query: {item: min(max(grade + draw.choice([-1, 0, 0, 1]), 0), 3) for item, grade in grades.items()} | {"X": 3}
        for query, grades in truth.items()
    }
    runs = {"first": dict.fromkeys(truth, tuple("ABCX")), "other": dict.fromkeys(truth, tuple("XBCA"))}
    return dict(list(truth.items())[:20]), model, runs


def test_peoples_grades_correct_a_biased_model(biased):
    people, model, runs = biased
    assert compared(model, *runs.values(), "dcg@2").verdict == "better"
    row = compared(people, *runs.values(), "dcg@2", model_grades=model)
    assert row.verdict == "worse"
    y, f = (np.array([-grades["A"] + grades["X"] for grades in by.values()]) for by in (people, model))
    fit = sm.OLS(y, sm.add_constant(f[:20])).fit()
    error = np.sqrt(y.var(ddof=1) / 60 + (1 / 20 - 1 / 60) * fit.scale)
    assert row.difference == pytest.approx(fit.predict([1, f.mean()])[0])
    assert row.ci_high - row.difference == pytest.approx(2.100922 * error)


def test_agreement_is_reported(biased):
    people, model, runs = biased
    both = table(people).merge(table(model), on=["query", "item_id"])
    kappa = cohens_kappa(pd.crosstab(both["grade_x"], both["grade_y"]), wt="quadratic").kappa
    notes = " ".join(serpmart.evaluate(people, runs, "ndcg@3", model_grades=model).attrs["notes"])
    assert (
        f"80 pairs that both graded, the model gave people's grade in {(both.grade_x == both.grade_y).mean():.0%}"
        in notes
    )
    assert f"kappa is {kappa:.2f}" in notes and "People's 20 queries alone" in notes


def test_a_model_that_skipped_peoples_queries_is_not_corrected(biased):
    people, model, runs = biased
    rest = {query: grades for query, grades in model.items() if query not in people}
    assert "not corrected" in " ".join(serpmart.evaluate(people, runs, "ndcg@3", model_grades=rest).attrs["notes"])


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_corrected_interval_covers_the_true_mean_and_is_narrower(is_weighted):
    draw, covered, widths = np.random.default_rng(0), [], []
    for _ in range(1000):
        people = draw.beta(2, 3, 225)
        model = people + 0.3 + draw.normal(0, 0.1, 225)
        weights = draw.choice([1.0, 3.0], 225) if is_weighted else np.ones(225)
        low, high = estimate_corrected(np.where(np.arange(225) < 40, people, np.nan), model, weights).interval
        covered.append(low <= 0.4 <= high)
        widths.append((high - low) / np.ptp(estimate_mean(people[:40], weights[:40]).interval))
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)
    assert np.mean(widths) < 0.7


def test_nightly_alerts_call_no_ranker_worse_for_its_unjudged_items(tmp_path):
    shop = Shop(tmp_path, offline={"metrics": ["ndcg@3"], "unjudged": {"declared": "irrelevant"}})
    pool = table(each({"A": 2, "B": 1, "C": 0}))
    for collection in ("pool", "declared", "grown"):
        shop.deliver("judgments", pool.to_dict("records"), f"{collection}/people.jsonl")
    grown = pd.concat([pool.assign(judge_model=None), table(each({"A": 0, "Z": 2}), judge_model="m")])
    shop.deliver("judgments", grown.to_dict("records"), "grown/2026-12-02/both.jsonl")
    for system, lists in {"new": ("ABC", "XYA"), "reversed": ("ABC", "CBA"), "back": ("XYA", "ABC")}.items():
        for day, items in enumerate(lists, 1):
            ranks = table(each({item: rank for rank, item in enumerate(items)})).rename(columns={"grade": "rank"})
            shop.deliver("runs", ranks.to_dict("records"), f"2026-12-0{day}/{system}.jsonl")
    shop.run()
    assert set(
        shop.rows("select subject, kind, status from mart_alert_daily where kind in ('offline', 'unjudged')")
    ) == {
        ("pool/run/new", "offline", "undecided"),
        ("pool/run/new", "unjudged", "alert"),
        ("pool/run/reversed", "offline", "alert"),
        ("pool/run/back", "offline", "undecided"),
        ("declared/run/new", "offline", "alert"),
        ("declared/run/reversed", "offline", "alert"),
        ("declared/run/back", "offline", "better"),
    }
    scores = (
        "select distinct value, unjudged_gain from mart_offline_query where system = 'new' and day(metric_date) = 2"
    )
    discount = 1 / np.log2(3)
    for collection, ideal in (("pool", 2 + discount), ("grown", 2 + 2 * discount + 1 / 2)):
        (row,) = shop.rows(f"{scores} and collection = '{collection}'")
        assert row == pytest.approx((1 / ideal, (2 + 2 * discount) / ideal))
