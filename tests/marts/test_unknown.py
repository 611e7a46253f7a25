"""What the logs can't tell is NULL or absent, never 0 or 1. Each surface lacks one thing."""

import pytest

from tests.support import Shop, at, event, search

VISITS = range(60)


def visit(surface, n, day=1, **fields):
    id = f"{surface} {day} {n}"
    return search(id, at("09:00", day, n * 10), **{"user": id, "surface": surface, "device": f"d{n % 2}"} | fields)


def act(kind, page, item, **fields):
    when = page["searched_at"].replace("T09", "T10")
    return event(kind, page["searched_at"] if kind == "click" else when, item, page["user_id"],
                 search_id=page["search_id"], **fields)  # fmt: skip


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    merchandising = {"targets": {"bags": {"categories": ["bags"]}}}
    shop = Shop(tmp_path_factory.mktemp("unknown"), segments=["device"], merchandising=merchandising)
    # A document's number can be some other item's id.
    shop.deliver("items/2026-12-01", [{"item_id": id, "category": ["new", "Bags"], "price": 10} for id in "AB7"])
    shop.deliver("blocklist", [{"item_id": "7"}])
    numbered = [visit("numbers", n, items="789") for n in VISITS]
    whole = [visit("whole", n) for n in VISITS]
    orders = [visit("order totals", n) for n in range(2)]
    shop.deliver("searches", [
        *numbered, *whole, *orders,
        *(visit("no query", n, query=None, user="u") for n in range(4)),
        *(visit("no query all day", n, 3, query=None, user="u") for n in range(4)),
        visit("no user", 0, 3, query=None, user=None),
        *(visit("some queries", n, query=query, user="v") for n, query in enumerate([None, "a", "b", None])),
        *(visit("no user", n, day, user=None) for n in range(4) for day in (1, 2)),
    ])  # fmt: skip
    shop.deliver("events", [
        *(act("click", page, "A", position=1) for page in numbered + whole + orders),
        *(act("purchase", page, "A", revenue=10) for page in (numbered[0], whole[0])),
        act("purchase", orders[0], None, revenue=10),
    ])  # fmt: skip
    shop.report = shop.run()
    assert shop.report.is_ok, shop.report.summary()
    return shop


def values(shop, mart, columns, surface):
    return set(shop.rows(f"select {columns} from {mart} where surface = '{surface}'"))


@pytest.mark.parametrize("mart", ["mart_search_daily", "mart_segment_daily", "mart_query_daily", "mart_search_period"])
def test_without_queries(logs, mart):
    assert values(logs, mart, "reformulated_searches, reformulation_rate", "no query") == {(None, None)}
    if mart in ("mart_search_daily", "mart_segment_daily"):
        # Other surfaces have queries on the first day, and none has on the third.
        assert values(logs, mart, "unique_serps, unique_serp_users", "no query") == {(1, 1)}
        assert values(logs, mart, "unique_serps, unique_serp_users", "no query all day") == {(None, None)}


def test_among_queries_a_search_without_one_still_counts(logs):
    assert values(logs, "mart_search_daily", "unique_serps, reformulation_rate", "some queries") == {(3, 1 / 4)}
    by_segment = values(logs, "mart_segment_daily", "segment_value, unique_serps", "some queries")
    assert {("d0", 2), ("d1", 2), ("tail", 2), ("(none)", 1)} <= by_segment


@pytest.mark.parametrize(
    ("mart", "columns"),
    [
        ("mart_search_daily", "search_users paging_users abandon_users unique_serp_users sessions clicked_sessions"),
        ("mart_segment_daily", "search_users paging_users item_view_users unique_serp_users sessions"),
        ("mart_search_period", "search_users abandon_users sessions"),
        ("mart_query_daily", "search_users"),
        ("mart_retention_daily", "cohort_users retained_users continuing_users"),
    ],
)
def test_without_users(logs, mart, columns):
    assert values(logs, mart, f"coalesce({', '.join(columns.split())})", "no user") == {(None,)}


@pytest.mark.parametrize(
    ("mart", "columns"),
    [
        ("mart_search_daily", "impression_ctr"),
        ("mart_query_daily", "impression_ctr priced_impressions mean_price"),
        ("mart_segment_daily", "impression_ctr ndcg_at_10 mrr_at_10"),
        ("mart_click_ranking_daily", "ndcg mrr top_clicked_searches"),
        ("mart_item_daily", "impressions clicks revenue"),
        ("mart_position_daily", "clicked_impressions impression_ctr clicks conversions"),
        ("mart_attribute_daily", "impressions clicks conversions click_share"),
        ("mart_target_daily", "target_rate target_cvr"),
        ("mart_exposure_daily", "ng_impressions view_gini impression_gini shown_items catalog_coverage novelty"),
        ("mart_lorenz_daily", "cumulative_view_share cumulative_impression_share"),
        ("mart_click_judgments", "clicks coec"),
        ("mart_position_bias", "clicks expected_ctr"),
    ],
)
def test_with_document_numbers_for_item_ids(logs, mart, columns):
    for column in columns.split():
        assert values(logs, mart, column, "numbers") <= {(None,)}, column
        assert values(logs, mart, column, "whole") - {(None,)}, column


def test_document_numbers_are_named_and_spare_the_figures_of_searches(logs):
    (warning,) = [text for text in logs.report.warnings if "list" in text]
    assert "object_id_field" in warning and "On numbers," in warning
    assert values(logs, "mart_search_daily", "ctr, impressions, revenue", "numbers") == {(1, 180, 10)}
    assert logs.rows("from mart_blocked_item_daily") == logs.rows("from mart_query_opportunity") == []


@pytest.mark.parametrize("mart", ["mart_item_daily", "mart_position_daily", "mart_attribute_daily"])
def test_with_orders_that_name_no_item(logs, mart):
    assert values(logs, mart, "conversions, revenue", "order totals") == {(None, None)}
    assert (2,) in values(logs, mart, "clicks", "order totals")


def test_a_target_reaches_an_item_by_any_of_its_categories(logs):
    assert values(logs, "mart_target_daily", "target_rate", "whole") == {(1,)}
