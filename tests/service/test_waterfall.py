from datetime import date

import pytest

from serpmart import warehouse
from serpmart.base.periods import Period
from serpmart.explain.waterfall import ctr_definitions, waterfall
from tests.support import Shop, at, event, search

pytestmark = pytest.mark.slow
DAY = Period.day(date(2026, 12, 1))


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("waterfall"))
    plain = [search(f"s{n}", at("10:00:07", seconds=n), f"u{n}") for n in range(200)]
    searches = [
        *plain,
        *plain[:3],
        search("unreadable", "noon"),
        search("late", at("23:59:07"), "owl"),
        search("late-2", at("00:01:07", 2), "owl", items="DEF", page=2),
        search("s0-2", at("10:02:07"), "u0", items="DEF", page=2),
        search("none", at("11:00:07"), "u0", "nothing", ""),
        *(search(f"bot{n}", at("11:00:07", seconds=n), f"b{n}", user_agent="Googlebot/2.1") for n in range(4)),
        search("failed", at("12:00:07"), "f", items=None, is_failed=True),
        search("help", at("12:00:07"), "h", surface="help"),
    ]
    clicks = [event("click", at("10:05:07", seconds=n), user=f"u{n}", search_id=f"s{n}") for n in range(50)]
    events = [
        *clicks,
        *clicks[:2],
        event("click", at("10:06:07"), "B", "u1", search_id="s1"),
        event("click", at("10:06:07"), "D", "u0", search_id="s0-2"),
        event("click", at("00:02:07", 2), "A", "owl", search_id="late"),
        event("click", at("11:01:07"), user="b0", search_id="bot0"),
        event("click", at("12:01:07"), user="h", search_id="help"),
        event("click", at("13:00:07"), "Z", "stranger"),
        event("purchase", at("10:30:07"), user="u2", revenue=100),
    ]
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    assert date(2026, 12, 1) in shop.run().published
    with warehouse.connect(shop.workspace) as db:
        yield db


def test_each_row_is_accounted_for(db):
    flows = waterfall(db, DAY, "search")
    assert {flow: {step.step: step.change for step in steps[:-1]} for flow, steps in flows.items()} == {
        "searches": {
            "delivered": 213, "rejected": -1, "duplicate": -3, "other_day": 1, "failed": -1, "bot": -4,
            "later_page": -2, "other_surface": -1,
        },
        "clicks": {
            "delivered": 58, "duplicate": -2, "not_click": -1, "other_day": 1, "no_search": -1, "uncounted_page": -1,
            "other_surface": -1,
        },
    }  # fmt: skip
    assert [steps[-1].remaining for steps in flows.values()] == [202, 53]


def test_ctr_under_each_definition(db):
    assert {
        row["definition"]: (row["numerator"], row["denominator"]) for row in ctr_definitions(db, DAY, "search")
    } == {
        "searches": (51, 202),
        "found_searches": (51, 201),
        "pages": (52, 204),
        "requests": (53, 209),
        "sessions": (51, 202),
        "clicks_per_search": (53, 202),
        "impressions": (53, 203 * 3),
    }


def test_on_every_day_of_a_busy_shop_the_steps_end_at_the_published_figures(fortnight):
    ends = fortnight.rows("""
        select metric_date, sum(change) filter (flow = 'searches'), sum(change) filter (flow = 'clicks')
        from mart_waterfall_daily group by 1 order by 1""")
    totals = "select metric_date, sum(searches), sum(item_views) from mart_search_daily group by 1 order by 1"
    assert ends[:14] == fortnight.rows(totals)[:14]
    assert fortnight.rows("select coalesce(sum(change), 0) from mart_waterfall_daily where step = 'other_day'") == [
        (0,)
    ]
