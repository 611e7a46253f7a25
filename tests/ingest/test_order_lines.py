"""Order lines that are alike but for a column that is not read, in separate files."""

from itertools import permutations

import pytest

from tests.ingest.stores import land, put, stored
from tests.support import Shop, at, event


def line(order, when="12:00", day=1, **more):
    return event("purchase", at(when, day), order_id=order, revenue=100) | more


PAIRS = {
    "same_instant": (line("a", size="M"), line("a", size="L")),
    "next_day": (line("b", size="M"), line("b", day=2, Size="L")),
    "over_a_second": (line("c", "12:00:00.9", fit="slim"), line("c", "12:00:01.1", fit="wide")),
    "nested": (line("d", options={"engraving": None}), line("d", options={"engraving": "Hi"})),
    "by_event_id": (line(None, event_id="e", size="M"), line(None, "12:00:03", event_id="e", size="L")),
}


@pytest.mark.parametrize("order", [*permutations([0, 1]), None])
def test_they_are_named_in_any_order_of_delivery(shop, order):
    refused = []
    for sides in [[side] for side in order] if order else [[0, 1]]:
        for side in sides:
            for name, pair in PAIRS.items():
                shop.deliver("events", [pair[side]], f"{name}-{side}")
        refused += land(shop).refused
    for name in PAIRS:
        assert any(f"{name}-0" in text and f"{name}-1" in text and "alike but for" in text for text in refused), name


@pytest.mark.parametrize(
    ("setting", "lines"), [({"columns": {"line_id": "size"}}, 2), ({"ignored_columns": ["size"]}, 1)]
)
def test_either_advice_works(tmp_path, setting, lines):
    shop = Shop(tmp_path)
    shop.deliver("events", [line("a", size="M")])
    land(shop)
    put(
        shop,
        "events/b.csv",
        f"type,occurred_at,user_id,item_id,order_id,revenue,Size\npurchase,{at('12:00')},u1,A,a,100,L",
    )
    assert "{line_id: Size}" in land(shop).refused[0]
    shop.configure(inputs={"events": setting})
    assert land(shop).refused == []
    assert len(stored(shop, "events", "distinct fields_key")) == lines


def test_copies_other_peoples_lines_and_updated_exports_are_accepted(shop):
    first = [line(order, size="M", status="new", url="/a") for order in "abcde"]
    shop.deliver("events", first, "export")
    land(shop)
    shop.deliver("events", [row | {"status": "paid"} for row in first[:1]] + first[1:], "export")
    shop.deliver("events", [line("b", size="M", note="more columns", message_id="m2")])
    shop.deliver("events", [line("c", "12:05", size="M", url="/b")])
    shop.deliver("events", [line("d", size="L", user_id="u2"), line("e", day=9, size="L")])
    report = land(shop)
    assert report.refused == report.warnings == []
