import pytest

from tests.explain.shoe_shop import ODD_QUERY, december
from tests.support import at, search

pytestmark = pytest.mark.slow

# A day has 400 searches that find something, with 150 clicks. Six of the seven days have a revenue of 40,000.
USUAL_CLICKS = 150 / 400
USUAL_VALUE = 240_000 / 1050


@pytest.fixture(scope="module")
def work(bad_morning):
    return bad_morning.frame("from mart_query_opportunity where surface = 'search' order by priority").set_index(
        "query"
    )


def test_each_problem_is_found_and_a_sound_query_is_left_alone(work):
    problems = {"socks": "no_click", "shose": "zero_hit", ODD_QUERY: "zero_hit", "boots": "bad_order"}
    assert work["problem"].to_dict() == problems
    assert list(work["priority"]) == [1, 2, 3, 4]
    assert work["daily_revenue_gain"].is_monotonic_decreasing
    assert set(zip(work["first_date"], work["metric_date"], strict=True)) == {(december(4), december(10))}
    assert work["item_to_promote"].dropna().to_dict() == {"boots": "F"}


def test_an_unclicked_query_should_do_as_the_others_do(work):
    gains = work.loc["socks", ["daily_click_gain", "daily_revenue_gain"]]
    assert list(gains) == pytest.approx([100 * USUAL_CLICKS, 100 * USUAL_CLICKS * USUAL_VALUE])


def test_a_zero_hit_query_should_do_as_its_rewrite_does_less_what_users_win_by_rewriting(work):
    row = work.loc["shose"]
    assert list(row[["rewrite", "rewrite_searches", "rewrite_clicked_searches"]]) == ["shoes", 70, 35]
    clicks = 20 * (700 + 10 * USUAL_CLICKS) / (1400 + 10) - 5
    assert row["daily_click_gain"] == pytest.approx(clicks)
    assert row["daily_revenue_gain"] == pytest.approx(clicks * (240_000 + 100 * USUAL_VALUE) / (700 + 100))


def test_without_events_zero_hit_queries_are_ranked_by_volume(shop):
    queries = ["rare", "common", "common", "found"]
    rows = [search(f"s{n}", at("10:00"), f"u{n}", q, "AB" * (q == "found")) for n, q in enumerate(queries)]
    shop.deliver("searches", rows)
    shop.run()
    found = shop.rows("select query, daily_click_gain from mart_query_opportunity order by priority")
    assert found == [("common", None), ("rare", None)]
    assert shop.rows("select distinct status from mart_alert_daily") == [("too_little_history",)]
