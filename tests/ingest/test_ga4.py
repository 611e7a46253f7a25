"""The SELECTs in examples/ga4, on rows written to the schema of Google's export."""

import io
import json
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.ingest.stores import land, put, stored
from tests.ingest.test_selects import use_example
from tests.support import Shop

FIELDS = {str: "string_value", int: "int_value", float: "double_value"}


def ga4(name, second, visitor, address, items=(), ecommerce=None, **params):
    """A row of an events_YYYYMMDD table. Google fills a text field that was not sent with (not set)."""
    params |= {"ga_session_id": 1796119200, "page_location": f"https://shop.example/{address}"}
    unset = dict.fromkeys(("item_list_id", "item_list_name", "item_list_index"), "(not set)")
    return {
        "event_date": "20261201",
        "event_timestamp": (int(datetime(2026, 12, 1, 10, tzinfo=UTC).timestamp()) + second) * 10**6 + 123,
        "event_name": name,
        "event_params": [{"key": key, "value": {FIELDS[type(value)]: value}} for key, value in params.items()],
        "user_pseudo_id": visitor,
        "device": {"category": "mobile"},
        "geo": {"country": "Japan"},
        "ecommerce": ecommerce or {"transaction_id": "(not set)"},
        "items": [unset | item for item in items],
    }


def listed(items, first=0, name="Search results"):
    return [{"item_id": id, "item_list_name": name, "item_list_index": str(n)} for n, id in enumerate(items, first)]


ORDER = [{"item_id": "C", "quantity": 2, "item_revenue": 3000.0}, {"item_id": "Z", "quantity": 1, "item_revenue": 50.5}]
GA4 = [
    ga4("page_view", 0, "1.1", "search?q=靴"),
    ga4("view_search_results", 0, "1.1", "search?q=靴", search_term="靴", total_hits=3),
    ga4("view_item_list", 1, "1.1", "search?q=靴", listed("AB")),
    ga4("view_item_list", 1, "1.1", "search?q=靴", listed("BR", name="Recently viewed")),
    ga4("view_item_list", 9, "1.1", "search?q=靴", listed("C", first=2)),
    ga4("select_item", 10, "1.1", "search?q=靴", listed("C", first=2)),
    ga4("select_item", 50, "1.1", "item/C", listed("B", name="Related")),
    ga4("add_to_cart", 60, "1.1", "item/C", [{"item_id": "C", "quantity": 2}]),
    *(ga4("purchase", second, "1.1", "thanks", ORDER, {"transaction_id": "T1"}) for second in (100, 130)),
    ga4("refund", 900, "1.1", "orders", ecommerce={"transaction_id": "T1", "refund_value": 3050.5}),
    ga4("view_search_results", 0, "2.2", "search?q=靴", search_term="靴", total_hits=0),
]


def as_bigquery_json(rows):
    """BigQuery writes an INT64 as text."""
    return "".join(json.dumps(json.loads(json.dumps(row), parse_int=str)) + "\n" for row in rows)


def test_the_ga4_example_gives_searches_with_their_lists_clicks_and_purchases(shop):
    use_example(shop, "ga4")
    shop.configure(segments=["device", "country"])
    # An export's shards are in no order.
    put(shop, "ga4/events-000.json", as_bigquery_json(GA4[::2]))
    put(shop, "ga4/events-001.json", as_bigquery_json(GA4[1::2]))
    report = shop.run()
    assert report.is_ok and not report.ingest.warnings, report.summary()
    assert shop.rows("select user_id, query, is_zero_hit from fct_serp order by all") == [
        ("1.1", "靴", False),
        ("2.2", "靴", True),
    ]
    shown = shop.rows("select position, item_id, is_clicked from fct_impression order by all")
    assert shown == [(1, "A", False), (2, "B", False), (3, "C", True)]
    assert shop.rows("select type, position from fct_interaction order by all") == [
        ("add_to_cart", 3),
        ("select_item", 3),
    ]
    assert shop.rows("select order_id, item_id, revenue, attribution from fct_conversion order by all") == [
        ("T1", "C", 3000, "last_touch"),
        ("T1", "Z", 50.5, "none"),
    ]
    assert ("refund", "T1", 3050.5) in stored(shop, "events", "type, order_id, revenue")
    assert stored(shop, "searches", "distinct segments") == [{"country": "Japan", "device": "mobile"}]


