"""`serpmart replay` against a stand-in that fails in chosen ways."""

import base64
import json
import logging
import time
from email.utils import formatdate
from threading import Barrier
from urllib.parse import unquote

import pandas as pd
import pytest
import yaml

import serpmart
from tests.offline.command import command
from tests.offline.replay.engine import hits, stand_in

SECRET = "s3cr3t/K+y=="
ODD = [
    'say "hi" \\',
    "a&b=c#d+e%20",
    "ワンピース 👩‍👩‍👧",
    "${KEY} {query}",
    "=1+1",
    "-red shoes",
    "..",
    "a/b?c",
    "null",
]


class Trial:
    def __init__(self, folder, engine):
        self.folder, self.engine = folder, engine

    def __call__(self, queries=("hat",), run="run.csv", **settings):
        system = {"url": self.engine.url, "body": {"q": "{query}"}, "items": "hits.*.id", "retries": 0} | settings
        (self.folder / "system.yml").write_text(yaml.safe_dump(system))
        (self.folder / "queries.json").write_text(json.dumps([{"query": query} for query in queries]))
        return command("replay", self.folder / "system.yml", self.folder / "queries.json", "-o", self.folder / run)


@pytest.fixture
def engine():
    with stand_in() as server:
        yield server


@pytest.fixture
def replay(tmp_path, engine, monkeypatch):
    monkeypatch.setenv("KEY", SECRET)
    monkeypatch.setattr("serpmart.offline.replay.client._FIRST_WAIT_SECONDS", 0.01)
    return Trial(tmp_path, engine)


@pytest.mark.parametrize("place", ["body", "params", "path"])
def test_a_query_arrives_as_it_was_typed(replay, engine, place):
    settings, read = {
        "body": ({}, lambda seen: seen.body["q"]),
        "params": ({"body": None, "params": {"q": "{query}"}, "url": f"{engine.url}?v=2"}, lambda seen: seen.query),
        "path": ({"body": None, "url": engine.url + "/for/{query}"}, lambda seen: unquote(seen.target.split("/")[2])),
    }[place]
    assert replay(ODD, **settings).returncode == 0
    assert sorted(map(read, engine.seen)) == sorted(ODD)
    assert place != "params" or all(seen.params.keys() == {"q", "v"} for seen in engine.seen)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json", "xlsx"])
def test_evaluate_reads_the_run_as_it_was_answered(replay, engine, tmp_path, suffix):
    engine.answer = lambda seen: hits() if seen.query == "nothing" else hits("007", "-Ab", 12)
    done = replay([*ODD, "nothing"], f"run.{suffix}")
    assert "10 queries, 1 with no results" in done.stdout
    qrels = {query: {"-Ab": 1, "7": 1} for query in [*ODD, "nothing"]}
    scores = serpmart.evaluate(qrels, tmp_path / f"run.{suffix}", "mrr", per_query=True)["mrr"].droplevel("run")
    assert scores.to_dict() == dict.fromkeys(ODD, 0.5) | {"nothing": 0}


