"""Logs of another shape, through a SELECT in the workspace, and the SELECTs in examples/."""

import io
import json
import shutil
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from serpmart.errors import UsageError
from tests.ingest.stores import land, put, refusal, stored
from tests.support import REPOSITORY, Shop, shared

LOG = "id,at,q\ns1,2026-12-01 10:00,shoes\n"
SELECT = 'select id as search_id, "at" as searched_at, q as query from delivery;'


def write_select(shop, query, input="searches"):
    (shop.root / "selects/app").mkdir(parents=True, exist_ok=True)
    (shop.root / f"selects/app/{input}.sql").write_text(query)


def use_example(shop, name):
    shutil.copytree(REPOSITORY / "examples" / name, shop.root / "selects" / name)


def test_an_edited_select_replaces_the_rows_that_it_gave(shop):
    put(shop, "app/a.csv", LOG + "s2,2026-12-01 10:00,one,cell too many\n")
    write_select(shop, SELECT)
    assert (land(shop).rows_read, stored(shop, "searches", "query")) == (2, ["shoes"])
    write_select(shop, SELECT.replace("q as", "q || ' in ' || file_name as"))
    land(shop)
    assert stored(shop, "searches", "query") == ["shoes in app/a.csv"]
    assert stored(shop, "rejects", "reason") == ["the row has too many cells: a value may hold a comma without quotes"]


def test_a_faulty_select_is_named_and_the_stored_rows_stay(shop):
    path = put(shop, "app/a.csv", LOG)
    write_select(shop, SELECT)
    land(shop)
    for query, cause in {
        SELECT.replace("q as", "qq as"): "selects/app/searches.sql failed",
        SELECT.replace("q as", "cast(q as int) as"): "selects/app/searches.sql failed",
        SELECT.replace("delivery", f"'{path}'"): "selects/app/searches.sql failed",
        "select id as search_id from delivery": "no column searched_at",
    }.items():
        write_select(shop, query)
        assert cause in refusal(land(shop), "a.csv")
    for query in ("selct 1", "drop table delivery", SELECT * 2):
        write_select(shop, query)
        with pytest.raises(UsageError, match=r"searches\.sql"):
            land(shop)
    assert stored(shop, "searches", "query") == ["shoes"]


def test_a_select_reads_files_with_no_header_once_their_columns_are_named(shop):
    put(shop, "app/a.tsv", "s1\t2026-12-01 10:00\tred, big\ns2\t2026-12-01 10:00\that\n")
    put(shop, "app/with_header.csv", LOG)
    put(shop, "app/short.csv", "s3,2026-12-01 10:00\n")
    write_select(shop, SELECT)
    assert "the setting `header`" in refusal(land(shop), "a.tsv")
    shop.configure(inputs={"folders": {"app": {"header": ["id", "at", "q"]}}})
    assert "must have 3 cells" in refusal(land(shop), "short.csv")
    assert stored(shop, "searches", "query_raw") == ["hat", "red, big", "shoes"]
    shop.configure(inputs={"folders": {"ap": {}}})
    with pytest.raises(UsageError, match="Did you mean 'app'"):
        land(shop)


def test_a_select_that_matches_nothing_is_pointed_out(shop):
    put(shop, "app/a.csv", LOG)
    write_select(shop, SELECT.replace(";", " where q = 'hats'"))
    assert land(shop).warnings == ["inbox/app: the new files gave no rows."]


@pytest.mark.parametrize(
    ("revenue", "expected"),
    {
        "amount": [1234, 2.5, 1980.5, 3.125],
        "trim(amount, ' €')": [1234, 2.5, 1980.5, 3.125],
        "replace(replace(amount, '.', ''), ',', '.')": [1234, 2.5, 1980.5, 3.125],
        "id::int * 1.234": [1.234, 2.468, 3.702, 4.936],
        "detail ->> 'net'": [5.125] * 4,
    }.items(),
)
def test_a_select_passes_on_numbers_with_the_files_decimal_mark_and_its_own_with_a_point(shop, revenue, expected):
    shop.configure(inputs={"decimal": ","})
    amounts = enumerate(["1.234", "2,5", "1.980,50 €", "3,125"], 1)
    put(shop, "app/a.csv", "id;amount;detail\n" + "".join(f'{n};{a};"{{""net"": 5.125}}"\n' for n, a in amounts))
    columns = f"'2026-12-01' as occurred_at, 'purchase' as type, id as order_id, {revenue} as Revenue"
    write_select(shop, f"select {columns} from delivery", "events")
    land(shop)
    assert [amount for _, amount in stored(shop, "events", "order_id, revenue")] == expected


def test_a_files_decimal_mark_is_found_or_asked_for_through_a_select_too(shop):
    write_select(shop, "select '2026-12-01' as occurred_at, type, revenue from delivery", "events")
    put(shop, "app/clear.csv", "type;revenue\npurchase;1.234\npurchase;2,5\n")
    put(shop, "app/unclear.csv", "type;revenue\npurchase;1.234\n")
    assert "inputs.decimal" in refusal(land(shop), "unclear.csv")
    shop.configure(inputs={"decimal": ","})
    put(shop, "app/unclear.csv", '{"type": "purchase", "revenue": 7.125}')
    land(shop)
    assert stored(shop, "events", "revenue") == [2.5, 7.125, 1234]


def test_a_select_reads_times_in_the_workspaces_zone_and_again_when_that_changes(shop):
    put(shop, "app/a.csv", LOG.replace("10:00", "10:00:00"))
    write_select(shop, SELECT.replace('"at"', '"at"::timestamptz'))
    for zone, instant in {"Asia/Tokyo": "01:00", "Europe/Berlin": "09:00"}.items():
        shop.configure(timezone=zone)
        land(shop)
        assert stored(shop, "searches", "moment") == [f"2026-12-01 {instant}:00Z"]


def ga4(name, second, visitor, address, items=(), ecommerce=None, **params):
    """A row of an events_YYYYMMDD table. Google fills a text field that was not sent with (not set)."""
    params |= {"ga_session_id": 1796119200, "page_location": f"https://shop.example/{address}"}
    unset = dict.fromkeys(("item_list_id", "item_list_name", "item_list_index"), "(not set)")
    return {
        "event_date": "20261201",
        "event_timestamp": (int(datetime(2026, 12, 1, 10, tzinfo=UTC).timestamp()) + second) * 10**6 + 123,
        "event_name": name,
        "event_params": [
            {"key": key, "value": {"int_value" if isinstance(value, int) else "string_value": value}}
            for key, value in params.items()
        ],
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


def test_the_open_bandit_example_gives_the_published_clicks_of_both_policies(shop):
    """The Open Bandit Dataset is by Saito, Aihara, Matsutani and Narita, of ZOZO."""
    use_example(shop, "open_bandit")
    for name in ("men_bts.csv.gz", "men_random.csv.gz"):
        put(shop, f"open_bandit/{name}", shared("data", "open_bandit", name).read_bytes())
    report = shop.run()
    assert report.is_ok and not report.ingest.rows_rejected, report.summary()
    assert shop.rows("""
        select s.ranker, count(*), count(*) filter (i.is_clicked), list_sort(list(distinct i.position))
        from fct_serp s join fct_impression i using (serp_id) group by all order by all""") == [
        ("bts", 10_000, 69, [1, 2, 3]),
        ("random", 10_000, 46, [1, 2, 3]),
    ]
    assert stored(shop, "impressions", "distinct if(file like '%random%', round(1 / propensity, 6), 34)") == [34]
