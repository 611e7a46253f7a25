"""Position bias and judgments from clicks, where the truth is known."""

import json
import shutil
from datetime import date

import numpy as np
import pytest
from scipy import stats

import serpmart
from serpmart.offline.click_model import fit_bias, smooth
from serpmart.simulate import POSITION_BIAS, Scenario, Simulation
from tests.support import Shop, at, cli, event, search

SCENARIO = Scenario(seed=3, first_day=date(2026, 12, 1), days=5, searches_per_day=15_000)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    """All but the last day."""
    shop = Shop(tmp_path_factory.mktemp("simulated") / "shop", **SCENARIO.settings())
    shop.simulation = Simulation(SCENARIO)
    shop.simulation.write(shop.root / "inbox", days=range(4))
    assert shop.run().is_ok
    return shop


@pytest.mark.slow
def test_the_fitted_bias_is_within_a_tenth_of_the_truth(simulated):
    top = simulated.frame("from mart_position_bias where surface = 'search' and position <= 10 order by position")
    assert top["examination"].tolist() == pytest.approx(POSITION_BIAS[:10], rel=0.1)
    # Better items sit higher, so the raw rates fall faster.
    raw = top["clicks"] / top["impressions"]
    assert raw[9] / raw[0] < 0.9 * POSITION_BIAS[9]


@pytest.mark.slow
def test_click_judgments_order_items_more_truly_than_click_rates(simulated):
    pairs = simulated.frame("select *, clicks / impressions as ctr from mart_click_judgments where surface = 'search'")
    pairs = pairs.merge(simulated.simulation.relevance().drop(columns="grade"), on=["query", "item_id"])
    for chosen in (pairs, pairs[pairs["grade"].notna()]):
        queries = [rows for _, rows in chosen.groupby("query") if len(rows) >= 10]
        ours, raw = ([concordance(rows[by], rows["relevance"]) for rows in queries] for by in ("smoothed_coec", "ctr"))
        assert len(queries) > 50
        assert stats.ttest_rel(ours, raw, alternative="greater").pvalue < 0.05


def concordance(scores, truth):
    """Kendall's tau-a: a tie earns what a guess would."""
    agreement = np.prod([np.sign(np.subtract.outer(*[side.to_numpy()] * 2)) for side in (scores, truth)], axis=0)
    return agreement.sum() / len(truth) / (len(truth) - 1)


@pytest.mark.slow
def test_exported_judgments_are_a_collection_on_later_days(simulated, tmp_path):
    shop = Shop(shutil.copytree(simulated.root, tmp_path / "shop"))
    exported = cli("qrels", "-w", shop.root)
    assert "inbox/judgments/clicks/2026-12-05/" in exported.stderr
    grades = json.loads(exported.stdout)
    as_trec = cli("qrels", "-w", shop.root, "--format", "trec").stdout.splitlines()
    assert [len(line.split()) for line in as_trec] == [4] * sum(map(len, grades.values()))

    saved = shop.root / "inbox" / "judgments" / "clicks" / "2026-12-05" / "qrels.json"
    saved.parent.mkdir(parents=True)
    saved.write_text(exported.stdout, encoding="utf-8")
    simulated.simulation.write(shop.root / "inbox", days=[4])
    assert shop.run().is_ok
    scored = shop.frame("from mart_offline_daily where collection = 'clicks' and metric = 'ndcg@10'").set_index(
        "system"
    )
    assert set(scored["metric_date"]) == {date(2026, 12, 5)}
    assert set(scored.index) == {"bm25", "bm25_offline", "ltr_offline"}
    run = shop.root / "inbox" / "runs" / "2026-12-05" / "ltr_offline.csv"
    assert scored.loc["ltr_offline", "value"] == pytest.approx(serpmart.evaluate(saved, run, "ndcg@10").iloc[0, 0])


def test_clicks_over_expected_clicks_and_a_ranking_that_never_moves(shop):
    pages, clicks = [], []

    def show(surface, items, times, clicked, **more):
        for number in range(times):
            name, when = f"s{len(pages)}", at("08:00", seconds=60 * len(pages))
            pages.append(search(name, when, name, items=items, surface=surface, **more))
            clicks.extend(event("click", when, item, name, search_id=name) for item in items if number < clicked[item])

    # The click rate is 0.2 at position 1 and 0.1 at position 2.
    show("search", "AB", 50, {"A": 10, "B": 5})
    show("search", "BA", 50, {"B": 10, "A": 5})
    show("search", "AB", 20, {"A": 20, "B": 0}, sort="price")
    show("fixed", "AB", 50, {"A": 20, "B": 5})
    shop.deliver("searches", pages)
    shop.deliver("events", clicks)
    shop.run()
    columns = "impressions, clicks, expected_clicks, coec"
    (row,) = shop.rows(f"select {columns} from mart_click_judgments where surface = 'search' and item_id = 'A'")
    assert row == pytest.approx((100, 15, 15, 1))
    unknown = shop.rows("select is_identified, examination from mart_position_bias where surface = 'fixed'")
    assert unknown == [(False, None)] * 2
    assert "can't tell position bias from relevance" in cli("qrels", "-w", shop.root, "--surface", "fixed").stderr
    assert "There are clicks on: fixed, search" in cli("qrels", "-w", shop.root, "--surface", "other").stderr


def test_the_bias_is_found_where_good_items_sit_higher_and_its_errors_are_honest():
    random, truth, misses = np.random.default_rng(0), 1 / np.arange(1, 7), []
    for _ in range(200):
        usual = random.integers(6, size=300)
        shown = 60 * (np.abs(usual[:, None] - np.arange(6)) <= 1)
        bias = fit_bias(shown, random.poisson(shown * truth * (0.4 - 0.05 * usual[:, None])))
        misses.append(np.log(bias.weight / truth)[1:] / bias.log_error[1:])
    assert np.mean(misses) == pytest.approx(0, abs=0.2)
    assert np.std(misses) == pytest.approx(1, abs=0.15)


def test_smoothing_lessens_the_error_and_its_intervals_cover():
    random = np.random.default_rng(0)
    appeal, expected = random.gamma(3, 1 / 3, 5000), random.uniform(0.2, 20, 5000)
    clicks = random.poisson(appeal * expected)
    smoothed, low, high = smooth(clicks, expected)
    assert np.square(smoothed - appeal).mean() < 0.7 * np.square(clicks / expected - appeal).mean()
    assert np.mean((low < appeal) & (appeal < high)) == pytest.approx(0.95, abs=0.015)
