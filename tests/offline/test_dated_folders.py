import gzip
import shutil
from datetime import date

import pytest

from serpmart import pipeline
from serpmart.cli.status import status
from serpmart.ingest.removal.retraction import retract
from serpmart.storage import collection_store

RUN = [{"query": "hat", "item_id": "A", "rank": 1}]


@pytest.mark.parametrize("folder", ["2026-12-01", "20261201", "2026/12/01", "year=2026/month=12/day=01"])
def test_a_run_is_of_its_folders_day_however_that_is_spelled(shop, folder):
    shop.deliver(f"runs/{folder}", RUN, name="bm25.jsonl")

    pipeline.ingest_logs(shop.workspace)

    assert list(collection_store.run_digests(shop.workspace)) == [date(2026, 12, 1)]


def test_a_deleted_file_of_dated_judgments_holds_until_it_is_retracted_or_replaced(shop):
    def deliver(name):
        return shop.deliver("judgments/2026-12-01", [{"query": name, "item_id": "A", "grade": 1}], name=name)

    def files_in_force():
        warnings[:] = pipeline.ingest_logs(shop.workspace)["warnings"]
        return sorted(name.split("/")[-1] for name in collection_store.CollectionStore(shop.workspace).entries)

    warnings = []
    _, second, third = map(deliver, "abc")
    files_in_force()
    second.unlink()
    third.unlink()
    assert files_in_force() == ["a", "b", "c"]
    retract(shop.workspace, str(second))
    assert files_in_force() == ["a", "c"]
    deliver("d")
    assert files_in_force() == ["a", "d"]
    assert "judgments/2026-12-01/c" in warnings[0]


@pytest.mark.parametrize("folder", ["judgments", "runs/2026-12-01"])
@pytest.mark.parametrize("nothing", [b"", b"\xef\xbb\xbf\r\n", gzip.compress(b"")], ids=["0 bytes", "blank", "gzip"])
def test_an_empty_file_is_refused_and_its_last_rows_stay(shop, folder, nothing):
    file = shop.deliver(folder, [RUN[0] | {"grade": 1}], name="export.jsonl")
    pipeline.ingest_logs(shop.workspace)
    before = collection_store.CollectionStore(shop.workspace).entries
    file.write_bytes(nothing)

    (refusal,) = pipeline.ingest_logs(shop.workspace)["refused"]

    assert "export.jsonl: it is empty" in refusal
    assert collection_store.CollectionStore(shop.workspace).entries == before != {}


def test_a_packed_run_is_named_without_its_endings(shop):
    file = shop.deliver("runs/2026-12-01", RUN, name="bm25.jsonl")
    shutil.make_archive(file.with_suffix(""), "gztar", file.parent, file.name)
    file.unlink()

    assert pipeline.ingest_logs(shop.workspace)["rows_read"] == 1
    assert [entry.name for entry in collection_store.CollectionStore(shop.workspace).entries.values()] == ["bm25"]


def test_a_header_in_the_settings_names_the_columns_of_a_run_that_has_none(shop):
    shop.configure(inputs={"runs": {"header": ["query", "item_id", "score"]}})
    shop.deliver("runs/2026-12-01", [], name="bm25.tsv").write_text("hat\tA\t0.9\nhat\tB\t0.2\n")

    assert pipeline.ingest_logs(shop.workspace)["rows_read"] == 2


def test_status_lists_refused_judgments_runs_and_reference_files_until_they_go(shop, capsys):
    rows = [{"user_id": "member-7", "item_id": "A", "grade": "good", "rank": "top"}]
    files = [shop.deliver(folder, rows, name="bad.jsonl") for folder in ("judgments", "runs/2026-12-01")]
    files.append(shop.deliver("items", [{"title": "hat"}], name="bad.jsonl"))
    while files:
        pipeline.ingest_logs(shop.workspace)
        status(shop.root)
        shown = capsys.readouterr().out
        assert sum(line.startswith("Refused") and "/bad.jsonl" in line for line in shown.splitlines()) == len(files)
        assert "member-7" not in shown
        files.pop().unlink()
