import shutil

import pytest
from typer.testing import CliRunner

from serpmart import pipeline
from serpmart.base.errors import UsageError
from serpmart.cli import app
from serpmart.ingest.removal.retraction import restore, retract
from serpmart.storage.collection_store import CollectionStore
from serpmart.storage.ledger import Ledger
from tests.support import Shop, at, event, search
from tests.warehouses import assert_same_warehouse

GOOD = [search("s1", at("10:00")), search("s2", at("10:00", day=2))]


def stored_rows(shop):
    pipeline.ingest_logs(shop.workspace)
    return sum(piece.rows for piece in Ledger(shop.workspace).snapshot().pieces)


@pytest.mark.slow
def test_a_retracted_file_leaves_the_marts_as_if_it_had_never_come(shop, tmp_path):
    clean = Shop(tmp_path / "clean")
    for each in (shop, clean):
        each.deliver("searches", GOOD)
        each.deliver("events", [event("click", at("10:01"), search_id="s1")])
    # It repeats a good row, adds to a day, and makes a day of its own.
    bad = shop.deliver("searches", [GOOD[0], search("x", at("11:00"), "u2"), search("y", at("10:00", day=20))])
    shop.run()
    clean.run()
    assert shop.rows("select sum(searches) from mart_search_daily") == [(4,)]

    done = CliRunner().invoke(app, ["retract", str(bad), "-w", str(shop.root)], catch_exceptions=False)

    assert done.exit_code == 0, done.stdout
    assert "its 3 rows are taken back" in done.stdout
    assert_same_warehouse(shop.root, clean.root)


@pytest.mark.parametrize("spelling", ["searches/bad.jsonl", "inbox/searches/bad.jsonl", "./inbox/searches/bad.jsonl"])
def test_a_file_is_retracted_after_it_has_left_the_inbox(shop, spelling):
    bad = shop.deliver("searches", GOOD, "bad.jsonl")
    assert stored_rows(shop) == 2
    bad.unlink()
    assert stored_rows(shop) == 2

    retract(shop.workspace, spelling)

    assert stored_rows(shop) == 0


def test_it_stays_out_under_another_name_and_other_settings_until_it_is_restored(shop):
    bad = shop.deliver("searches", GOOD, "bad.jsonl")
    stored_rows(shop)
    retract(shop.workspace, "searches/bad.jsonl")
    shutil.copy(bad, bad.with_name("copy.jsonl"))
    shop.configure(segments=["device"])
    assert stored_rows(shop) == 0

    restore(shop.workspace, "searches/copy.jsonl")

    assert stored_rows(shop) == 2


def test_of_two_files_with_one_name_the_user_chooses(shop):
    for rows in ([search("bad", at("09:00"))], GOOD):
        shop.deliver("searches", rows, "today.jsonl")
        stored_rows(shop)
    with pytest.raises(UsageError, match=r"1 rows\n.* 2 rows, in the inbox now") as refusal:
        retract(shop.workspace, "searches/today.jsonl")

    retract(shop.workspace, "searches/today.jsonl", str(refusal.value).split("--delivery ")[1].split()[0])

    assert stored_rows(shop) == 2


def test_a_dated_run_is_retracted_once_it_is_deleted(shop):
    run = shop.deliver("runs/2026-12-01", [{"query": "q", "item_id": "A", "score": 1}], "bm25.jsonl")
    stored_rows(shop)
    with pytest.raises(UsageError, match="Correct or delete the file"):
        retract(shop.workspace, str(run))
    run.unlink()

    retract(shop.workspace, str(run))

    assert CollectionStore(shop.workspace).entries == {}


def test_an_unknown_file_is_named_with_the_nearest(shop):
    shop.deliver("searches", GOOD, "monday.jsonl")
    stored_rows(shop)
    with pytest.raises(UsageError, match=r"Did you mean 'searches/monday\.jsonl'"):
        retract(shop.workspace, "monday.jsonl")
