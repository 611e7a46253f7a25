"""A shop small enough to work every mart out by hand. 1 December 2026 is a Tuesday."""

from datetime import date
from math import log2

import pytest

from tests.support import Shop, at, event, search

SETTINGS = {
    "segments": ["device"],
    "definitions": {"refund_days": 2},
    "breakdowns": {"retention_days": [1, 2, 3]},
    "merchandising": {"targets": {"bags": {"categories": ["Bags"]}, "a": {"items": ["A"]}}},
    "metrics": {
        "order": {"numerator": "latency_ms > 150 -- slow", "name_ja": "遅い検索率", "better": "lower"},
        "click_density": {"numerator": "clicks / impressions", "denominator": "impressions > 0"},
    },
}
CATALOGUE = [
    {"item_id": "A", "category": "shoes", "price": 100},
    {"item_id": "B", "category": "shoes", "price": 200},
    {"item_id": "C", "category": "bags", "price": 300},
    {"item_id": "D", "category": "bags", "price": 400},
]
VARIANT = {"item_id": "A-red", "parent_item_id": "A", "category": "shoes", "price": 100}
CHANGES = [
    {"item_id": "B", "category": "bags", "price": 250, "updated_at": at("12:00", 2), "indexed_at": at("12:01", 2)},
    CATALOGUE[2] | {"updated_at": at("11:58", 2), "indexed_at": at("12:01", 2)},
]
BLOCKLIST = [{"item_id": "D", "blocked_from": at("12:00"), "reason": "recalled"}, {"item_id": "7"}]
SEARCHES = [
    search("s1", at("09:00"), "u1", "shoes", "ABC", latency_ms=100, device="phone"),
    search("s2", at("11:00"), "u2", "Shoes", "ABD", latency_ms=200, device="phone"),
    search("s3", at("13:00"), "u3", "bgas", "", latency_ms=300),
    search("s4", at("13:01"), "u3", "bags", "DB", latency_ms=400),
    search("s5", at("13:01"), "u4", "bags", "D", latency_ms=1000, is_failed=True),
    search("s6", at("09:00", 2), "u1", "shoes", "AB"),
    search("s7", at("13:00", 2), "u2", "shoes", "AB"),
    search("s8", at("09:00", 3), "u1", "shoes", ["007"]),
    search("s9", at("09:00", 3), "u3", "shoes", "A"),
]
EVENTS = [
    event("click", at("09:01"), "A", "u1"),
    event("add_to_cart", at("09:02"), "A", "u1"),
    event("purchase", at("09:03"), "A", "u1", order_id="o1", revenue=100),
    event("click", at("11:01"), "A", "u2"),
    event("click", at("11:02"), "A", "u2"),
    event("click", at("13:02"), "B", "u3"),
    event("purchase", at("13:03"), "B", "u3", order_id="o2", revenue=200),
    event("purchase", at("15:00"), "C", "u9", order_id="o3", revenue=700),
    event("click", at("09:01", 2), None, "u1", search_id="s6", position=2),
    event("click", at("13:01", 2), "A-red", "u2", search_id="s7"),
    event("purchase", at("13:02", 2), "A-red", "u2", order_id="o4", revenue=100),
]
# Each is a surface of its own on the 7th, with one order: two of A for 100 and one of B for 300.
REFUNDS = {
    "of an amount": ([{"item": "A", "revenue": -30}], 30),
    "of a quantity": ([{"item": "A", "quantity": 1}], 50),
    "of a line": ([{"item": "B"}], 300),
    "of the order": ([{"item": None}], 400),
    "of part of the order": ([{"item": None, "revenue": 40}], 40),
    "of more than was paid": ([{"item": "A", "revenue": 80}, {"item": "A", "revenue": 70}], 100),
    "of another order": ([{"item": "A", "order_id": "unknown"}], 0),
    "on the last day": ([{"item": "A", "when": at("23:00", 9)}], 100),
    "too late": ([{"item": "A", "when": at("01:00", 10)}], 0),
}


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("paper"), **SETTINGS)
    shop.deliver("items/2026-12-01", CATALOGUE)
    shop.deliver("items/2026-12-02", [*CATALOGUE, VARIANT])
    for folder, rows in {"items": CHANGES, "blocklist": BLOCKLIST, "searches": SEARCHES, "events": EVENTS}.items():
        shop.deliver(folder, rows)
    for name in REFUNDS:
        order = {"user": name, "search_id": name, "order_id": name}
        shop.deliver("searches", [search(name, at("09:00", 7), name, surface=name)])
        lines = [{"item": "A", "quantity": 2, "revenue": 100}, {"item": "B", "quantity": 1, "revenue": 300}]
        shop.deliver("events", [event("purchase", at("09:01", 7), **order, **line) for line in lines])
    shop.report = shop.run()
    assert shop.report.is_ok, shop.report.summary()
    shop.before_refunds = shop.rows(
        "select refunds, net_revenue from mart_search_daily where metric_date = '2026-12-01'"
    )

    refunds = [event("refund", at("10:00", 3), "B", "u3", order_id="o2", revenue=50)]
    for name, (parts, _) in REFUNDS.items():
        refunds += [event("refund", **{"when": at("10:00", 8), "user": name, "order_id": name} | p) for p in parts]
    shop.deliver("events", refunds)
    assert shop.run().is_ok
    return shop


