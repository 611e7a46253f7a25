from dataclasses import replace
from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pytest

from serpmart.simulate import POSITION_BIAS, PREDICTION_RMSE, Scenario, Simulation, SlowHour, ZeroHitBurst, write_demo
from serpmart.workspace import Workspace

# The clocks go forward on day 1.
SCENARIO = Scenario(seed=3, first_day=date(2026, 3, 28), days=3, searches_per_day=20_000, timezone="Europe/Berlin")


@pytest.fixture(scope="module")
def logs():
    simulation = Simulation(SCENARIO)
    names = ("searches", "events", "impressions", "items", "predictions", "judgments", "truth")
    return {name: simulation.frame(name) for name in names} | {"relevance": simulation.relevance()}


def test_a_day_depends_on_the_seed_alone():
    small = replace(SCENARIO, searches_per_day=300)
    in_turn = Simulation(small)
    in_turn.delivery(0)

    assert in_turn.delivery(2) == Simulation(replace(small, days=30)).delivery(2)
    assert in_turn.delivery(2)["searches"] != Simulation(replace(small, seed=4)).delivery(2)["searches"]


def test_an_effect_leaves_earlier_days_as_they_were():
    small = replace(SCENARIO, searches_per_day=300)
    planted = Simulation(replace(small, effects=[ZeroHitBurst(days=[2]), SlowHour(days=[2])]))

    assert planted.delivery(1) == Simulation(small).delivery(1)
    assert planted.delivery(2) != Simulation(small).delivery(2)


def test_volume_is_as_asked_and_follows_the_week_and_the_clock(logs):
    searches = logs["truth"].query("surface == 'search'")
    saturday, sunday, monday = searches.groupby("search_date").size()
    by_hour = searches["searched_at"].dt.tz_convert(SCENARIO.timezone).dt.hour.value_counts()

    assert monday == pytest.approx(0.95 * SCENARIO.searches_per_day, rel=0.05)
    assert min(saturday, sunday) > 1.1 * monday
    assert by_hour[21] > 5 * by_hour[4]


def test_clicks_follow_the_stated_bias_and_relevance(logs):
    pages = logs["searches"].drop_duplicates("search_id").query("page == 1")[["search_id", "item_ids"]]
    shown = (
        logs["truth"][["search_id", "query"]].merge(pages).explode("item_ids").rename(columns={"item_ids": "item_id"})
    )
    shown["position"] = shown.groupby("search_id").cumcount() + 1
    expected = shown.merge(logs["relevance"]).groupby("position")["relevance"].sum()
    clicks = logs["events"].query("type == 'click'").drop_duplicates("event_id")
    found = clicks[clicks["search_id"].isin(shown["search_id"])].groupby("position").size() / expected

    assert (found / found[1]).to_numpy() == pytest.approx(POSITION_BIAS[:10], rel=0.12)


def test_the_true_click_chance_is_calibrated(logs):
    truth = logs["truth"].assign(is_clicked=lambda rows: rows["first_page_clicks"] > 0)
    fifths = truth.groupby(pd.qcut(truth["click_chance"], 5))[["click_chance", "is_clicked"]].mean()

    assert fifths["is_clicked"].to_numpy() == pytest.approx(fifths["click_chance"].to_numpy(), abs=0.015)


def test_users_keep_their_habits(logs):
    days = logs["truth"].groupby(["user", "search_date"])["clicks"].agg(["size", "mean"]).unstack()
    regulars = days[(days["size"] >= 5).all(axis=1)]

    assert days["size"].reindex(range(days.index.max())).fillna(0).corr().iloc[0, 1] > 0.3
    assert regulars["mean"].corr().iloc[0, 1] > 0.15


def test_the_logs_have_the_oddities_of_real_ones(logs):
    searches, events = logs["searches"], logs["events"]
    people = searches.dropna(subset="user_id")
    orders = events.query("type == 'purchase'").drop_duplicates()

    assert searches["search_id"].duplicated().any()
    assert searches["is_failed"].any()
    assert searches["user_agent"].str.contains("Googlebot").any()
    assert set(searches["page"]) == {1, 2, 3}
    assert {"すにーかー", "スニーカー", "sne", "sneakers"} <= set(searches["query"])
    assert searches[searches["user_id"].isna()]["client_id"].isin(people["client_id"]).any()
    assert orders["order_id"].duplicated().any()
    assert orders["item_id"].isin(logs["items"].dropna(subset="parent_item_id")["item_id"]).any()
    assert set(events.query("type == 'refund'")["order_id"]) & set(orders["order_id"])


def test_a_night_brings_its_own_rows_and_a_few_late_ones():
    events = Simulation(replace(SCENARIO, searches_per_day=2000)).delivery(1)["events"].to_pandas()
    shares = events["occurred_at"].dt.tz_convert(SCENARIO.timezone).dt.date.value_counts(normalize=True)

    assert list(shares.index) == [SCENARIO.date(1), SCENARIO.date(0)]
    assert shares.iloc[1] < 0.03


def test_an_item_is_shown_only_once_it_is_indexed(logs):
    shown = logs["searches"][["searched_at", "item_ids"]].explode("item_ids").dropna()
    first_shown = shown.groupby("item_ids")["searched_at"].min()
    indexed = logs["items"].groupby("item_id")["indexed_at"].min()

    assert (first_shown > indexed[first_shown.index]).all()


def test_the_slot_logs_its_true_propensities(logs):
    """Weighted by 1 / propensity, any position's impressions count every candidate of every search once."""
    slots = logs["truth"].query("surface == 'recommend'")

    assert (1 / logs["impressions"].query("position == 1")["propensity"]).sum() == pytest.approx(slots["hits"].sum())


def test_judgments_and_predictions_are_true_to_what_is_stated(logs):
    judged = logs["judgments"].merge(logs["relevance"], on=["query", "item_id"], validate="1:1")
    errors = (logs["predictions"]["predicted"] - logs["predictions"]["actual"]) ** 2

    assert len(judged) == len(logs["judgments"])
    assert judged.groupby("grade_x")["relevance"].mean().is_monotonic_increasing
    assert np.sqrt(errors.groupby(logs["predictions"]["model"]).mean()).to_dict() == pytest.approx(
        PREDICTION_RMSE, rel=0.05
    )


def test_the_demo_is_a_workspace_whose_files_hold_the_frames(tmp_path):
    root = tmp_path / "it's a demo"
    simulation = write_demo(root, last_day=date(2027, 1, 31))
    files = sorted(map(str, (root / "inbox" / "searches").iterdir()))
    with duckdb.connect() as db:
        written = db.execute("select epoch_ms(searched_at::timestamptz) from read_json(?)", [files]).fetchall()

    assert Workspace.open(root).settings.timezone == "Asia/Tokyo"
    assert (len(files), files[-1][-16:]) == (14, "2027-01-31.jsonl")
    assert [millis for (millis,) in written] == simulation.frame("searches")["searched_at"].astype("int64").tolist()
