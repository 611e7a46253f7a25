"""What an input would fill is NULL without it, and `status` names the input."""

import pytest

from serpmart.base.tables import Metric
from serpmart.pipeline.catalog import all_tables
from serpmart.pipeline.status import status
from tests.support import Shop, at, event, search

ON_SEARCHES = (None, "user_id", "query", "query and user_id")


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """The 1st has only searches without lists. The 3rd has lists and clicks, and there is never a catalogue."""
    shop = Shop(tmp_path_factory.mktemp("bare"), merchandising={"targets": {"sale": {"categories": ["outlet"]}}})
    shop.deliver("searches", [search("s1", at("09:00"), items=None), search("s2", at("09:01"), query="x", items=None)])
    shop.deliver("searches", [search("s3", at("09:00", 3), items="ABCD")])
    shop.deliver("searches", [search("s4", at("09:00", 14), user=None, items=None, surface="kiosk")])
    shop.deliver("events", [event("click", at("09:01", 3, seconds=n), item) for n, item in enumerate("ABBB")])
    assert shop.run().is_ok
    return shop


def test_with_only_searches_every_metric_that_needs_more_is_null(bare):
    empty, filled = set(), set()
    for table in all_tables(bare.workspace.settings).values():
        needing = [c.name for c in table.columns if isinstance(c, Metric) and c.needs not in ON_SEARCHES]
        if needing and table.is_public and table.name != "mart_search_period":
            rows = bare.frame(f"from {table.name} where metric_date = '2026-12-01'")
            for name in needing if len(rows) else ():
                (filled if rows[name].notna().any() else empty).add(name)
    assert filled == set()
    assert {"ctr", "revenue", "ng_rate", "mean_price", "target_rate", "latency_p95_ms", "item_count"} <= empty


def test_without_a_catalogue_gini_is_over_the_items_shown(bare):
    columns = "view_gini, impression_gini, catalog_coverage, ng_impressions"
    assert bare.rows(f"select {columns} from mart_exposure_daily where impressions > 0") == [(0.625, 0, None, None)]
    assert bare.rows("select target_rate from mart_target_daily where surface = 'search'") == [(None,), (None,)]


def test_without_users_it_is_unknown_who_searched_again(bare):
    assert bare.rows("select reformulation_rate from mart_search_daily order by metric_date") == [(0.5,), (0,), (None,)]


def test_a_day_before_clicks_were_logged_does_not_dilute_its_week(bare):
    assert bare.rows("select searches, ctr from mart_search_period where period = 'week' and days = 2") == [(3, 1)]


def test_status_names_the_input_that_would_fill_each_metric(bare):
    unfilled = status(bare.workspace).unfilled
    wanted = {
        "blocklist": "ng_rate",
        "items": "catalog_coverage",
        "indexed_at": "index_lag_p95_seconds",
        "latency_ms": "latency_p95_ms",
        "conversion events": "cvr",
        "revenue": "net_revenue",
        "refund events": "refunds",
        "dwell_ms": "sat_clicks",
    }
    for need, metric in wanted.items():
        assert metric in unfilled[need]
    assert "click events" not in unfilled
