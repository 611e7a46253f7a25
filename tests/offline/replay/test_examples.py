"""The shipped examples, on answers in the shapes that each engine documents."""

import pytest

from serpmart.offline.replay.answers import AnswerError, items_of
from serpmart.offline.replay.system import load_system
from tests.offline.command import command

SHARDS = {"total": 2, "successful": 2, "skipped": 1, "failed": 0}
LUCENE = (
    {"timed_out": False, "_shards": SHARDS, "hits": {"hits": [{"_id": "A"}, {"_id": "7"}]}},
    {"timed_out": False, "_shards": SHARDS, "hits": {"hits": []}},
    {"timed_out": False, "_shards": SHARDS | {"successful": 1, "failed": 1}, "hits": {"hits": []}},
)
# For each engine: an answer with results, one with none, and a partial one.
ANSWERS = {
    "opensearch": LUCENE,
    "elasticsearch": LUCENE,
    "solr": (
        {"responseHeader": {"status": 0}, "response": {"numFound": 2, "docs": [{"id": "A"}, {"id": "7"}]}},
        {"responseHeader": {"status": 0}, "response": {"numFound": 0, "docs": []}},
        {"responseHeader": {"status": 0, "partialResults": True}, "response": {"numFound": 0, "docs": []}},
    ),
    "meilisearch": (
        {"hits": [{"id": "A", "_rankingScoreDetails": {"words": {"order": 0}}}, {"id": 7}]},
        {"hits": [], "estimatedTotalHits": 0},
        {"hits": [{"id": "A", "_rankingScoreDetails": {"skipped": {"order": 0}}}]},
    ),
    "typesense": (
        {"search_cutoff": False, "hits": [{"document": {"id": "A"}}, {"document": {"id": "7"}}]},
        {"search_cutoff": False, "found": 0, "hits": []},
        {"search_cutoff": True, "found": 0, "hits": []},
    ),
    "algolia": (
        {"timeoutHits": False, "hits": [{"objectID": "A"}, {"objectID": "7"}]},
        {"timeoutHits": False, "nbHits": 0, "hits": []},
        {"timeoutHits": True, "hits": [{"objectID": "A"}]},
    ),
    "vespa": (
        {"root": {"fields": {"totalCount": 2}, "children": [{"fields": {"item_id": "A"}}, {"fields": {"item_id": 7}}]}},
        {"root": {"fields": {"totalCount": 0}, "coverage": {"full": True}}},
        {"root": {"fields": {"totalCount": 0}, "coverage": {"full": False, "degraded": {"timeout": True}}}},
    ),
}


@pytest.mark.parametrize("engine", ANSWERS)
def test_an_example_reads_its_engines_answers(engine, tmp_path, monkeypatch):
    for variable in ("ELASTICSEARCH", "MEILISEARCH", "TYPESENSE", "ALGOLIA_SEARCH"):
        monkeypatch.setenv(f"{variable}_KEY", "key")
    monkeypatch.setenv("ALGOLIA_APPLICATION_ID", "APP")
    (file := tmp_path / "system.yml").write_text(command("replay", "--example", engine).stdout)
    requests, (full, empty, partial) = load_system(file, engine), ANSWERS[engine]
    request = requests.build("hat")  # It is never sent.
    assert b"hat" in request.url.query + request.content
    assert items_of(full, requests.system) == ["A", "7"]
    assert items_of(empty, requests.system) == []
    with pytest.raises(AnswerError, match="partial"):
        items_of(partial, requests.system)
