"""Judgments, runs and predictions in the inbox, through the pipeline."""

import shutil
from datetime import date
from math import log2

import pandas as pd
import pytest
from scipy import stats

from tests.support import Shop, at, event, search, shared

SETTINGS = {"offline": {"metrics": ["ndcg@3", "mrr"], "searches_per_query": 4}}
LABELS = [("Red  Shoes", "A", 2), ("Red  Shoes", "B", 1), ("Red  Shoes", "C", 0), ("帽子", "H", 1), ("socks", "S", 1)]
IDEAL = 2 + 1 / log2(3)


def day(number):
    return date(2026, 12, number)


def labels(rows):
    return [{"query": query, "item_id": item, "grade": grade} for query, item, grade in rows]


def ranked(**lists):
    return [
        {"query": query.replace("_", " "), "item_id": item, "rank": rank}
        for query, items in lists.items()
        for rank, item in enumerate(items, 1)
    ]


def write(shop, name, text):
    path = shop.root / "inbox" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def served(number):
    pages = [
        {"query": "red shoes", "items": "ABC", "ranker": "bm25"},
        {"query": "ＲＥＤ shoes", "items": "XBA", "ranker": "bm25", "sort": "Relevance"},
        {"query": "帽子", "items": "", "ranker": "bm25"},
        {"query": "red shoes", "items": "CYA"},
        *[{"query": "socks", "items": "S", "ranker": "ltr"}] * 6,
        {"query": "帽子", "items": "H", "ranker": "bm25", "surface": "related"},
        # None of these is the ranker's answer to a judged query.
        {"query": "red shoes", "items": "ZZZ", "ranker": "bm25", "sort": "price"},
        {"query": "red shoes", "items": "ZZZ", "ranker": "bm25", "filters": "size=9"},
        {"query": "red shoes", "items": "ZZZ", "ranker": "bm25", "page": 2},
        {"query": "red shoes", "items": "ZZZ", "ranker": "bm25", "user_agent": "Googlebot/2.1"},
        {"query": "red shoes", "items": "", "ranker": "bm25", "is_failed": True},
        {"query": "red shoes", "items": None, "ranker": "bm25"},
        {"query": "gloves", "items": "G", "ranker": "bm25"},
    ]
    return [search(f"s{number}-{n}", at("10:00", number, n * 60), f"u{n}", **page) for n, page in enumerate(pages)]


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("judged") / "shop", **SETTINGS)
    shop.deliver("searches", served(1) + served(2))
    shop.deliver("events", [event("click", at("10:00", n, 5), user="u0", search_id=f"s{n}-0") for n in (1, 2)])
    shop.deliver("judgments", labels(LABELS), "labels.jsonl")
    shop.deliver("judgments", labels([("red shoes", "X", 1)]), "2026-12-02/labels.jsonl")
    write(shop, "judgments/trec/qrels.txt", "301 0 d1 1\n302 0 d2 1\n")
    shop.deliver("runs", ranked(red_shoes="BXA", 帽子="H", gloves="G"), "2026-12-01/dense.jsonl")
    write(shop, "judgments/graded/ratings.csv", "query,item_id,rating\nlamp,L,0.8\nlamp,M,0.3\nlamp,N,0\n")
    shop.deliver("runs", ranked(lamp="NML"), "2026-12-03/soft.jsonl")
    write(shop, "runs/2026-12-03/sparse.txt", "301 Q0 d1 1 1 x\n301 Q0 d9 2 1 x\n302 Q0 d2 1 1 x\n")
    write(shop, "runs/2026-12-01/stray.txt", "999 Q0 d1 1 1 x\n")
    write(shop, "runs/2026-12-01/broken.txt", "301 Q0 d1 1 1 x\n301 Q0 d2\n")
    guesses = [(1, 2), (2, 2), (5, 2)]
    shop.deliver(
        "predictions",
        [{"predicted_at": at("09:00", 1, p), "model": "knn", "predicted": p, "actual": a} for p, a in guesses],
    )
    shop.report = shop.run()
    return shop


def scores(shop, number, metric="ndcg@3"):
    rows = shop.rows(
        f"""select system, query, value, judged_share, lists from mart_offline_query
        where metric_date = '{day(number)}' and metric = '{metric}'"""
    )
    return {(system, query): pytest.approx(rest) for system, query, *rest in rows}


def test_runs_and_live_rankers_by_query(judged):
    assert scores(judged, 1) == {
        ("dense", "red shoes"): [(1 + 2 / 2) / IDEAL, 2 / 3, 1],
        ("dense", "帽子"): [1, 1, 1],
        ("dense", "socks"): [0, None, 0],
        ("bm25", "red shoes"): [(1 + (1 / log2(3) + 2 / 2) / IDEAL) / 2, (1 + 2 / 3) / 2, 2],
        ("bm25", "帽子"): [0, None, 1],
        ("bm25 (related)", "帽子"): [1, 1, 1],
        ("live", "red shoes"): [1 / IDEAL, 2 / 3, 1],
        ("ltr", "socks"): [1, 1, 4],
    }


