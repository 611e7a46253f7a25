"""A shop with 100 searches, 40 clicks, 30 actions and 30 orders a day, from which files go missing."""

import pytest

from tests.audit.chunks import english_in
from tests.support import Shop, at, event, search

# The day of the month, and what it lacks.
LACKS = {
    5: {"click", "add_to_cart", "purchase"},
    7: {"purchase"},
    9: {"impressions"},
    11: {"most impressions"},
    13: {"searches", "impressions"},
}


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("feeds"))
    for day in range(1, 15):
        lacks = LACKS.get(day, set())
        visits = [(f"{day}-{n}", f"u{day}-{n}", n * 300) for n in range(100)]
        logs = {
            "searches": [search(id, at("08:00", day, seconds), user, items=None) for id, user, seconds in visits],
            "impressions": [
                {"search_id": id, "item_id": "A", "position": 1}
                for id, _, _ in visits[: 1 if "most impressions" in lacks else None]
            ],
            "events": [
                event(name, at("08:01", day, seconds), "A", user, search_id=id)
                for name, count in (("click", 40), ("add_to_cart", 30), ("purchase", 30))
                for id, user, seconds in visits[:count]
                if name not in lacks
            ],
        }
        for log, rows in logs.items():
            if rows and log not in lacks:
                shop.deliver(log, rows)
    shop.run()
    return shop.frame("""
        select day(metric_date) as day, check_name, severity, message, message_ja
        from mart_data_quality_daily where check_type = 'expectation' and not passed""")


def test_each_day_that_would_have_a_wrong_figure_is_blocked(checks):
    assert set(checks[checks.severity == "block"][["day", "check_name"]].itertuples(index=False)) == {
        (5, "click_feed_is_running"),
        (5, "action_feed_is_running"),
        (5, "conversion_feed_is_running"),
        (7, "conversion_feed_is_running"),
        (11, "impression_feed_is_running"),
        (13, "clicks_match_searches"),
    }
    assert english_in(checks.message_ja) == []


def test_a_day_with_no_impressions_at_all_only_warns(checks):
    assert checks[checks.day == 9].check_name.tolist() == ["impressions_are_logged"]
    assert set(checks.day) == set(LACKS)


def test_predicted_actions_help_to_find_a_missing_file(shop):
    """Neither 8 clicks nor 8 actions rule out an empty day, which has a chance of 3 ** -4. Together they do."""
    for day in range(1, 4):
        shop.deliver("searches", [search(f"{day}-{n}", at("08:00", day), f"u{n}") for n in range(20)])
    for day in range(1, 3):
        names = ["click", "add_to_cart"] * 8
        shop.deliver("events", [event(name, at("08:01", day), user=f"u{n}") for n, name in enumerate(names)])
    shop.run()
    blocks = "select day(metric_date), check_name from mart_data_quality_daily where severity = 'block' and not passed"
    assert shop.rows(blocks) == [(3, "click_feed_is_running")]