def test_the_ga4_example_tells_anonymous_visitors_and_a_later_return_apart(shop):
    def view(second, visitor, query, items, name="Search results"):
        return [
            ga4("view_search_results", second, visitor, f"s?q={query}", search_term=query),
            ga4("view_item_list", second + 1, visitor, f"s?q={query}", listed(items, name=name)),
        ]

    rows = [row for n, item in enumerate("ABC") for row in view(60 * n, None, "anonymous", item)]
    for second, item in ((0, "A"), (60, "B"), (2400, "C")):
        rows += [*view(second, "1.1", "again", "ABC"), ga4("select_item", second + 9, "1.1", "s", listed(item))]
    rows += [*view(0, "2.2", "靴", "A", "検索結果"), ga4("select_item", 9, "2.2", "s", listed("A", name="検索結果"))]
    use_example(shop, "ga4")
    put(shop, "ga4/events.json", as_bigquery_json(rows))
    shop.run()
    assert shop.rows("""
        select s.query, string_agg(item_id, '' order by item_id), count(*) filter (i.is_clicked)
        from fct_serp s join fct_impression i using (serp_id) group by serp_id, s.query order by all""") == [
        ("again", "ABC", 1),
        ("again", "ABC", 2),
        *(("anonymous", item, 0) for item in "ABC"),
        ("靴", "A", 1),
    ]


def test_the_ga4_example_reads_parquet_as_it_reads_json(tmp_path):
    pq.write_table(pa.Table.from_pylist(GA4), parquet := io.BytesIO())
    found = []
    for name, content in {"json": as_bigquery_json(GA4), "parquet": parquet.getvalue()}.items():
        use_example(shop := Shop(tmp_path / name), "ga4")
        put(shop, f"ga4/events.{name}", content)
        assert land(shop).rows_read == 2 + 3 + 7
        columns = "* exclude (row_id, delivery_id, file)"
        found.append([stored(shop, input, columns) for input in ("searches", "impressions", "events")])
    assert found[0] == found[1]


@pytest.fixture(scope="module")
def batched(tmp_path_factory):
    """One batch from a page whose address never changes, then an order of two sizes in dollars and one in yen."""
    batch = [
        ga4("view_search_results", 0, "1.1", "s", search_term=501),
        ga4("view_item_list", 0, "1.1", "s", listed("AB")),
        ga4("select_item", 0, "1.1", "s", listed("A")),
        ga4("view_search_results", 0, "1.1", "s", search_term=2.5, total_hits="7"),
        ga4("view_search_results", 0, "1.1", "s", search_term="tea", total_hits=3.0),
        ga4("view_item_list", 0, "1.1", "s", listed("CA")),
    ]
    rows = [row | {"batch_event_index": n} for n, row in enumerate(batch, 1)][::-1]
    sizes = [{"item_id": "A", "item_variant": size, "item_revenue": 50.0} for size in "ML"]
    rows += [
        ga4("purchase", 60, "1.1", "thanks", sizes, {"transaction_id": "T1"}, currency="USD"),
        ga4("purchase", 60, "2.2", "thanks", (), {"transaction_id": "T2", "purchase_revenue": 15000}, currency="JPY"),
    ]
    shop = Shop(tmp_path_factory.mktemp("ga4"), definitions={"currency": "JPY", "exchange_rates": {"USD": 160}})
    use_example(shop, "ga4")
    put(shop, "ga4/events.json", as_bigquery_json(rows))
    report = shop.run()
    assert report.is_ok, report.summary()
    return shop


def test_parameters_of_any_type_currencies_and_lines_are_passed_on(batched):
    assert stored(batched, "searches", "query, total_hits") == [("2.5", 7), ("501", None), ("tea", 3)]
    assert stored(batched, "events", "order_id, line_id, revenue, currency")[:3] == [
        ("T1", "1", 50, "USD"),
        ("T1", "2", 50, "USD"),
        ("T2", "1", 15000, "JPY"),
    ]
    assert batched.rows("select sum(revenue) from fct_conversion") == [(2 * 50 * 160 + 15000,)]


def test_a_batch_keeps_its_order_so_that_lists_and_clicks_find_their_search(batched):
    assert batched.rows("""
        select s.query, item_id, i.is_clicked from fct_serp s join fct_impression i using (serp_id)
        order by s.query, position""") == [
        ("501", "A", True),
        ("501", "B", False),
        ("tea", "C", False),
        ("tea", "A", False),
    ]


def test_the_searches_of_a_batch_are_not_typing(batched):
    assert batched.rows("select query from fct_search order by all") == [("2.5",), ("501",), ("tea",)]
