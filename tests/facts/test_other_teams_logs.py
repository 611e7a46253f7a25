"""Logs with reused ids, placeholder ids, coarse times and resent orders. Each story has a surface of its own."""

import pytest

from tests.support import Shop, at, event, search

NIL_UUID = "00000000-0000-0000-0000-000000000000"
INSTAGRAM = "Mozilla/5.0 (Linux; Android 15; CPH2557 Build/AP3A.240617.008; wv) Chrome/142.0 Mobile Instagram 406.0"
PEOPLE = ["okhttp/4.12.0", "axios/1.7.2", "python-requests/2.32", "Go-http-client/2.0", INSTAGRAM, "Googlebot-OurApp"]
PEOPLE += ["WordPress/6.4; https://shop.example", "Mozilla/5.0 Mobile SogouMobileBrowser/5.28"]
BOTS = [
    "Sogou web spider/4.0",
    "Mozilla/5.0 (compatible; Googlebot/2.1)",
    "Scrapy/2.11",
    "PriceBot/1.0",
    "Our-Monitor 3",
]


def story(surface, searches, events=()):
    def own(row):
        return row | {key: f"{surface}-{row[key]}" for key in ("search_id", "user_id", "order_id") if row.get(key)}

    return [own(row) | {"surface": surface} for row in searches], [own(row) for row in events]


def line(when, revenue, **more):
    return event("purchase", when, **{"search_id": "s", "order_id": "o", "revenue": revenue} | more)


def order(surface, *events):
    return story(surface, [search("s", at("09:00"))], events)


def visitors(surface, client_id):
    """5,000 searches, a quarter of them under one client id."""
    clients = [client_id if n % 4 == 0 else f"{surface}{n}" for n in range(5000)]
    rows = [search(str(n), at("01:00", seconds=7 * n), None, client_id=client) for n, client in enumerate(clients)]
    return story(surface, rows)


