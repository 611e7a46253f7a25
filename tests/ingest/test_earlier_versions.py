"""A file that was overwritten can't be read again when a mapping or a SELECT is edited."""

import pytest

from serpmart.storage.ledger import Ledger
from tests.ingest.stores import land, put, stored
from tests.ingest.test_selects import write_select


def deliver(shop, *rows):
    """Each row is a minute and an id."""
    lines = (f"{id},2026-12-01 10:{minute}:00,q{id}\n" for minute, id in rows)
    put(shop, "searches/my log.csv", "search_id,searched_at,keyword\n" + "".join(lines))
    return land(shop)


def map_query(shop):
    shop.configure(inputs={"searches": {"columns": {"query": "keyword"}}})


@pytest.mark.parametrize("later", [[], [("03", "c")]])
def test_a_version_whose_rejected_row_was_fixed_leaves_no_reject_and_no_old_reading(shop, later):
    deliver(shop, ("01", "a"), ("bad", "b"))
    deliver(shop, ("01", "a"), ("02", "b"))
    map_query(shop)
    rows = [("01", "a"), ("02", "b"), *later]
    assert deliver(shop, *rows).warnings == []
    assert stored(shop, "searches", "search_id, query") == [(id, f"q{id}") for _, id in rows]
    assert stored(shop, "rejects", "reason") == []


def test_an_edited_select_doubles_no_row_of_a_corrected_file(shop):
    selects = {
        "events": "ts as occurred_at, 'purchase' as type, id as order_id, cents as revenue",
        "impressions": "id as search_id, 1 as position, cents as item_id",
        "predictions": "ts as predicted_at, cents as predicted, 1 as actual",
    }
    for second_time, cents in (
        ("bad", "cents"),
        ("2026-12-01 10:02", "cents"),
        ("2026-12-01 10:02", "cents::int / 100"),
    ):
        for input, columns in selects.items():
            write_select(shop, f"select {columns.replace('cents', cents)} from delivery", input)
        put(shop, "app/a.csv", f"ts,id,cents\n2026-12-01 10:01,o1,1000\n{second_time},o2,1000\n")
        land(shop)
    for input, column in {"events": "revenue", "impressions": "item_id::int", "predictions": "predicted"}.items():
        assert stored(shop, input, column) == [10, 10]


def test_a_rotated_log_keeps_the_rows_that_only_it_had_and_is_not_warned_of(shop):
    deliver(shop, ("01", "a"), ("02", "b"), ("03", "c"))
    deliver(shop, ("03", "c"), ("04", "d"))
    deliver(shop, ("05", "e"))
    deliver(shop, ("03", "c"), ("04", "d"))
    map_query(shop)
    assert land(shop).warnings == []
    assert stored(shop, "searches", "search_id, query") == [
        ("a", None),
        ("b", None),
        ("c", "qc"),
        ("d", "qd"),
        ("e", None),
    ]
    assert Ledger(shop.workspace).totals().rows_read == 5


@pytest.mark.parametrize("is_read_before_the_edit", [True, False])
def test_a_file_that_is_corrected_and_read_in_a_new_way_counts_once(shop, is_read_before_the_edit):
    deliver(shop, ("01", "a"), ("02", "wrong"))
    if is_read_before_the_edit:
        deliver(shop, ("01", "a"), ("02", "b"))
    map_query(shop)
    deliver(shop, ("01", "a"), ("02", "b"))
    assert stored(shop, "searches", "search_id, query") == [("a", "qa"), ("b", "qb")]