def of_day(shop, day, mart, columns):
    return shop.rows(f"select {columns} from {mart} where metric_date = '2026-12-{day:02}' order by all")


def test_revenue_and_its_share(paper):
    columns = "conversions, orders, revenue, total_revenue, revenue_share"
    assert of_day(paper, 1, "mart_search_daily", columns) == [(2, 2, 300, 1000, 0.3)]


def test_a_variant_and_a_bare_position_are_scored_as_the_item_shown(paper):
    """s6 has a click on position 2. s7 has a click and an order of a variant of its first item."""
    rows = of_day(paper, 2, "mart_click_ranking_daily", "k, mean_clicks, ndcg_graded")
    assert rows[1] == (3, 1, pytest.approx((1 / log2(3) + 1) / 2))


def test_a_later_refund_restates_the_day_of_its_order(paper):
    assert paper.before_refunds == [(None, 300)]
    assert of_day(paper, 1, "mart_search_daily", "refunds, net_revenue") == [(50, 250)]


@pytest.mark.parametrize("name", REFUNDS)
def test_a_refund(paper, name):
    _, amount = REFUNDS[name]
    found = paper.rows(f"select orders, refunds, net_revenue from mart_search_daily where surface = '{name}'")
    assert found == [pytest.approx((1, amount, 400 - amount))]


def test_actions(paper):
    columns = "action_type, actions, action_users, action_searches, action_rate"
    assert of_day(paper, 1, "mart_action_daily", columns) == [("add_to_cart", 1, 1, 1, 0.25)]


def test_queries(paper):
    columns = "query, query_band, searches, zero_hit_searches, item_views, reformulated_searches, revenue, mean_price"
    assert of_day(paper, 1, "mart_query_daily", f"{columns}, top_category, top_category_impressions") == [
        ("bags", "tail", 1, 0, 1, 0, 200, 300, "bags", 1),
        ("bgas", "tail", 1, 1, 0, 1, 0, None, None, None),
        ("shoes", "head", 2, 0, 3, 0, 100, 1300 / 6, "shoes", 4),
    ]


def test_reformulations(paper):
    columns = "query, next_query, reformulations, zero_hit_reformulations, reformulation_success_rate"
    assert of_day(paper, 1, "mart_reformulation_daily", columns) == [("bgas", "bags", 1, 1, 1)]


