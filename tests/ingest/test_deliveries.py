"""Logs only add: whatever happens to a file, its rows are stored once."""

import gzip
import json
import random
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from serpmart.base.days import DAY
from serpmart.ingest.logs import landing as logs
from serpmart.readers import json_files
from serpmart.storage.ledger import Ledger, Totals
from tests.ingest.stores import land, put, refusal, stored
from tests.support import at, search


def log(numbers, form="jsonl"):
    if form == "csv":
        return (
            "search_id,searched_at,query\n" + "".join(f'{n:03},{at("10:00")},"靴, {n}"\n' for n in numbers)
        ).encode()
    rows = (search(f"{n:03}", at("10:00"), query=f"靴, {n}") for n in numbers)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def assert_holds(shop, numbers):
    assert stored(shop, "searches", "search_id, query") == [(f"{n:03}", f"靴, {n}") for n in numbers]
    assert stored(shop, "rejects", "row_text") == []
    assert Ledger(shop.workspace).totals().rows_read == len(numbers)


def test_a_file_copied_renamed_compressed_deleted_or_put_back_is_one_delivery(shop):
    first = put(shop, "searches/a.jsonl", log(range(5)))
    put(shop, "searches/a (1).jsonl", log(range(5)))
    assert land(shop).rows_read == 5
    version = Ledger(shop.workspace).snapshot().version
    for change in (
        lambda: first.rename(first.with_name("b.jsonl")),
        lambda: put(shop, "searches/old/a.jsonl.gz", gzip.compress(log(range(5)))),
        lambda: [file.unlink() for file in first.parent.rglob("*.*")],
        lambda: put(shop, "searches/a.jsonl", log(range(5))),
    ):
        change()
        assert land(shop).rows_read == 0
    assert_holds(shop, range(5))
    assert Ledger(shop.workspace).snapshot().version == version


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_a_file_read_while_it_is_written_ends_as_if_read_whole(shop, form):
    whole = log(range(12), form)
    within_a_letter = whole.index("靴, 7".encode()) + 1
    for size in sorted([5, within_a_letter, *random.Random(1).sample(range(len(whole)), 6), len(whole)]):
        put(shop, "searches/today.log", whole[:size])
        land(shop)
    assert_holds(shop, range(12))
    assert Ledger(shop.workspace).refusals() == []


@pytest.mark.parametrize("form", ["jsonl", "csv"])
@pytest.mark.parametrize("rows_seen", [1, 4])
def test_a_half_read_log_that_is_rotated_and_compressed_loses_and_doubles_nothing(shop, form, rows_seen):
    put(shop, "searches/app.log", log(range(rows_seen), form)[:-4])
    land(shop)
    put(shop, "searches/app.log.1.gz", gzip.compress(log(range(6), form)))
    put(shop, "searches/app.log", log(range(6, 9), form))
    land(shop)
    assert_holds(shop, range(9))
    put(shop, "searches/app.log", log(range(9, 12), form))
    land(shop)
    assert_holds(shop, range(12))


def test_a_cut_off_gzip_is_refused_until_it_is_whole_and_the_others_go_on(shop):
    whole = gzip.compress(log(range(200)))
    put(shop, "searches/a.gz", whole[: len(whole) // 2])
    put(shop, "searches/b.jsonl", log([200]))
    assert "cut off" in refusal(land(shop), "a.gz")
    assert_holds(shop, [200])
    again = land(shop)
    assert again.refused == [] and "a.gz was refused" in again.warnings[0]
    put(shop, "searches/a.gz", whole)
    assert land(shop).warnings == []
    assert_holds(shop, range(201))


def test_reads_and_batches_may_end_anywhere(shop, monkeypatch):
    monkeypatch.setattr(json_files, "_READ_BYTES", 61)
    monkeypatch.setattr(logs, "_BATCH_BYTES", 1500)
    for start in range(0, 40, 8):
        put(shop, f"searches/{start}.jsonl", log(range(start, start + 8)))
    land(shop)
    assert_holds(shop, range(40))
    assert len(set(stored(shop, "searches", "row_id"))) == 40


def test_an_ingest_that_dies_before_its_commit_leaves_nothing_behind(shop, monkeypatch):
    put(shop, "searches/a.jsonl", log(range(5)))
    with monkeypatch.context() as patch:
        patch.setattr("serpmart.storage.raw_store.record_files", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            land(shop)
    assert Ledger(shop.workspace).totals() == Totals(0, 0, 0)
    land(shop)
    assert_holds(shop, range(5))
    assert list(shop.workspace.state.rglob("*.parquet")) == Ledger(shop.workspace).files("searches")


def impression_days(shop):
    pieces = [piece for piece in Ledger(shop.workspace).snapshot().pieces if piece.input == "impressions"]
    return sorted({date.fromordinal(date(1970, 1, 1).toordinal() + piece.first_us // DAY).day for piece in pieces})


@pytest.mark.parametrize("order", ["i12", "1i2", "21i"])
@pytest.mark.parametrize("are_recent", [True, False])
def test_impressions_without_times_take_their_searches_days_in_any_order(shop, monkeypatch, order, are_recent):
    if not are_recent:
        monkeypatch.setattr("serpmart.ingest.logs.linking._RECENT_ROWS", {"searches": 0, "impressions": 0})
    deliveries = {
        "i": ("impressions", [{"search_id": id, "position": 1, "item_id": "A"} for id in ("a", "b")]),
        "1": ("searches", [search("a", at("10:00", day=1), items=None), search("c", at("10:00", day=5))]),
        "2": ("searches", [search("b", at("10:00", day=9), items=None)]),
    }
    for key in order:
        shop.deliver(*deliveries[key])
        warnings = land(shop).warnings
        waiting = 2 - order.index("i") if key == "i" else 0
        assert [warning.split(" name no search")[0] for warning in warnings] == [f"{waiting} impressions"] * (
            waiting > 0
        )
    assert impression_days(shop) == [1, 9]


def test_an_ingest_with_nothing_new_loads_no_heavy_library(shop):
    put(shop, "searches/a.jsonl", log(range(5)))
    put(shop, "impressions/a.csv", "search_id,position,item_id\n001,1,A\n")
    put(shop, "items/a.csv", "item_id\nA\n")
    assert land(shop).files == 3
    script = """
import sys
from serpmart.ingest import ingest
from serpmart.workspace import Workspace
print(ingest(Workspace.open(sys.argv[1])).files, *{"pandas", "pyarrow", "numpy"}.intersection(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script, shop.root], text=True) == "0\n"


@pytest.mark.parametrize("error", [PermissionError(13, "Permission denied"), OSError(5, "Input/output error")])
def test_a_file_that_could_not_be_opened_fails_the_run_and_is_read_by_the_next(shop, monkeypatch, error):
    failing, open_path = put(shop, "searches/a.jsonl", log([0])), Path.open
    put(shop, "searches/b.jsonl", log([1]))

    def open_others(path, *args, **options):
        if path == failing:
            raise error
        return open_path(path, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_others)
        for _ in range(2):
            assert error.strerror in refusal(land(shop), "a.jsonl")
    assert_holds(shop, [1])
    assert land(shop).refused == Ledger(shop.workspace).refusals() == []
    assert_holds(shop, [0, 1])