def test_the_days_mean_has_its_interval_and_judged_share(judged):
    (row,) = judged.frame("from mart_offline_daily where system = 'dense' and metric = 'ndcg@3'").itertuples()
    values = [2 / IDEAL, 1, 0]
    assert (row.collection, row.source, row.queries, row.missing_queries) == ("default", "run", 3, 1)
    assert (row.value, row.value_sum) == pytest.approx((sum(values) / 3, sum(values)))
    assert (row.ci_low, row.ci_high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert (row.judged_share, row.judged_share_sum, row.answered_queries) == pytest.approx((5 / 6, 5 / 3, 2))
    assert judged.rows("select distinct ci_low, ci_high from mart_offline_daily where system = 'ltr'") == [(None, None)]


def test_a_dated_folder_replaces_a_collection_from_its_day(judged):
    assert scores(judged, 2, "mrr") == {("bm25", "red shoes"): [0.5, 1 / 6, 2], ("live", "red shoes"): [0, 0, 1]}


def test_a_run_is_scored_on_a_day_without_logs_with_trec_evals_ties(judged):
    assert scores(judged, 3, "mrr") == {
        ("sparse", "301"): [0.5, 0.5, 1],
        ("sparse", "302"): [1, 1, 1],
        ("soft", "lamp"): [0.5, 1, 1],
    }


def test_unusable_runs_are_named_and_get_no_rows(judged):
    (refusal,) = judged.report.ingest.refused
    assert "runs/2026-12-01/broken.txt: line 2" in refusal
    assert "runs/2026-12-01/stray.txt is not scored: it shares no query" in judged.report.summary()
    assert judged.rows("from mart_offline_daily where system in ('stray', 'broken')") == []


def test_the_pairs_to_judge_next_are_those_that_could_move_the_scores_most(judged):
    rows = judged.rows(
        f"""select query, item_id, weight, systems, best_position from mart_offline_unjudged
        where metric_date = '{day(1)}' order by priority"""
    )
    # X is first in half of bm25's lists and second in the run; Y is second for the unnamed ranker.
    assert rows == [
        ("red shoes", "X", pytest.approx(1 / 2 + 1 / log2(3)), 2, 1),
        ("red shoes", "Y", pytest.approx(1 / log2(3)), 1, 2),
    ]


def test_prediction_errors(judged):
    (row,) = judged.rows("select metric_date, model, predictions, rmse, mae from mart_prediction_daily")
    assert row == (day(1), "knn", 3, pytest.approx(1.8257, abs=5e-5), pytest.approx(1.3333, abs=5e-5))


def test_predicting_the_mean_of_movietweetings(shop):
    names = ["user_id", "item_id", "actual", "seconds"]
    ratings = pd.read_csv(shared("data", "movietweetings", "ratings.dat"), sep="::", names=names, engine="python")
    guesses = ratings.assign(predicted=ratings["actual"].mean(), predicted_at=at("09:00"))
    guesses.to_csv(shop.root / "inbox" / "predictions" / "ratings.csv", index=False)
    shop.run()
    (row,) = shop.rows("select predictions, rmse, mae from mart_prediction_daily")
    assert row == pytest.approx((10_000, 1.848184, 1.431795), abs=1e-6)


def test_edits_apply_to_the_days_built_after_them_and_tidying_the_inbox_loses_no_run(judged, tmp_path):
    shop = Shop(shutil.copytree(judged.root, tmp_path / "shop"))
    shutil.rmtree(shop.root / "inbox" / "runs")
    shop.deliver("judgments", labels([("帽子", "H", 0), ("red shoes", "X", 1)]), "labels.jsonl")
    assert shop.run().published == []
    shop.run(day(1), day(1))
    edited = scores(shop, 1, "mrr")
    assert (edited["dense", "red shoes"], edited["dense", "帽子"]) == ([0.5, 1 / 3, 1], [0, 1, 1])

    write(shop, "judgments/labels.jsonl", '{"query": "帽子", "item_id": "H", "grade": "good"}\n')
    shop.deliver("runs", ranked(red_shoes="X"), "2026-12-01/dense.jsonl")
    report = shop.run()
    assert "labels.jsonl: line 1: the grade is not a number" in report.ingest.refused[0]
    assert report.published == [day(1)]
    assert scores(shop, 1, "mrr")["dense", "red shoes"] == [1, 1, 1]
