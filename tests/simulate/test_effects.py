"""Each effect is in the logs on its day, and not on the day before or after."""

import pandas as pd
import pytest

from serpmart.simulate import (
    ABTest,
    BlockedItemLeak,
    IndexingStall,
    Interleaving,
    LostTracking,
    MixShift,
    PopularityShift,
    RankerRegression,
    Scenario,
    Scraper,
    Simulation,
    SlowBackend,
    SlowHour,
    ZeroHitBurst,
)


def simulate(effect, **scenario):
    return Simulation(Scenario(**{"seed": 5, "days": 3, "searches_per_day": 4000, **scenario}, effects=[effect]))


def by_day(rows, time="searched_at"):
    return rows.groupby(rows[time].dt.day)


def click_chances(simulation):
    """A column for each day."""
    return simulation.frame("truth").query("surface == 'search'").pivot_table("click_chance", "category", "search_date")


def test_blocked_item_leak():
    simulation = simulate(BlockedItemLeak(days=[1]))
    shown = simulation.frame("searches").explode("item_ids")
    leaks = shown[shown["item_ids"].isin(simulation.frame("blocklist")["item_id"])]

    assert set(leaks["item_ids"]) == {simulation.leaked_item}
    assert set(leaks["searched_at"].dt.day) == {2}


def test_slow_hour_keeps_to_the_local_clock():
    searches = simulate(SlowHour(days=[1], hour=14), timezone="Asia/Tokyo").frame("searches")
    medians = searches.groupby(searches["searched_at"].dt.floor("h"))["latency_ms"].median()

    assert list(medians[medians > 200].index) == [pd.Timestamp("2026-12-02T14:00+09:00")]


def test_indexing_stall():
    items = simulate(IndexingStall(days=[1])).frame("items").query("updated_at >= '2026-12-01T00:00Z'")
    lags = items.assign(lag=(items["indexed_at"] - items["updated_at"]).dt.total_seconds())
    before, during, after = by_day(lags, "updated_at")["lag"].median()

    assert max(before, after) < 60
    assert during > 3600


def test_popularity_shift():
    shown = simulate(PopularityShift(days=[1])).frame("searches").explode("item_ids")
    top_share = by_day(shown)["item_ids"].agg(lambda items: items.value_counts(normalize=True).head(200).sum())

    assert top_share[2] > 1.1 * max(top_share[1], top_share[3])


@pytest.mark.parametrize(("gain", "least", "most"), [(0.6, 1.1, 1.3), (0, 0.96, 1.04)])
def test_ab_test(gain, least, most):
    truth = simulate(ABTest(days=[1], users=(0, 0.8)), ltr_gain=gain, searches_per_day=30_000).frame("truth")
    tested = truth.dropna(subset="experiment")
    chances = tested.groupby("variant")["click_chance"].mean()
    users = tested.groupby("variant")["user"].nunique()

    assert set(tested["searched_at"].dt.day) == {2}
    assert users.sum() == tested["user"].nunique()
    assert users.to_numpy() / by_day(truth)["user"].nunique()[2] == pytest.approx([0.4, 0.4], abs=0.02)
    assert least < chances["treatment"] / chances["control"] < most


@pytest.mark.parametrize(("gain", "least", "most"), [(0.6, 0.55, 0.7), (0, 0.48, 0.52)])
def test_interleaving(gain, least, most):
    simulation = simulate(Interleaving(days=range(3)), ltr_gain=gain)
    pages = simulation.frame("searches").dropna(subset="teams").drop_duplicates("search_id")
    shown = pages[["search_id", "item_ids", "teams"]].explode(["item_ids", "teams"]).dropna()
    clicks = simulation.frame("events").query("type == 'click'")[["search_id", "item_id"]]
    clicked = shown.merge(clicks, left_on=["search_id", "item_ids"], right_on=["search_id", "item_id"])
    lead = shown["teams"].map({"control": -1, "treatment": 1}).groupby(shown["search_id"]).cumsum()

    assert not shown.duplicated(["search_id", "item_ids"]).any()
    assert lead.abs().max() == 1
    assert lead.mean() == pytest.approx(0, abs=0.01)
    assert least < (clicked["teams"] == "treatment").mean() < most


def test_ranker_regression():
    chances = click_chances(simulate(RankerRegression(days=[1], category="home")))
    changes = chances.div(chances.iloc[:, 0], axis=0)

    assert changes.loc["home"].tolist() == pytest.approx([1, 0.25, 1], abs=0.15)
    assert changes.drop("home").to_numpy() == pytest.approx(1, abs=0.2)


def test_zero_hit_burst():
    searches = simulate(ZeroHitBurst(days=[1], category="home")).frame("searches").dropna(subset="total_hits")
    rates = (searches["total_hits"] == 0).groupby([searches["category"], searches["searched_at"].dt.day]).mean()

    assert list(rates[rates > 0.15].index) == [("home", 2)]
    assert rates["home", 2] > 0.7


def test_mix_shift_moves_the_total_and_no_rate():
    simulation = simulate(MixShift(days=[1]), searches_per_day=20_000)
    chances = click_chances(simulation)
    before, during, after = by_day(simulation.frame("truth"))["click_chance"].mean()

    assert during < 0.85 * min(before, after)
    assert chances.div(chances.iloc[:, 0], axis=0).to_numpy() == pytest.approx(1, abs=0.08)


def test_slow_backend():
    simulation = simulate(SlowBackend(days=[1], factor=4))
    before, during, after = by_day(simulation.frame("truth"))["click_chance"].mean()

    assert by_day(simulation.frame("searches"))["latency_ms"].median().tolist() == pytest.approx(
        [80, 320, 80], rel=0.05
    )
    assert during < 0.9 * min(before, after)


def test_lost_tracking():
    simulation = simulate(LostTracking(days=[1], device="app"))
    devices = simulation.frame("searches")[["client_id", "device"]].drop_duplicates()
    events = simulation.frame("events").merge(devices)

    assert by_day(events, "occurred_at")["device"].agg(lambda seen: "app" in set(seen)).tolist() == [True, False, True]


def test_scraper():
    searches = simulate(Scraper(days=[1])).frame("searches")

    assert by_day(searches)["client_id"].agg(lambda ids: ids.value_counts().max() > 1000).tolist() == [
        False,
        True,
        False,
    ]
