import pytest

from tests.explain.shoe_shop import ODD_QUERY, december
from tests.support import at, event, search

pytestmark = pytest.mark.slow

# A day has 400 searches that find something, with 150 clicks. Six days have a revenue of 40,000, and the last 10,000.
USUAL_CLICKS = 150 / 400
USUAL_VALUE = 250_000 / 1050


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
    assert row["daily_revenue_gain"] == pytest.approx(clicks * (250_000 + 100 * USUAL_VALUE) / (700 + 100))


def test_without_events_zero_hit_queries_are_ranked_by_volume(shop):
    queries = ["rare", "common", "common", "found"]
    rows = [search(f"s{n}", at("10:00"), f"u{n}", q, "AB" * (q == "found")) for n, q in enumerate(queries)]
    shop.deliver("searches", rows)
    shop.run()
    found = shop.rows("select query, daily_click_gain from mart_query_opportunity order by priority")
    assert found == [("common", None), ("rare", None)]
    assert shop.rows("select distinct status from mart_alert_daily") == [("too_little_history",)]


def test_a_query_that_every_user_rewrites_has_nothing_to_gain(shop):
    """The gain is 12 - 5 ÷ (5 ÷ 12) searches, which floats make a little more than 0."""
    searches = [search(f"a{n}", at("10:00"), f"u{n}", "shose", "") for n in range(12)]
    searches += [search(f"b{n}", at("10:01"), f"u{n}", "shoes") for n in range(12)]
    shop.deliver("searches", [*searches, search("c", at("10:00"), "other", "hat", "")])
    shop.deliver("events", [event("click", at("10:02"), user=f"u{n}", search_id=f"b{n}") for n in range(5)])
    shop.run()
    assert shop.rows("select query from mart_query_opportunity") == [("hat",)]


def test_an_item_that_cannot_be_sold_is_not_to_be_ranked_higher(shop):
    """Each query's last item has most of its clicks."""
    items = ["fine", "blocked", "unblocked_at_noon", "removed", "unlisted", "none_left", "sold_out", "parent", "family"]
    searches, events = [], []
    for item in items:
        for n in range(100):
            ids = {"user": f"{item}{n}", "search_id": f"{item}{n}"}
            searches.append(search(when=at("10:00", seconds=n), query=item, items=["A", "B", item], **ids))
            events += [event("click", at("10:05", seconds=n), "A" if n < 5 else item, **ids)] * (n < 50)
    for n in range(4000):
        ids = {"user": f"u{n}", "search_id": f"s{n}"}
        searches.append(search(when=at("10:00", seconds=n), **ids))
        events += [event("click", at("10:05", seconds=n), **ids)] * (n % 2)
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    changes = {"removed": {"removed_at": at("20:00")}, "none_left": {"stock": "0"}}
    changes |= {"sold_out": {"availability": "Out of stock"}}
    listed = [item for item in [*"ABC", *items] if item not in ("unlisted", "family")]
    variants = [("p1", "parent", "0"), ("f1", "family", "0"), ("f2", "family", "3")]
    catalogue = [{"item_id": item, "stock": "5"} | changes.get(item, {}) for item in listed]
    shop.deliver("items", catalogue + [{"item_id": v, "parent_item_id": p, "stock": n} for v, p, n in variants])
    blocks = [{"item_id": "blocked", "blocked_from": at("20:00")}]
    shop.deliver("blocklist", [*blocks, {"item_id": "unblocked_at_noon", "blocked_until": at("12:00")}])
    assert shop.run().is_ok
    promoted = shop.rows("select item_to_promote from mart_query_opportunity where problem = 'bad_order' order by 1")
    assert promoted == [("family",), ("fine",)]