def test_segments(paper):
    columns = "segment_name, segment_value, searches, search_users, unique_serps, ctr, mrr_at_3"
    assert of_day(paper, 1, "mart_segment_daily", columns) == [
        ("device", "(none)", 2, 1, 2, 0.5, 0.25),
        ("device", "phone", 2, 2, 1, 1, 1),
        ("query_band", "head", 2, 2, 1, 1, 1),
        ("query_band", "tail", 2, 1, 2, 0.5, 0.25),
        ("ranker", "(none)", 4, 3, 3, 0.75, 0.625),
        ("sort", "(none)", 4, 3, 3, 0.75, 0.625),
    ]


OUTCOMES = "impressions, clicked_impressions, clicks, actions, conversions, revenue"


def test_items(paper):
    assert of_day(paper, 1, "mart_item_daily", f"item_id, {OUTCOMES}, mean_position") == [
        ("A", 2, 2, 3, 1, 1, 100, 1),
        ("B", 3, 1, 1, 0, 1, 200, 2),
        ("C", 1, 0, 0, 0, 0, 0, 3),
        ("D", 2, 0, 0, 0, 0, 0, 2),
    ]


def test_an_event_that_names_a_variant_or_only_a_position_counts_for_the_item_shown(paper):
    assert of_day(paper, 2, "mart_item_daily", f"item_id, {OUTCOMES}") == [
        ("A", 2, 1, 1, 0, 1, 100),
        ("B", 2, 1, 1, 0, 0, 0),
    ]


def test_positions(paper):
    assert of_day(paper, 1, "mart_position_daily", f"position, {OUTCOMES}") == [
        (1, 3, 2, 3, 1, 1, 100),
        (2, 3, 1, 1, 0, 1, 200),
        (3, 2, 0, 0, 0, 0, 0),
    ]


def test_views_of_1_and_3_in_a_catalogue_of_four(paper):
    # Impressions 1, 2, 2, 3 give (−3 − 2 + 2 + 9) ÷ (4 × 8).
    assert of_day(paper, 1, "mart_exposure_daily", "view_gini, impression_gini") == [(0.625, 0.1875)]
    curve = of_day(paper, 1, "mart_lorenz_daily", "item_percent, cumulative_view_share, cumulative_impression_share")
    assert curve[::25] == [(0, 0, 0), (25, 0, 1 / 8), (50, 0, 3 / 8), (75, 1 / 4, 5 / 8), (100, 1, 1)]


def test_coverage_and_novelty(paper):
    # Popularities are 4/8 for A, 2/8 for B and 1/8 for C and D: 2 × 1 + 3 × 2 + 3 × 3 bits.
    assert of_day(paper, 1, "mart_exposure_daily", "catalog_coverage, novelty") == [pytest.approx((1, 17 / 8))]
    assert of_day(paper, 3, "mart_exposure_daily", "shown_items, catalog_coverage") == [(2, 1 / 5)]


def test_an_item_blocked_from_noon_and_shown_at_11_and_13(paper):
    assert of_day(paper, 1, "mart_exposure_daily", "ng_impressions, ng_searches, ng_rate") == [(1, 1, 1 / 8)]
    assert of_day(paper, 2, "mart_exposure_daily", "ng_impressions") == [(0,)]
    columns = "item_id, reason, first_query, top_position, ng_impressions, uncounted_ng_impressions"
    assert of_day(paper, 1, "mart_blocked_item_daily", columns) == [("D", "recalled", "bags", 1, 1, 1)]


def test_a_blocklist_that_lost_its_leading_zeros_is_no_all_clear(paper):
    (warning,) = [text for text in paper.report.warnings if "leading zeros" in text]
    assert "7 is listed and 007 was shown" in warning


def test_an_item_has_the_price_and_category_that_it_had_when_it_was_served(paper):
    columns = "shown_price, top_category, top_category_impressions"
    assert of_day(paper, 2, "mart_query_daily", columns) == [(100 + 200 + 100 + 250, "shoes", 3)]
    columns = "value, impression_share, click_share, conversion_share, catalog_share"
    assert of_day(paper, 2, "mart_attribute_daily", columns) == [
        ("bags", 1 / 4, 0, 0, 3 / 5),
        ("shoes", 3 / 4, 1, 1, 2 / 5),
    ]