def test_the_typed_form_is_sent_and_latency_is_recorded(replay, engine, tmp_path):
    engine.answer = lambda seen: time.sleep(0.05) or hits("A", "B")
    replay()
    (table := tmp_path / "sample.csv").write_text("query_id,query,typed\n7,sku 1,SKU 1\n7,sku 1,SKU 1\n")
    for name in ("run.csv", "run.txt"):
        assert command("replay", tmp_path / "system.yml", table, "-o", tmp_path / name).returncode == 0
    assert [seen.query for seen in engine.seen] == ["hat", "SKU 1", "SKU 1"]
    run = pd.read_csv(tmp_path / "run.csv")
    assert run.drop(columns="latency_ms").to_numpy().tolist() == [["sku 1", 7, "A", 1], ["sku 1", 7, "B", 2]]
    assert run["latency_ms"].between(50, 5000).all()
    assert serpmart.evaluate({7: ["B"]}, tmp_path / "run.txt", "mrr").iloc[0, 0] == 0.5


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((500, {"hits": []}, {}), "HTTP 500"),
        ((206, {"hits": []}, {}), "HTTP 206"),
        ((200, b"<html>Please log in</html>", {}), "not JSON"),
        ((200, b'{"hits": []}', {"Content-Length": 99, "Connection": "close"}), "the connection failed"),
        ((200, {"results": []}, {}), "no list at hits"),
        ((200, {"hits": [{"id": "A"}, {"name": "B"}]}, {}), "no id at id"),
        ((200, {"hits": [], "found": 3}, {}), "found is not 0"),
        ((200, {"hits": [], "timed_out": True}, {}), "timed_out"),
        ((200, {"hits": [], "_shards": {"total": 2, "successful": 1, "failed": 0}}, {}), "not every shard"),
        ((200, {"hits": [], "meta": {"fallback": True}}, {}), "meta.fallback"),
        ((429, {}, {"Retry-After": "3600"}), "wait for 3,600 s"),
    ],
)
def test_a_failed_or_partial_answer_is_no_empty_list(replay, engine, tmp_path, answer, cause):
    engine.answer = lambda seen: answer
    done = replay(total="found", failed_if=["meta.fallback"])
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert not list(tmp_path.glob("*run*"))


def test_a_slow_answer_times_out(replay, engine):
    engine.answer = lambda seen: time.sleep(0.3) or hits("A")
    assert "no answer came in 0.05 s" in replay(timeout_seconds=0.05).stderr


def test_a_passing_fault_is_tried_again_and_a_lasting_one_stops_the_replay(replay, engine):
    engine.answer = lambda seen: (503, {}, {}) if len(engine.seen) < 3 else hits("A")
    assert replay(retries=2).returncode == 0
    engine.seen.clear()
    engine.answer = lambda seen: (401, {}, {})
    assert "more were not sent" in replay(map(str, range(500)), retries=2).stderr
    assert len(engine.seen) < 8 + 4


