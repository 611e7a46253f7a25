"""Every row is stored or rejected with its reason, within the stated limits."""

import csv
import gzip
import json
from datetime import date

import pytest

from serpmart.storage.ledger import Ledger, Totals
from tests.ingest.stores import land, put, refusal, stored
from tests.support import at, cli, event, search

NOON = at("12:00")


def good(count):
    return [search(f"s{n}", NOON) for n in range(count)]


def test_each_rejected_row_is_kept_with_its_file_and_reason(shop):
    bad = {
        "search_id is missing": search(" ", NOON),
        "searched_at is missing": search("a", None),
        "searched_at is not a time": search("a", "noon"),
        "page is not a whole number": search("a", NOON, page=2.5),
        "is_failed is not true or false": search("a", NOON, is_failed="perhaps"),
        "item_ids has an empty or rounded id": search("a", NOON) | {"item_ids": "A|1.23457E+15"},
        "page is 0: if pages count from 0, set inputs.searches.first_page to 0": search("a", NOON, page=0),
        "teams and item_ids differ in length": search("a", NOON, teams=["x"]),
        "not a JSON object": ["a"],
    }
    shop.deliver("searches", [*good(2), *bad.values()], "a.jsonl")
    report = land(shop)
    assert (report.rows_read, report.rows_rejected, stored(shop, "searches", "search_id")) == (11, 9, ["s0", "s1"])
    assert stored(shop, "rejects", "reason, file, row_text") == [
        (reason, "searches/a.jsonl", json.dumps(bad[reason])) for reason in sorted(bad)
    ]
    ledger = Ledger(shop.workspace)
    assert (ledger.totals(), ledger.snapshot().rejected) == (Totals(1, 11, 9), {(date(2026, 12, 1), "searches"): 9})


def test_a_file_is_refused_whole_only_past_ten_rows_and_five_percent(shop):
    for name, (readable, unreadable) in {"ten": (1, 10), "five_percent": (209, 11), "more": (208, 11)}.items():
        shop.deliver("searches", good(readable) + [search(name, "noon")] * unreadable, f"{name}.jsonl")
    report = land(shop)
    assert report.refused == [
        "inbox/searches/more.jsonl was refused: 11 of its 219 rows are unreadable: searched_at is not a time (11)."
    ]
    assert (report.files, report.rows_read, report.rows_rejected) == (2, 231, 21)
    assert (len(stored(shop, "searches", "file")), len(stored(shop, "rejects", "file"))) == (210, 21)


def test_a_wrong_clock_makes_no_day(shop):
    wrong = (0, "1970-01-01T09:00:00", "2000-01-01T00:00:00Z", "2099-12-31T00:00:00Z", "9999-12-31", -1, 10**30)
    shop.deliver("events", [event("click", when) for when in (NOON, *wrong)])
    assert land(shop).rows_rejected == len(wrong)
    snapshot = Ledger(shop.workspace).snapshot()
    assert [piece.rows for piece in snapshot.pieces] == [1]
    assert snapshot.rejected == {(date(2026, 12, 1), "events"): len(wrong)}


def test_the_limits_on_lists_positions_and_lines_are_where_they_are_stated(shop):
    def of_length(name, size):
        return search(name, NOON, note="x" * (size - len(json.dumps(search(name, NOON, note="")))))

    lists = [search(f"list {size}", NOON, items=range(size)) for size in (10_000, 10_001)]
    shop.deliver(
        "searches", [*lists, *(of_length(f"line {n}", n) for n in (1_999_999, 2_000_001, 9_000_000)), *good(1)]
    )
    shop.deliver("events", [event("click", NOON, position=position) for position in (1_000_000, 1_000_001, 10**12)])
    land(shop)
    assert stored(shop, "searches", "search_id") == ["line 1999999", "list 10000", "s0"]
    assert stored(shop, "events", "position") == [1_000_000]
    assert stored(shop, "rejects", "reason") == [
        "item_ids has over 10,000 items",
        *["position is not between 1 and 1,000,000"] * 2,
        *["the line is over 2,000,000 bytes"] * 2,
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: f"search_id,searched_at\n{'x' * 5_000_000},{NOON}\n", "a row is over 2,000,000 bytes"),
        (lambda: gzip.compress(b" " * 10_000_000) * 12, "a line of over"),
    ],
)
def test_a_file_with_an_endless_line_is_refused(shop, content, cause):
    put(shop, "searches/a", content())
    assert cause in refusal(land(shop), "a")


def test_the_rejects_command_shows_them_and_saves_them_as_text(shop, tmp_path):
    assert "No rows were rejected" in cli("rejects", "-w", shop.root).stdout
    put(shop, "searches/a.jsonl", json.dumps(search("a", NOON)) + "\n=1+1\n=2+2\x1b[2J\n")
    put(shop, "items/items.csv", "item_id,category\nA,shoes\n,hats\n")
    assert "serpmart rejects" in land(shop).warnings[0]

    shown = cli("rejects", "-w", shop.root).stdout.splitlines()
    assert shown[0] == "inbox/items/items.csv" and "item_id" in shown[1] and "hats" in shown[2]
    assert [line.strip() for line in shown[3:]] == ["inbox/searches/a.jsonl", "2  not a JSON object", "=1+1"]
    misspelt = cli("rejects", "saerches/", "-w", shop.root)
    assert misspelt.returncode == 2 and "No file has 'saerches/'" in misspelt.stderr
    assert cli("rejects", "searches/", "-w", shop.root, "-o", tmp_path / "out.csv").returncode == 0
    assert list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())) == [
        ["file", "reason", "row_text"],
        ["inbox/searches/a.jsonl", "not a JSON object", "'=1+1"],
        ["inbox/searches/a.jsonl", "not a JSON object", "'=2+2\x1b[2J"],
    ]