def test_an_item_that_the_catalogue_lacks_has_no_value(paper):
    assert of_day(paper, 3, "mart_attribute_daily", "value, impressions") == [("(none)", 1), ("bags", 0), ("shoes", 1)]


def test_targets(paper):
    columns = "target, target_rate, target_cvr"
    assert of_day(paper, 1, "mart_target_daily", columns) == [("a", 0.5, 0.25), ("bags", 0, 0)]
    # B was clicked before it became a bag.
    assert of_day(paper, 2, "mart_target_daily", columns) == [("a", 0.5, 0.5), ("bags", 0, 0)]


def test_retention(paper):
    columns = "n_days, cohort_users, retained_users, continuing_users"
    assert of_day(paper, 2, "mart_retention_daily", columns) == [
        (1, 3, 2, 2),
        (2, None, None, 2),
        (3, None, None, None),
    ]
    assert of_day(paper, 3, "mart_retention_daily", columns) == [(1, 2, 1, 2), (2, 3, 2, 1), (3, None, None, 1)]


def test_a_user_counts_once_in_a_period(paper):
    columns = "period, metric_date, period_end, days, searches, search_users, item_view_users, orders, net_revenue"
    assert paper.rows(f"select {columns} from mart_search_period where surface = 'search' order by all") == [
        ("month", date(2026, 12, 1), date(2026, 12, 31), 3, 8, 3, 3, 3, 350),
        ("week", date(2026, 11, 30), date(2026, 12, 6), 3, 8, 3, 3, 3, 350),
    ]


def test_requests(paper):
    # Of 100, 200, 300, 400 and 1000, the 95th percentile lies 0.8 of the way from the fourth to the fifth.
    columns = "requests, error_rate, latency_p50_ms, latency_p95_ms, mean_qps, peak_qps"
    assert of_day(paper, 1, "mart_system_daily", columns) == [pytest.approx((5, 0.2, 300, 880, 5 / 86400, 2))]
    assert of_day(paper, 1, "mart_system_hourly", "hour, requests, failed_requests, latency_p50_ms") == [
        (9, 1, 0, 100),
        (11, 1, 0, 200),
        (13, 3, 1, 400),
    ]


def test_indexing(paper):
    columns = "item_count, indexed_items, peak_index_rate, index_lag_p50_seconds, index_lag_p95_seconds"
    assert of_day(paper, 1, "mart_system_daily", columns) == [(4, None, None, None, None)]
    assert of_day(paper, 2, "mart_system_daily", columns) == [pytest.approx((5, 2, 2, 120, 174))]
    assert of_day(paper, 3, "mart_system_daily", columns) == [(5, 0, 0, None, None)]


def test_a_custom_metric_is_wherever_ctr_is(paper):
    columns = '"order", order_numerator, order_denominator'
    assert of_day(paper, 1, "mart_search_daily", columns) == [(0.75, 3, 4)]
    assert of_day(paper, 1, "mart_query_daily", 'query, "order"') == [("bags", 1), ("bgas", 1), ("shoes", 0.5)]
    assert ("phone", 0.5) in of_day(paper, 1, "mart_segment_daily", 'segment_value, "order"')
    assert ("search", 3) in of_day(paper, 1, "mart_search_period", "surface, order_numerator")
    described = "select name_ja, better, family, marts = (select marts from dim_metric where metric = 'ctr')"
    assert paper.rows(f"{described} from dim_metric where metric = 'order'") == [
        ("遅い検索率", "lower", "custom", True)
    ]


def test_a_custom_metric_passes_over_a_division_by_zero(paper):
    assert of_day(paper, 1, "mart_search_daily", "click_density") == [pytest.approx(((1 / 3 + 2 / 3 + 1 / 2) / 3,))]