@pytest.mark.parametrize("header", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_pauses_every_request(replay, engine, header):
    both = Barrier(2)

    def answer(seen):
        if len(engine.seen) <= 2 and both.wait(10) == 0:
            return 429, {}, {"Retry-After": header()}
        time.sleep(0.4 * (len(engine.seen) <= 2))
        return hits("A")

    engine.answer = answer
    assert replay("abcdef", concurrency=2).returncode == 0
    assert len(engine.seen) == 7
    assert engine.seen[2].at - engine.seen[1].at >= 1


def test_four_queries_are_under_way_by_default_and_a_rate_limits_them(replay, engine):
    four, under_way, counts = Barrier(4), [], []

    def answer(seen):
        under_way.append(seen)
        counts.append(len(under_way))
        four.wait(10)
        under_way.pop()
        return hits("A")

    engine.answer = answer
    assert replay(map(str, range(12))).returncode == 0
    assert max(counts) == 4
    engine.answer, started = lambda seen: hits("A"), time.monotonic()
    replay("abcdef", per_second=10)
    assert engine.seen[-1].at - started >= 0.5


def test_a_second_try_sends_only_the_rest_unless_the_system_has_changed(replay, engine, tmp_path):
    engine.answer = lambda seen: (400, {"error": "too long"}, {}) if seen.query == "c" else hits(seen.query)
    for body in ({"q": "{query}", "v": 1}, {"q": "{query}", "v": 2}):
        engine.seen.clear()
        assert "1 time, as for 'c': HTTP 400 Bad Request: " in replay("abcd", body=body).stderr
        assert len(engine.seen) == 4
    with (tmp_path / "run.csv.partial").open("a") as cut:
        cut.write('{"system": "cut by a cra')
    engine.seen.clear()
    engine.answer = lambda seen: hits(seen.query)
    assert replay("abcd", body=body, concurrency=1).returncode == 0
    assert [seen.query for seen in engine.seen] == ["c"]
    assert pd.read_csv(tmp_path / "run.csv")["item_id"].tolist() == list("abcd")
    assert not (tmp_path / "run.csv.partial").exists()


@pytest.mark.parametrize("status", [400, 401, 404, 500, 307])
def test_no_secret_is_written_printed_logged_or_redirected(replay, engine, tmp_path, caplog, status):
    caplog.set_level(logging.DEBUG)
    with stand_in() as elsewhere:

        def answer(seen):
            echo = [seen.target, seen.headers["Authorization"], seen.headers["X-Key"], seen.body]
            return hits("A") if seen.query == "a" else (status, echo, {"Location": elsewhere.url + seen.target})

        engine.answer = answer
        done = replay(
            "ab",
            url=engine.url.replace("//", "//ann:pa55word@") + "/t0ken-in-path/search?key=l1teral",
            params={"other": "${KEY}"},
            headers={"X-Key": "ApiKey ${KEY}"},
            body={"q": "{query}", "key": "${KEY}"},
        )
    login = base64.b64encode(b"ann:pa55word").decode()
    sent = engine.seen[0]
    assert (sent.headers["Authorization"], sent.headers["X-Key"]) == (f"Basic {login}", f"ApiKey {SECRET}")
    assert (done.returncode, elsewhere.seen) == (1, [])
    shown = done.stdout + done.stderr + caplog.text + (tmp_path / "run.csv.partial").read_text()
    assert [secret for secret in ("s3cr3t", "pa55word", "t0ken", "l1teral", login) if secret in shown] == []


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("url: URL\nparams: {q: {query}}", 'Put "{query}" in quotes'),
        ("url: URL\nbody: {q: {query}}", "nothing holds the query"),
        ("url: URL/?q={query}", "goes in body, in params"),
        ('url: URL\nbody: {q: "{query}", k: "${UNSET}"}', "set the environment variable UNSET"),
        ('url: URL\nbody: {q: "{query}"}\nheaders: {Authorization Bearer s3cr3t}', "write each header"),
        ('url: URL\nbody: {q: "{query}"}\nheaders: {A: s3cr3t${KEY}}', "not valid YAML at line 3"),
        ('url: URL\nbody: {q: "{query}"}\nheaders: {A: "s3cr3t\\nB: c"}', "the header A has a line break"),
        ('url: "ftp://s3cr3t@127.0.0.1"\nbody: {q: "{query}"}', "must start with http"),
        ('url: URL\nbody: {q: "{query}"}\nheader: {}', "Did you mean 'headers'"),
    ],
)
def test_a_wrong_system_is_refused_without_its_secrets(replay, engine, tmp_path, lines, message):
    replay()
    (system := tmp_path / "system.yml").write_text(lines.replace("URL", engine.url) + "\nitems: hits.*.id")
    done = command("replay", system, tmp_path / "queries.json", "-o", tmp_path / "other.csv")
    assert (done.returncode, message in done.stderr, "s3cr3t" in done.stderr) == (2, True, False), done.stderr
    assert len(engine.seen) == 1


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("sheet.csv", "\ufeffQuery;Notes\r\n hat ;x\r\n;y\r\n007;z\r\nhat;\r\n", ["007", "hat"]),
        ("qrels.json", '{"hat": {"A": 1}, "cap": {"B": 0}}', ["cap", "hat"]),
        ("test.csv", "user_id,item_id,grade\nU1,A,1\nU1,B,1\n", ["U1"]),
        ("one.csv", "query\nred shoes\nhat\n", ["hat", "red shoes"]),
        ("other.csv", "keyword\nhat\n", "no column query"),
        ("header.csv", "query\n", "no rows"),
        ("twice.csv", "query_id,query\n1,hat\n2,hat\n", "'hat' has several ids"),
    ],
)
def test_tables_of_queries(replay, engine, tmp_path, name, content, expected):
    replay()
    (tmp_path / name).write_text(content, encoding="utf-8")
    done = command("replay", tmp_path / "system.yml", tmp_path / name, "-o", tmp_path / "run.csv")
    if isinstance(expected, str):
        assert expected in done.stderr
    else:
        assert sorted(seen.query for seen in engine.seen[1:]) == expected
