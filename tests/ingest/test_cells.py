"""Cells that can't be read, name a currency or list several items, and order lines that only look alike."""

import json
from hashlib import md5

import pyarrow as pa
import pyarrow.parquet as pq

from serpmart.storage.ledger import Ledger
from tests.ingest.stores import by_file, land, put, refusal, stored
from tests.support import at, event, search

NOON = at("12:00")
TWICE = ("12:00", "12:05")


def test_an_unreadable_optional_cell_is_unknown_and_counted(shop):
    searches = [{"latency_ms": "timeout", "total_hits": "10000+"}, {"latency_ms": "slow"}, {"latency_ms": "N/A"}]
    shop.deliver("searches", [search(n, NOON, **cells) for n, cells in enumerate([*searches, {"latency_ms": 5}])])
    shop.deliver("events", [event("purchase", NOON, revenue=5, quantity="two", position="top", dwell_ms="long")])
    put(shop, "impressions/a.csv", "search_id,position,item_id,is_viewed,shown_at\n0,1,A,half,soon\n")
    report = land(shop)
    assert (report.rows_read, report.rows_rejected) == (6, 0)
    assert stored(shop, "searches", "search_id, latency_ms, total_hits, unreadable") == [
        ("0", None, None, ["total_hits", "latency_ms"]),
        ("1", None, None, ["latency_ms"]),
        ("2", None, None, None),
        ("3", 5, None, None),
    ]
    assert stored(shop, "events", "revenue, quantity, position, dwell_ms") == [(5, None, None, None)]
    once = "searches.total_hits events.quantity events.position events.dwell_ms impressions.is_viewed"
    assert report.unreadable == dict.fromkeys([*once.split(), "impressions.shown_at"], 1) | {"searches.latency_ms": 2}


def test_a_column_that_is_mostly_unreadable_is_named_without_quoting_it_and_its_rows_count(shop):
    shop.deliver("searches", [search(n, NOON, total_hits="ann@example.com") for n in range(12)])
    report = land(shop)
    assert (report.refused, report.unreadable) == ([], {"searches.total_hits": 12})
    [warning] = report.warnings
    assert "searches.total_hits is unreadable" in warning and "ann@" not in warning
    shop.configure(inputs={"searches": {"ignored_columns": ["Total Hits"]}})
    assert (land(shop).unreadable, len(stored(shop, "searches", "file"))) == ({}, 12)


def test_elasticsearchs_total_is_read_where_exact_and_milliseconds_may_have_their_unit(shop):
    cells = [({"value": 7, "relation": "eq"}, "12ms"), ({"value": 10000, "relation": "gte"}, "1.5 ms"), ("3件", "2s")]
    shop.deliver("searches", [search(n, NOON, total_hits=hits, latency_ms=ms) for n, (hits, ms) in enumerate(cells)])
    land(shop)
    assert stored(shop, "searches", "search_id, total_hits, latency_ms") == [
        ("0", 7, 12),
        ("1", None, 1.5),
        ("2", 3, None),
    ]


AMOUNTS = [
    ("$100", None, (100, "$")),
    ("¥15,000", None, (15000, "¥")),
    ("\\1,980", None, (1980, "¥")),
    ("１９８０円", None, (1980, "JPY")),
    ("￥1,980（税込）", "jpy", (1980, "JPY")),
    ("100 EUR", None, (100, "EUR")),
    ("-€5.50", "", (-5.5, "EUR")),
    ("(US$5)", None, (-5, "USD")),
    ("Rs.100", None, (100, "RS")),
    ("$5", "CAD", (5, "CAD")),
    ("$5 CAD", None, (5, "CAD")),
    (5, " usd ", (5, "USD")),
    (5, "円", (5, "JPY")),
    (5, "points", (5, "POINTS")),
    ("1.5e3", "N/A", (1500, None)),
    ("$5", "EUR", None),
    ("5 USD", "CAD", None),
    ("$5k", None, None),
    ("1万円", None, None),
    ("free", "USD", None),
]


def test_a_currency_is_stored_as_exactly_as_it_is_named(shop):
    rows = [event("purchase", NOON, event_id=f"{n:02}", revenue=a, currency=c) for n, (a, c, _) in enumerate(AMOUNTS)]
    shop.deliver("events", rows)
    assert land(shop).rows_rejected == 5
    found = [row[1:] for row in stored(shop, "events", "event_id, revenue, currency")]
    assert found == [meant for *_, meant in AMOUNTS if meant]