STORIES = [
    story("agents", [search(agent, at("09:00"), agent, user_agent=agent) for agent in PEOPLE + BOTS]),
    visitors("nil", NIL_UUID),
    visitors("unknown", "Unknown"),
    story(
        "constant",
        [search(str(n), at("01:00", seconds=7 * n), f"u{n}" if n < 20 else None, client_id="web") for n in range(1200)],
    ),
    story(
        "coarse",
        [search(str(n), at("10:00"), query=query) for n, query in enumerate(["tae", "teaa", "tea"])],
        [event("click", at("10:00"), item, search_id="2") for item in "AB"],
    ),
    story(
        "five users",
        [search("s", at("10:00", seconds=n // 3), f"u{n}") for n in range(5)],
        [event("click", at("10:01"), user=user, search_id="s") for user in ("u0", "u1")],
    ),
    story("filters", [search("s", at("10:00", seconds=n // 2), filters=f"size={n}") for n in range(3)]),
    story("five days", [search("s", at("10:00", seconds=23 * 3600 * n)) for n in range(5)]),
    story(
        "daily ids",
        [search("s", at("10:00", seconds=23 * 3600 * n)) for n in range(5)],
        [event("click", at("10:01", seconds=23 * 3600 * n), search_id="s", event_id="1") for n in range(5)],
    ),
    story("card", [search(str(n), at("10:00", seconds=n), query="4111111111111111"[: 15 + n]) for n in range(2)]),
    story("resent", [search("s", at("10:00", seconds=n)) for n in (0, 0, 20)]),
    story(
        "tea",
        [search("s", at("10:00"), "a", "tea"), search("s", at("10:00:05"), "b", "coffee")],
        [event("click", at("10:00:10"), user="a", search_id="s")],
    ),
    story(
        "paged",
        [search("s", at("10:00"), "a"), search("s", at("10:01"), "b"), search("s", at("10:02"), "a", page=2)],
    ),
    story(
        "event id",
        [search(user, at("10:00"), user) for user in "ab"],
        [event("click", at("10:01"), user=user, event_id="1") for user in "ab"],
    ),
    order("two lines", line(at("09:05"), 120, event_id="o"), line(at("09:05"), 80, event_id="o")),
    order("reloaded", line(at("09:05"), 100, event_id="e1"), line(at("09:09"), 100, event_id="e2")),
    order("days later", line(at("09:05"), 100, event_id="e1"), line(at("09:05", day=5), 100, event_id="e2")),
    order("alike", line(at("09:05"), 100, event_id="e1"), line(at("09:05"), 100, event_id="e2")),
    order("sizes", line(at("09:05"), 100, line_id="S"), line(at("09:05"), 100, line_id="M")),
    order(
        "refund",
        line(at("09:05"), 1000),
        *(event("refund", at("12:00", seconds=n), order_id="o", revenue=500) for n in (0, 30)),
    ),
    order("dollars", line(at("09:05"), 100, currency="USD"), line(at("09:05"), "¥15,000", item="B")),
    story(
        "doc numbers",
        [search(str(n), at("10:00:01"), f"u{n}", items=["17", "4", "260"]) for n in range(8)],
        [event("click", at("10:01"), "SKU-1", f"u{n}", search_id=str(n)) for n in range(6)],
    ),
    story(
        "personal",
        [search(str(n), at("10:00", seconds=n), query=text) for n, text in enumerate(["taro@ex", "Taro@example.jp"])]
        + [search("jan", at("11:00"), query="4901234567894")],
    ),
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    definitions = {"bot_agents": ["our-monitor"], "human_agents": ["OurApp"]}
    definitions |= {"currency": "JPY", "exchange_rates": {"USD": 150}}
    shop = Shop(tmp_path_factory.mktemp("other teams"), definitions=definitions)
    shop.deliver("searches", [row for searches, _ in STORIES for row in searches])
    shop.deliver("events", [row for _, events in STORIES for row in events])
    report = shop.run()
    assert report.is_ok, report.summary()
    return shop


@pytest.mark.parametrize(
    ("surface", "figures", "expected"),
    [
        ("nil", "sum(searches)", (5000,)),
        ("unknown", "sum(searches)", (5000,)),
        ("constant", "sum(searches), sum(search_users)", (1200, 20)),
        ("coarse", "searches, item_views, short_clicks", (3, 2, None)),
        ("five users", "searches, ctr", (5, 0.4)),
        ("filters", "searches", (3,)),
        ("five days", "sum(searches)", (5,)),
        ("daily ids", "sum(item_views)", (5,)),
        ("resent", "searches", (1,)),
        ("event id", "item_views", (2,)),
        ("two lines", "revenue, orders", (200, 1)),
        ("reloaded", "revenue, conversions", (100, 1)),
        ("alike", "revenue", (200,)),
        ("sizes", "revenue", (200,)),
        ("dollars", "revenue", (100 * 150 + 15_000,)),
        ("doc numbers", "ctr, impression_ctr", (0.75, None)),
    ],
)
def test_the_daily_figures(shop, surface, figures, expected):
    assert shop.rows(f"select {figures} from mart_search_daily where surface = '{surface}'") == [expected]


def test_only_declared_crawlers_and_added_agents_are_bots(shop):
    assert {agent for (agent,) in shop.rows("select user_agent from fct_serp where is_bot")} == set(BOTS)


def test_a_click_under_a_shared_id_goes_to_its_own_users_search(shop):
    assert shop.rows("select query from fct_search where surface = 'tea' and clicks > 0") == [("tea",)]


def test_a_later_page_under_a_shared_id_joins_its_own_users_search(shop):
    assert shop.rows("select user_id from fct_search where surface = 'paged' and pagings > 0") == [("paged-a",)]


def test_a_receipt_that_is_reloaded_days_later_is_no_second_purchase(shop):
    assert shop.rows("select revenue from fct_conversion where order_id = 'days later-o'") == [(100,)]


def test_the_keystrokes_of_a_card_number_are_masked(shop):
    assert shop.rows("select query_raw from fct_serp where surface = 'card' order by 1") == [("[card]",), ("[digits]",)]


def test_a_refund_that_is_logged_twice_counts_once(shop):
    assert shop.rows("select net_revenue from mart_search_daily where surface = 'refund'") == [(500,)]


def test_no_impression_is_called_unclicked_where_item_ids_differ(shop):
    assert shop.rows("select distinct is_clicked from fct_impression where surface = 'doc numbers'") == [(None,)]


def test_an_address_is_masked_and_typing_it_is_still_one_search(shop):
    rows = shop.rows(
        "select query, query_raw, is_superseded from fct_serp where surface = 'personal' order by searched_at"
    )
    assert rows == [("[email]", "[email]", True), ("[email]", "[email]", False), ("4901234567894",) * 2 + (False,)]
