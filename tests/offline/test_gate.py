"""Weights, the gate and Markdown."""

import json
import re

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import serpmart
from serpmart.base.errors import DataError
from tests.offline.command import command

QUERIES = [f"q{n}" for n in range(30)]


@pytest.fixture
def files(tmp_path, monkeypatch):
    """The reciprocal ranks are 1 for `good`, 1/2 or 1/3 for `poor`, and 0 for `unseen`, whose items are unjudged."""
    monkeypatch.chdir(tmp_path)
    contents = {
        "qrels": {query: {"A": 1, "B": 0, "C": 0} for query in QUERIES},
        "good": dict.fromkeys(QUERIES, tuple("ABC")),
        "almost": dict.fromkeys(QUERIES, tuple("ABC")) | {"q0": list("BAC")},
        "poor": {query: list("BAC" if n % 2 else "BCA") for n, query in enumerate(QUERIES)},
        "longer": dict.fromkeys(QUERIES, tuple("ABCXY")),
        "unseen": dict.fromkeys(QUERIES, tuple("XYZ")),
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(json.dumps(content))
    return tmp_path


def test_a_weighted_mean_covers_the_queries_with_both_judgments_and_a_weight():
    qrels = {query: ["A"] for query in ("common", "rare", "missing", "unweighted")}
    run = {"common": ["A"], "rare": ["B", "A"], "unweighted": ["A"], "unjudged": ["A"]}
    scores = serpmart.evaluate(qrels, run, "mrr", weights={"common": 6, "rare": 1, "missing": 1, "unjudged": 2})
    assert scores.loc["run", "mrr"] == (6 * 1 + 1 * 0.5 + 1 * 0) / 8
    assert scores.attrs["notes"][:2] == [
        "weights: 1 queries, with 20.0% of the weight, have no judgments and are left out.",
        "weights: 1 judged queries have no weight, and are left out.",
    ]


def test_weights_match_by_id_too():
    weights = pd.DataFrame({"query_id": [1, 2], "query": ["hat", "cap"], "weight": [3e300, 1e300]})
    scores = serpmart.evaluate({1: ["A"], 2: ["A"]}, {1: ["A"], 2: ["B"]}, "mrr", weights=weights)
    assert scores.loc["run", "mrr"] == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query,weight\nhat,-1\n", 'weight of "hat" is not a number of 0 or more'),
        ("query,weight\nhat,\n", 'weight of "hat" is not a number'),
        ("query,weight\nhat,1\nhat,2\n", "two different weights"),
        ("query,weight\nHat,1\n", "no judged query a weight"),
        ("query,searches\nhat,1\n", "no column weight"),
    ],
)
def test_wrong_weights_are_refused(tmp_path, content, message):
    (file := tmp_path / "weights.csv").write_text(content)
    with pytest.raises(DataError, match=message):
        serpmart.evaluate({"hat": ["A"]}, {"hat": ["A"]}, weights=file)


@pytest.mark.parametrize(
    ("arguments", "code", "printed"),
    [
        ("good --fail-under mrr=1", 0, "Passed: mrr of good is 1, not under 1."),
        ("poor --fail-under RR=0.42", 1, "FAILED: mrr of poor is 0.416667, under 0.42."),
        ("poor -m map --fail-under P(rel=1)@2=0.25", 0, "is 0.25, not under"),
        ("unseen --fail-over unjudged@3=0.5", 1, "is 1, over 0.5"),
        ("poor good --fail-under mrr=0.9", 0, "Passed: mrr of good"),
        ("poor --fail-under mrr=0.9 --format json", 1, "FAILED"),
        ("good poor --fail-if-worse -m mrr", 1, "FAILED: mrr of poor changed by -0.5833: worse."),
        ("good poor --fail-if-worse --format csv", 1, "FAILED: ndcg@10 of poor"),
        ("poor good --fail-if-worse", 0, ": better."),
        ("good almost --fail-if-worse", 0, ": no winner."),
        ("good longer --fail-if-worse -m mrr -m judged@5", 0, "Passed: mrr of longer"),
        ("good unseen --fail-if-worse", 1, "can't be judged yet"),
        ("good --fail-if-worse", 2, "two runs or more"),
        ("good --fail-under 0.35", 2, "is not a limit"),
        ("good --fail-under mrr=nan", 2, "is not a limit"),
    ],
)
def test_the_gate(files, arguments, code, printed):
    done = command("evaluate", "qrels", *arguments.split())
    assert (done.returncode, printed in done.stdout + done.stderr) == (code, True), done
    if "json" in arguments:
        assert json.loads(done.stdout)["poor"]["mrr"] == pytest.approx(5 / 12)


def test_markdown_leads_with_the_result_and_keeps_queries_as_text(files):
    odd = ["a|b", "<img src=x>", "[x](y) **z**", "`tick``", "@name #1", "line\n# break"]
    for name, listed in {"qrels": {"A": 1, "B": 0}, "old": ["A", "B"], "new": ["B", "A"]}.items():
        (files / name).write_text(json.dumps(dict.fromkeys(odd, listed) | {f"<b>{name}": listed}))
    done = command(
        "evaluate", "qrels", "old", "new", "-m", "mrr", "-q", "--format", "markdown", "--fail-under", "mrr=1"
    )
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, "### Offline evaluation: failed")
    parser = MarkdownIt("commonmark").enable("table")
    tags = set(re.findall(r"<(\w+)", parser.render(done.stdout)))
    assert tags == {"h3", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td", "code", "pre"}
    spans = {part.content for token in parser.parse(done.stdout) for part in token.children or () if part.tag == "code"}
    assert spans >= {query.replace("\n", " ") for query in odd}
