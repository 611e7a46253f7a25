"""A real A/B test of two recommenders, with propensities and no user ids (Open Bandit Dataset; Saito et al., ZOZO)."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportions_ztest

from tests.support import Shop, shared

LAST_DAY = "metric_date = '2019-11-30'"


@pytest.fixture(scope="module")
def slots():
    columns = ["timestamp", "item_id", "position", "click", "propensity_score"]
    files = {ranker: shared("data", "open_bandit", f"men_{ranker}.csv.gz") for ranker in ("random", "bts")}
    slots = pd.concat([pd.read_csv(file, usecols=columns).assign(ranker=name) for name, file in files.items()])
    return slots.assign(search_id=[f"s{n}" for n in range(len(slots))], day=slots["timestamp"].str[:10])


@pytest.fixture(scope="module")
def shop(tmp_path_factory, slots):
    experiments = {"defaults": {"control": "random"}, "policies": {"uniform": "1 / 34"}}
    shop = Shop(tmp_path_factory.mktemp("open_bandit") / "shop", experiments=experiments)
    rows = slots.assign(
        searched_at=slots["timestamp"],
        occurred_at=slots["timestamp"],
        propensity=slots["propensity_score"],
        variant=slots["ranker"],
        experiment="men",
        surface="recommend",
        type="click",
    )
    searches = rows[["search_id", "searched_at", "surface", "ranker", "experiment", "variant"]]
    shop.deliver("searches", searches.to_dict("records"))
    shop.deliver("impressions", rows[["search_id", "position", "item_id", "propensity"]].to_dict("records"))
    shop.deliver(
        "events", rows.loc[rows["click"] == 1, ["search_id", "occurred_at", "type", "item_id"]].to_dict("records")
    )
    report = shop.run()
    assert report.is_ok, report.summary()
    return shop


def test_the_ab_test_is_a_two_proportion_test_that_a_daily_reader_cannot_call_yet(shop):
    rows = shop.frame(f"from mart_experiment_daily where {LAST_DAY} and metric = 'ctr' order by variant")
    assert rows[["unit", "users", "numerator"]].to_numpy().tolist() == [["search", 10_000, 69], ["search", 10_000, 46]]
    bts = rows.iloc[0]
    assert bts["p_value"] == pytest.approx(proportions_ztest([69, 46], [10_000, 10_000])[1], abs=1e-4)
    assert (bts["lift"], bts["verdict"]) == (pytest.approx(0.5), "inconclusive")


def estimate(shop, logged, policy):
    where = f"{LAST_DAY} and logged_ranker = '{logged}' and policy = '{policy}'"
    return shop.frame(f"from mart_policy_daily where {where}").iloc[0]


def test_the_uniform_policy_is_estimated_from_the_bandits_logs(shop, slots):
    logged = slots[slots["ranker"] == "bts"]
    weights, clicks = (1 / 34 / logged["propensity_score"]).to_numpy(), logged["click"].to_numpy()
    row = estimate(shop, "bts", "uniform")
    snips = np.average(clicks, weights=weights)
    assert (row["ips"], row["snips"]) == pytest.approx(((weights * clicks).mean(), snips))
    assert row["effective_sample_size"] == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    assert row["ips_high"] - row["ips"] == pytest.approx(1.96 * (weights * clicks).std(ddof=1) / 100, rel=1e-3)

    draws = np.random.default_rng(0).integers(10_000, size=(500, 10_000))
    error = np.average(clicks[draws], weights=weights[draws], axis=1).std()
    assert row["snips_high"] - row["snips"] == pytest.approx(1.96 * error, rel=0.1)
    # What the uniform policy really earned, in the other arm.
    assert row["snips_low"] < 46 / 10_000 < row["snips_high"]


def test_a_policy_estimated_from_its_own_logs_is_its_ctr(shop):
    row = estimate(shop, "random", "uniform")
    assert list(row[["ips", "snips", "logged_ctr", "effective_sample_size"]]) == pytest.approx([0.0046] * 3 + [10_000])


def test_the_bandit_is_estimated_from_the_random_logs_by_how_often_it_showed_each_item(shop, slots):
    chances = slots[slots["ranker"] == "bts"].groupby(["day", "position"])["item_id"].value_counts(normalize=True)
    logged = slots[slots["ranker"] == "random"].join(chances, on=["day", "position", "item_id"])
    row = estimate(shop, "random", "ranker:bts")
    assert row["ips"] == pytest.approx((logged["proportion"].fillna(0) * 34 * logged["click"]).mean())
    assert row["ips_low"] < 69 / 10_000 < row["ips_high"]
