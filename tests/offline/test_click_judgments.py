"""Position bias and judgments from clicks, where the truth is known."""

import json
import shutil
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import serpmart
from serpmart.engines.duck import DuckEngine, connect
from serpmart.marts.mart import SpanContext
from serpmart.offline.click_judgments import CLICK_COUNTS, marts
from serpmart.offline.click_model import fit_bias, smooth
from serpmart.simulate import POSITION_BIAS, Scenario, Simulation
from serpmart.simulate.serving import serve
from serpmart.simulate.traffic import FILTERED, PLAIN, searches_of
from serpmart.simulate.world import World
from tests.offline.facts import DAY, context_with
from tests.support import Shop, at, cli, event, search

# The model was tuned on none of these seeds. Try a change to it on others.
HELD_OUT_SEEDS = range(201, 211)
SCENARIO = Scenario(seed=301, first_day=date(2026, 12, 1), days=5, searches_per_day=15_000)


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
def test_the_published_judgments_order_items_more_truly_than_click_rates(simulated):
    pairs = simulated.frame("from mart_click_judgments where surface = 'search' and grade is not null")
    ours, raw = agreement(pairs.merge(simulated.simulation.relevance(), on=["query", "item_id"]))
    assert ours > raw


@pytest.mark.slow
def test_judgments_beat_click_rates_in_ten_shops_and_match_them_on_thin_evidence(shop):
    """Run with -s, it prints the figures of docs/offline.md."""
    figures = []
    for seed in HELD_OUT_SEEDS:
        bias, pairs = fitted(shop.workspace, World(replace(SCENARIO, seed=seed, days=4)))
        top = bias.sort_values("position")[:10]
        rates = (top["clicks"] / top["impressions"]).to_numpy()
        errors = [np.abs(found / POSITION_BIAS[:10] - 1).max() for found in (top["examination"], rates / rates[0])]
        figures.append([*agreement(pairs[pairs["grade"].notna()]), *agreement(pairs), *errors])
    found = pd.DataFrame(figures, columns=["graded", "graded_raw", "all", "all_raw", "bias_error", "bias_error_raw"])
    found = found.assign(graded_gain=found["graded"] - found["graded_raw"], all_gain=found["all"] - found["all_raw"])
    print(found.agg(["mean", "min", "max"]).round(3).to_string())
    assert found["graded_gain"].min() > 0
    assert found["all_gain"].mean() > -0.005
    assert found["bias_error"].max() < 0.1


def fitted(workspace, world):
    """The two marts, from the simulator's own counts: ten runs of the pipeline would take two minutes."""
    scenario, shown = world.scenario, []
    for day in range(scenario.days):
        served = serve(world, searches_of(world, day), day)
        is_ranked = served.searches["step"].isin([PLAIN, FILTERED]).to_numpy()
        cells = search, slot = np.nonzero(served.is_shown & is_ranked[:, None])
        columns = {"query": served.searches["query"].to_numpy()[search], "item_id": served.items[cells]}
        columns |= {"position": slot + 1, "clicks": served.is_clicked[cells], "relevance": served.relevance[cells]}
        shown.append(pd.DataFrame(columns))
    engine = DuckEngine(connect())
    engine.put("shown", pd.concat(shown))

    def attach(table, first, last, name):
        if table == CLICK_COUNTS.name:
            engine.view(name, "select *, 'search' as surface, 1 as impressions from shown")

    days = [scenario.first_day]
    context = SpanContext(engine, workspace, days, SimpleNamespace(days=days, attach=attach))
    tables = []
    for mart in marts(workspace.settings)[1:]:
        tables.append(mart.build(context).rows)
        engine.put(mart.table.name, tables[-1])
    return tables[0], tables[1].merge(engine.frame("select distinct query, item_id, relevance from shown"))


def agreement(pairs):
    """Kendall's tau-b with the true relevance, of the judgments and of click rates, in queries of ten items or more."""
    pairs = pairs.assign(ctr=pairs["clicks"] / pairs["impressions"])
    queries = [rows for _, rows in pairs.groupby("query") if len(rows) >= 10]
    assert len(queries) > 50
    return [
        np.mean([stats.kendalltau(rows[by], rows["relevance"]).statistic for rows in queries])
        for by in ("smoothed_coec", "ctr")
    ]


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


def test_a_day_leaves_out_the_rare_items_of_a_query_that_shows_very_many(shop):
    times_shown = {
        "personal": {"top": 12} | {f"twice{n}": 2 for n in range(5)} | {f"once{n}": 1 for n in range(95)},
        "at the limit": {f"once{n}": 1 for n in range(100)},
        "popular": {"rare": 9} | {f"often{n}": 10 for n in range(150)},
    }
    shown = [(query, item) for query, items in times_shown.items() for item in items for _ in range(items[item])]
    page = {"search_date": DAY, "surface": "search", "is_counted": True, "shown_items": 1, "position": 1}
    rows = [page | {"serp_id": n, "query": query, "item_id": item} for n, (query, item) in enumerate(shown)]
    context = context_with(shop.workspace, fct_serp=rows, fct_impression=rows)
    known = pd.DataFrame([{"metric_date": DAY, "surface": "search", "clicked_impressions": 0}])
    context.engine.put("mart_search_daily", known)
    counts = context.engine.frame(marts(shop.workspace.settings)[0].build(context))
    assert counts.groupby("query").size().to_dict() == {"personal": 6, "at the limit": 100, "popular": 150}


def test_a_weight_counts_as_that_many_equal_pairs():
    random = np.random.default_rng(0)
    expected, weight = random.uniform(0.2, 5, 200), random.integers(1, 9, 200)
    pairs = random.poisson(expected * random.gamma(3, 1 / 3, 200)), expected, expected * random.uniform(0.5, 2, 200)
    repeated = smooth(*(np.repeat(column, weight) for column in pairs))
    assert np.repeat(smooth(*pairs, weight), weight, axis=1) == pytest.approx(np.array(repeated))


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
    standing, expected = random.uniform(0.4, 1.5, 5000), random.uniform(0.2, 20, 5000)
    appeal = random.gamma(3, 1 / 3, 5000) * standing**2
    clicks = random.poisson(appeal * expected)
    smoothed, low, high = smooth(clicks, expected, expected * standing)
    assert np.square(smoothed - appeal).mean() < 0.7 * np.square(clicks / expected - appeal).mean()
    assert np.mean((low < appeal) & (appeal < high)) == pytest.approx(0.95, abs=0.015)
