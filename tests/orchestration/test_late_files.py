import gzip
import json

from serpmart import pipeline
from serpmart.orchestration import steps
from serpmart.orchestration.late_files import as_one_ingest
from tests.support import at, search


def test_a_refusal_lasts_as_long_as_its_file(shop):
    whole = gzip.compress(json.dumps(search("s1", at("10:00"))).encode())
    half_written, broken = (shop.root / "inbox" / "searches" / name for name in ("a.jsonl.gz", "b.jsonl.gz"))
    half_written.write_bytes(whole[:-12])
    broken.write_bytes(whole[:-20])
    shop.deliver("blocklist", [{"colour": "red"}], "list.jsonl")
    read = as_one_ingest({}, pipeline.ingest_logs(shop.workspace))
    assert len(read["refused"]) == 3

    half_written.write_bytes(whole)
    for _ in range(2):
        read = as_one_ingest(read, pipeline.ingest_logs(shop.workspace))

    assert [line.split()[0] for line in read["refused"]] == ["inbox/searches/b.jsonl.gz", "inbox/blocklist/list.jsonl"]
    [warning] = read["warnings"]
    assert warning.startswith("inbox/searches/a.jsonl.gz") and warning.endswith("changed or removed.")
    assert (read["files"], read["rows_read"]) == (1, 1)


def test_a_file_that_is_whole_by_the_last_look_is_no_fault(shop):
    whole, file = gzip.compress(json.dumps(search("s1", at("10:00"))).encode()), shop.root / "inbox/searches/a.jsonl.gz"
    file.write_bytes(whole[:-12])
    before_the_wait, first_look = (pipeline.ingest_logs(shop.workspace) for _ in range(2))
    file.write_bytes(whole)

    read = as_one_ingest(before_the_wait, as_one_ingest(first_look, pipeline.ingest_logs(shop.workspace)))

    assert (read["refused"], read["rows_read"]) == ([], 1)


def test_a_replay_adds_its_refusals_and_ends_none_of_the_inboxs():
    wanted = {"replayed": {"refused": ["systems/live.yml failed."]}}
    done = {"ingested": {"refused": ["inbox/a.csv is wrong."]}, "wanted": wanted, "outcomes": [], "failures": []}
    lines = steps.summarize(done, "Stopped.").splitlines()
    assert lines == [
        "Failed     report: Stopped.",
        "Refused    inbox/a.csv is wrong.",
        "Refused    systems/live.yml failed.",
    ]
