"""The loop from queries to scores, on real OpenSearch and real Meilisearch, with the Cranfield collection."""

import gzip
import json
import subprocess
import time
from contextlib import suppress

import httpx
import pandas as pd
import pytest
import pytrec_eval
import yaml

from tests.offline.command import command
from tests.ports import reserved_port
from tests.support import REPOSITORY, missing, shared

pytestmark = pytest.mark.slow
KEY = "a-master-key-of-enough-length"


@pytest.fixture(scope="module")
def items():
    with gzip.open(shared("data", "cranfield", "items.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


@pytest.fixture(scope="module")
def grades():
    rows = pd.read_csv(shared("data", "cranfield", "judgments.csv"), dtype={"item_id": str})
    return {query: dict(zip(one["item_id"], one["grade"], strict=True)) for query, one in rows.groupby("query")}


def example(engine, url):
    return yaml.safe_load(command("replay", "--example", engine).stdout) | {"url": url}


def replay(system, folder):
    (folder / "system.yml").write_text(yaml.safe_dump(system))
    judgments = shared("data", "cranfield", "judgments.csv")
    return command("replay", folder / "system.yml", judgments, "-o", folder / "run.csv")


def scores(system, folder):
    assert (done := replay(system, folder)).returncode == 0, done.stderr
    options = "-m", "ndcg@10", "-m", "ndcg_exp@10", "--per-query", "--format", "json"
    done = command("evaluate", shared("data", "cranfield", "judgments.csv"), folder / "run.csv", *options)
    return pd.DataFrame(json.loads(done.stdout)["run.csv"])


@pytest.fixture(scope="module")
def cranfield(opensearch, items):
    opensearch.create(
        "cranfield", {field: {"type": "text", "analyzer": "english"} for field in ("title", "description")}
    )
    opensearch.add("cranfield", items, id="item_id")
    return example("opensearch", f"{opensearch.url}/cranfield/_search")


@pytest.mark.parametrize(("field", "published"), [("description", [0.3588, 0.3487]), ("title", [0.3176, 0.3085])])
def test_opensearch_gives_the_known_figures_and_its_own_rank_eval(
    opensearch, cranfield, grades, tmp_path, field, published
):
    found = scores(cranfield | {"body": cranfield["body"] | {"query": {"match": {field: "{query}"}}}}, tmp_path)
    assert found.mean().round(4).tolist() == published
    requests = [
        {
            "id": query,
            "request": {"query": {"match": {field: query}}},
            "ratings": [{"_index": "cranfield", "_id": item, "rating": grade} for item, grade in judged.items()],
        }
        for query, judged in grades.items()
    ]
    asked = {"requests": requests, "metric": {"dcg": {"k": 10, "normalize": True}}}
    details = opensearch.client.post("/cranfield/_rank_eval", json=asked).json()["details"]
    expected = {query: detail["metric_score"] for query, detail in details.items()}
    assert found["ndcg_exp@10"].to_dict() == pytest.approx(expected, abs=1e-9)


def test_a_failed_shard_is_a_failure_and_a_wrong_query_is_explained(opensearch, cranfield, tmp_path):
    # The example's query fails on this index alone, whose title is a number.
    opensearch.create("cranfield-broken", {"title": {"type": "long"}})
    assert (
        "it has _shards.failed"
        in replay(cranfield | {"url": f"{opensearch.url}/cranfield*/_search", "retries": 0}, tmp_path).stderr
    )
    assert (
        "unknown query [mach]"
        in replay(cranfield | {"body": {"query": {"mach": {"title": "{query}"}}}}, tmp_path).stderr
    )
    assert not (tmp_path / "run.csv").exists()


@pytest.fixture
def meilisearch(tmp_path):
    if not (program := REPOSITORY / ".tools" / "meilisearch" / "bin" / "meilisearch").exists():
        missing("Meilisearch in .tools/meilisearch, as .ci/run installs it")
    address = f"127.0.0.1:{reserved_port()}"
    start = [program, "--http-addr", address, "--master-key", KEY, "--no-analytics", "--log-level", "ERROR"]
    with (
        subprocess.Popen(start, cwd=tmp_path) as server,
        httpx.Client(base_url=f"http://{address}", headers={"Authorization": f"Bearer {KEY}"}, timeout=120) as client,
    ):
        try:
            wait_until(lambda: client.get("/health").is_success)
            yield client
        finally:
            server.kill()


def wait_until(is_done):
    for _ in range(1200):
        with suppress(httpx.ConnectError):
            if is_done():
                return
        time.sleep(0.1)
    pytest.fail("Meilisearch took too long")


def test_meilisearch_is_scored_as_trec_eval_scores_its_answers(meilisearch, items, grades, tmp_path, monkeypatch):
    def finish(task):
        wait_until(lambda: meilisearch.get(f"/tasks/{task.json()['taskUid']}").json()["status"] == "succeeded")

    finish(
        meilisearch.post("/indexes/items/documents", json=[{"id": i["item_id"], "title": i["title"]} for i in items])
    )
    meilisearch.patch("/experimental-features", json={"scoreDetails": True})
    system = example("meilisearch", f"{meilisearch.base_url}/indexes/items/search")
    monkeypatch.setenv("MEILISEARCH_KEY", KEY)
    found = scores(system, tmp_path)["ndcg@10"]
    answers = {q: meilisearch.post("/indexes/items/search", json={"q": q, "limit": 10}).json()["hits"] for q in grades}
    run = {
        query: {hit["id"]: -place for place, hit in enumerate(listed)} for query, listed in answers.items() if listed
    }
    by_trec_eval = pytrec_eval.RelevanceEvaluator(grades, ["ndcg_cut.10"]).evaluate(run)
    expected = dict.fromkeys(grades, 0) | {query: one["ndcg_cut_10"] for query, one in by_trec_eval.items()}
    assert found.to_dict() == pytest.approx(expected, abs=1e-9)
    assert (found > 0).sum() >= 2  # Few, as it needs the first word of a question to be in the title.

    monkeypatch.setenv("MEILISEARCH_KEY", "another-key")
    assert "HTTP 403 Forbidden. Check the key" in replay(system, tmp_path).stderr