def test_an_event_without_a_line_id_keeps_the_key_that_earlier_copies_have(shop):
    shop.deliver(
        "events", [event("purchase", NOON, revenue=amount, line_id=id) for amount, id in (("$5", None), (5, 1))]
    )
    land(shop)
    text = "\x1f".join(["", "purchase", "u1", "", "", "", "A", "", "", "", "", "", "5.0"])
    keys = [int(md5(each.encode()).hexdigest()[:16], 16) - 2**63 for each in (f"{text}\x1f1", text)]
    assert [key for _, key in stored(shop, "events", "line_id, fields_key")] == keys


def test_a_list_of_items_is_an_event_for_each(shop):
    shop.configure(inputs={"events": {"columns": {"item_id": "objectIDs", "quantity": "objectData.*.quantity"}}})
    rows = {
        "click": {"objectIDs": ["B", "C"], "positions": [2, 3]},
        "one": {"objectIDs": ["B"], "position": 2, "revenue": 7},
        "plain": {"objectIDs": "[sale]"},
        "none": {"objectIDs": []},
        "order": {
            "objectIDs": [1, 2],
            "revenue": "$30",
            "position": 1,
            "objectData": [{"quantity": n} for n in (3, 1)],
        },
        "priced": {"objectIDs": "['A', 'B']", "revenue": [10, 20], "positions": [1]},
        "twice": {"objectIDs": ["A", "A"], "revenue": 8},
        "rounded": {"objectIDs": ["A", "1.23457E+15", "B"]},
        "uneven": {"objectIDs": ["A", "B"], "revenue": [10]},
        "long": {"objectIDs": list(range(1001))},
    }
    shop.deliver("events", [{"type": name, "occurred_at": NOON} | row for name, row in rows.items()])
    report = land(shop)
    assert stored(shop, "events", "type, item_id, position, quantity, revenue") == [
        ("click", "B", 2, None, None),
        ("click", "C", 3, None, None),
        ("none", None, None, None, None),
        ("one", "B", 2, None, 7),
        ("order", "1", None, 3, 15),
        ("order", "2", None, 1, 15),
        ("plain", "[sale]", None, None, None),
        ("priced", "A", None, None, 10),
        ("priced", "B", None, None, 20),
        *[("twice", "A", None, None, 4)] * 2,
    ]
    assert stored(shop, "events", "count(distinct row_id), count(distinct fields_key)") == [(11, 11)]
    assert sorted(json.loads(text)["type"] for text in stored(shop, "rejects", "row_text")) == [
        "long",
        "rounded",
        "uneven",
    ]
    assert (report.rows_read, report.rows_rejected, report.unreadable) == (14, 3, {"events.position": 2})
    assert sum(piece.rows for piece in Ledger(shop.workspace).snapshot().pieces) == 11


def test_a_list_of_items_is_read_from_csv_and_parquet_too(shop):
    row = {"type": "purchase", "occurred_at": NOON, "item_id": ["A", "B"], "position": [1, 2], "revenue": 1.5}
    pq.write_table(pa.Table.from_pylist([row]), put(shop, "events/a.parquet", ""))
    put(shop, "events/a.csv", f"""{",".join(row)}\npurchase,{NOON},"[""A"",""B""]","[1,2]",1.50 EUR\n""")
    land(shop)
    items = [("A", 1, 0.75), ("B", 2, 0.75)]
    assert by_file(shop, "events", "item_id, position, revenue") == {"a.csv": items, "a.parquet": items}


def line(**more):
    return event("purchase", NOON, order_id="o1", revenue=100) | more


def test_order_lines_alike_but_for_an_unread_column_need_a_line_id(shop):
    shop.deliver("events", [line(size="M"), line(size="L")], "flat.jsonl")
    shop.deliver("events", [line(options={"colour": "red"}), line(options={})], "nested.jsonl")
    put(shop, "events/a.csv", "type,occurred_at,order_id,Size\n" + "".join(f"purchase,{NOON},o2,{s}\n" for s in "ML"))
    shop.deliver("events", [line(size="M"), line(size="L", occurred_at=at("12:00:02"))], "later.jsonl")
    report = land(shop)
    assert "size" in refusal(report, "later.jsonl")
    assert "alike but for size" in refusal(report, "flat.jsonl") and "{line_id: size}" in refusal(report, "flat.jsonl")
    assert "options.colour" in refusal(report, "nested.jsonl") and "Size" in refusal(report, "a.csv")
    shop.configure(inputs={"events": {"columns": {"line_id": "size"}, "ignored_columns": ["options"]}})
    assert land(shop).refused == []
    assert by_file(shop, "events", "line_id") == {
        "a.csv": ["L", "M"],
        "flat.jsonl": ["L", "M"],
        "later.jsonl": ["L", "M"],
        "nested.jsonl": [None, None],
    }


