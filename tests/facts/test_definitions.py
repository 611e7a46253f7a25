"""Each story has a surface and users of its own, so that one run serves them all."""

from datetime import date

import pytest

from tests.support import Shop, at, event, search

TWENTY = [f"i{n}" for n in range(1, 21)]
NEXT_TWENTY = [f"i{n}" for n in range(21, 41)]


def story(surface, searches, events=()):
    def own(row):
        named = {key: f"{surface}-{row[key]}" for key in ("search_id", "client_id") if row.get(key)}
        return row | named | ({"user_id": f"{surface}-u"} if row["user_id"] == "u1" else {})

    return [own(row) | {"surface": surface} for row in searches], [own(row) for row in events]


STORIES = [
    story(
        "typing", [search(q, at("09:00", seconds=n / 2), query=q) for n, q in enumerate(["a", "ap", "app", "apple"])]
    ),
    story(
        "words",
        [search(str(n), at("09:00", seconds=n / 5), query="red wool　coat "[:n]) for n in range(1, 15)],
    ),
    story(
        "retry",
        [search("1", at("09:00", seconds=n), items=None, is_failed=n % 2 == 0) for n in range(4)],
        [event("purchase", at("09:05"), search_id="1", revenue=100)],
    ),
    story(
        "paging",
        [search("1", at("09:00"), items=TWENTY), search("2", at("09:01"), items=NEXT_TWENTY, page=2)],
        [event("click", at("09:02"), "i23", search_id="2", position=3)],
    ),
    story(
        "listless",
        [search("2", at("09:00"), items=None, page=2, page_size=20)],
        [event("click", at("09:02"), "X", search_id="2", position=3)],
    ),
    story(
        "order",
        [search("1", at("09:00"))],
        [
            event("purchase", at("09:05"), "A", search_id="1", event_id="order-1", revenue=1000),
            event("purchase", at("09:05"), "B", search_id="1", event_id="order-1", revenue=3000),
        ],
    ),
    story("guests", [search(str(n), at("09:00", seconds=n * 10), user="Guest") for n in range(2000)]),
    story("scraper", [search(str(n), at("09:00", seconds=n * 10)) for n in range(1001)]),
    story(
        "login",
        [search("1", at("09:00"), user=None, client_id="c")],
        [
            event("click", at("09:01"), user=None, client_id="c"),
            event("purchase", at("20:00"), client_id="c", revenue=500),
        ],
    ),
    story(
        "midnight",
        [search("1", at("23:59")), search("2", at("00:01", day=2), items="DEF", page=2)],
        [event("click", at("00:02", day=2), "E", search_id="2")],
    ),
    story(
        "window",
        [search("1", at("09:00"))],
        [
            event("click", at("08:54:59"), "A", search_id="1"),
            event("click", at("08:55:00"), "B", search_id="1"),
            event("click", at("09:00:00", day=2), "C", search_id="1"),
            event("click", at("09:00:01", day=2), "A", search_id="1"),
        ],
    ),
    story(
        "dwell",
        [search("1", at("09:00"))],
        [
            event("click", at("09:00:10"), "A", search_id="1"),
            event("page_exit", at("09:00:50"), "A"),
            event("click", at("09:01:00"), "B", search_id="1"),
            event("click", at("09:01:05"), "C", search_id="1", dwell_ms=2000),
        ],
    ),
    story("kana", [search("1", at("09:00"), query="ｼｭｰｽﾞ"), search("2", at("10:00"), query="しゅーず")]),
    story("it's a feed", [search("1", at("09:00")), search("2", at("09:01"), items="DEF", page=2)]),
    story("refine", [search("1", at("09:00"))], [event("filter", at("09:01"), None, search_id="1")]),
    story("unknown", [search("1", at("09:00"), items=None), search("2", at("10:00"), items=None, total_hits=0)]),
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(
        tmp_path_factory.mktemp("definitions"),
        definitions={"fold_kana": True, "infinite_scroll_surfaces": ["it's a feed"]},
    )
    shop.deliver("searches", [row for searches, _ in STORIES for row in searches])
    shop.deliver("events", [row for _, events in STORIES for row in events])
    assert shop.run().is_ok
    return shop


def daily(shop, surface, columns):
    spelled = surface.replace("'", "''")
    (row,) = shop.rows(f"select {columns} from mart_search_daily where surface = '{spelled}'")
    return row


def test_keystrokes_are_one_search(shop):
    assert shop.rows("select query from fct_search where surface = 'typing'") == [("apple",)]
    assert shop.rows("select count(*) from fct_serp where surface = 'typing' and is_superseded") == [(3,)]


def test_a_retry_under_the_same_id_is_a_search_once(shop):
    assert shop.rows("select is_failed from fct_serp where surface = 'retry' order by searched_at") == [
        (True,),
        (False,),
    ]
    assert shop.rows("select searches, revenue from mart_search_daily where surface = 'retry'") == [(1, 100)]


def test_a_space_is_a_keystroke(shop):
    assert shop.rows("select query from fct_search where surface = 'words'") == [("red wool coat",)]


@pytest.mark.parametrize("surface", ["paging", "listless"])
def test_the_third_item_of_the_second_page_of_twenty_is_at_23(shop, surface):
    assert shop.rows(f"select position from fct_interaction where surface = '{surface}'") == [(23,)]


def test_a_later_page_is_a_paging_only_with_its_first_page(shop):
    assert daily(shop, "paging", "searches, pagings, impressions") == (1, 1, 40)
    assert daily(shop, "listless", "searches, pagings, impressions") == (1, 0, None)
    assert shop.rows("select position from fct_impression where surface = 'paging' and is_clicked") == [(23,)]


def test_the_lines_of_an_order_all_count(shop):
    assert daily(shop, "order", "conversions, orders, revenue") == (2, 1, 4000)


def test_a_placeholder_is_no_user_and_so_no_bot(shop):
    assert daily(shop, "guests", "searches, search_users") == (2000, None)


def test_a_user_with_too_many_pages_is_a_bot(shop):
    assert shop.rows("select distinct is_bot from fct_serp where surface = 'scraper'") == [(True,)]
    assert shop.rows("select * from mart_search_daily where surface = 'scraper'") == []


def test_a_login_ties_the_purchase_to_the_anonymous_search(shop):
    assert daily(shop, "login", "search_users, item_views, revenue") == (1, 1, 500)
    assert shop.rows("select user_id from fct_serp where surface = 'login'") == [("login-u",)]


def test_all_of_a_search_is_on_the_day_of_its_first_page(shop):
    assert daily(shop, "midnight", "metric_date, pagings, item_views, sessions") == (date(2026, 12, 1), 1, 1, 1)


def test_the_attribution_window_holds_both_of_its_ends(shop):
    credits = shop.rows("select attribution from fct_interaction where user_id = 'window-u' order by occurred_at")
    assert credits == [("none",), ("search_id",), ("search_id",), ("none",)]


def test_dwell_is_logged_or_timed_to_an_exit_but_never_guessed(shop):
    clicks = shop.rows(
        "select dwell_seconds, is_short_click from fct_interaction where surface = 'dwell' order by item_id"
    )
    assert clicks == [(40, False), (None, True), (2, False)]
    assert daily(shop, "dwell", "sat_clicks, dsat_clicks, mean_dwell_seconds") == (1, 1, 21)


def test_katakana_folds_to_hiragana(shop):
    assert daily(shop, "kana", "searches, unique_serps") == (2, 1)


def test_a_refine_is_an_act_but_an_infinite_scroll_is_not(shop):
    assert daily(shop, "refine", "abandoned_searches") == (0,)
    assert daily(shop, "it's a feed", "pagings, abandoned_searches") == (1, 1)


def test_an_unknown_result_is_outside_the_zero_hit_rate(shop):
    assert daily(shop, "unknown", "searches, zero_hit_rate") == (2, 1)


def test_a_kind_that_was_never_logged_is_null(shop):
    assert daily(shop, "order", "actions, action_users") == (None, None)