def test_any_column_but_the_pages_may_distinguish_lines_a_few_seconds_apart(shop):
    for name, later in {"soon": at("12:00:02"), "late": at("12:05")}.items():
        shop.deliver("events", [line(fit="slim"), line(fit="wide", occurred_at=later)], name)
    shop.deliver("events", [line(id=1, url="/a"), line(id=2, url="/b", occurred_at=at("12:00:02"))], "reloaded")
    report = land(shop)
    assert "alike but for fit" in refusal(report, "soon") and len(report.refused) == 1
    [warning] = report.warnings
    assert warning.startswith("inbox/events/late: lines of an order are alike but for fit")


def test_only_conversions_and_refunds_with_a_real_id_are_order_lines(shop):
    shop.deliver("events", [event("click", NOON, revenue=0, event_id="e", id=n) for n in (1, 2)], "double_click")
    shop.deliver("events", [event("click", NOON, order_id="o1", size=size) for size in "SM"], "clicks")
    shop.deliver("events", [line(order_id=0, size=size) for size in "SM"], "placeholder")
    shop.deliver("events", [line(order_id=None, event_id="e", size=size) for size in "SM"], "by_event")
    shop.deliver("events", [line(type="refund", size=size) for size in "SM"], "refund")
    assert sorted(text.split()[0] for text in land(shop).refused) == ["inbox/events/by_event", "inbox/events/refund"]


def test_such_lines_are_found_in_different_blocks(shop, monkeypatch):
    monkeypatch.setattr("serpmart.readers.json_files._READ_BYTES", 150)
    monkeypatch.setattr("serpmart.ingest.logs.batch._QUERY_BYTES", 1)
    shop.deliver("events", [line(size="M"), line(order_id="o2"), line(size="L")], "a")
    assert "size" in refusal(land(shop), "a")


def test_copies_of_a_line_that_differ_in_how_they_came_are_not_refused(shop):
    first = line(seen=at("12:01"), stamp=1796126400123, meta={"retryCount": 0}, _id="a", messageId="m1", size="M")
    again = line(seen=at("12:07"), stamp=1796126460123, meta={"retryCount": 1}, _id="b", messageId="m2", size="M")
    clicks = [event("click", NOON, colour=colour) for colour in ("red", "blue")]
    reloaded = line(occurred_at=at("12:05"), size="M", referrer="orders", screen_size="800x600")
    shop.deliver("events", [first, again | {"revenue": "100.00"}, reloaded, *clicks])
    shop.deliver(
        "events",
        [line(order_id="o2", event_id=s + when, occurred_at=at(when), size=s) for s in "ML" for when in TWICE],
    )
    assert land(shop).refused == []


# A JSON cell, beside an ordinary array in its file, and the ids that it gives.
ARRAYS = {
    "strings": (["7.0", "b c"], ["7.0", "b c"]),
    "whole_numbers": ([7, 8], ["7", "8"]),
    "from_pandas": ([7.0, 8.0], ["7", "8"]),
    "mixed": ([7, " b "], ["7", "b"]),
    "text": ("a|b", ["a", "b"]),
    "array_as_text": ('["a", "b"]', ["a", "b"]),
    "one_number": (7, ["7"]),
    "empty": ([], []),
    "unknown": (None, None),
}


def test_an_array_gives_the_same_ids_whether_or_not_it_is_parsed_with_its_line(shop, monkeypatch):
    monkeypatch.setattr("serpmart.ingest.logs.batch._QUERY_BYTES", 1)  # each file takes a query of its own
    for name, (cell, _) in ARRAYS.items():
        shop.deliver("searches", [search("first", NOON), search(name, NOON, item_ids=cell)], name)
    shop.deliver("searches", [search("first", NOON), search("gap", NOON, item_ids=[None, "a"])])
    assert land(shop).rows_rejected == 1
    found = dict(stored(shop, "searches", "search_id, item_ids"))
    assert found == {"first": ["A", "B", "C"]} | {name: ids for name, (_, ids) in ARRAYS.items()}
