"""Small cases with known answers, and what `evaluate` prints."""

import csv
import json
import subprocess
import sys

import pandas as pd
import pytest

import serpmart
from serpmart.base.errors import DataError, UsageError
from serpmart.metrics.ranking.measures import MEASURES
from serpmart.metrics.ranking.names import parse_metrics
from tests.support import REPOSITORY, cli


@pytest.mark.parametrize(
    ("grades", "served", "expected"),
    [
        pytest.param(dict.fromkeys("ABCDE", 3), ["A"], {"ndcg@10": 0.3392}, id="a short list earns nothing"),
        pytest.param(
            dict(zip("ABCDEFGH", [3, 2, 3, 0, 1, 2, 3, 2], strict=True)),
            list("ABCDEF"),
            {"ndcg@6": 0.7850, "ndcg_exp@6": 0.7511},
            id="the ideal list has the items that were not served",
        ),
        pytest.param(
            {"A": 3, "B": 2, **dict.fromkeys("CDEF", 1)},
            list("CXA"),
            {"ndcg@5": 0.4481, "ndcg_exp@5": 0.4407, "ndcg_jk@5": 0.4409, "precision@5": 0.4, "precision": 0.6667},
            id="an unjudged item keeps its place",
        ),
        pytest.param({"b": 1}, {"b": 1.0, "c": 1.0}, {"ndcg": 0.6309}, id="a tie goes to the higher id"),
        pytest.param({"b": 1}, ["b", "c"], {"ndcg": 1}, id="a served list has no ties"),
        pytest.param(
            {"A": 0.01, "B": 0.02, "C": 2.0},
            list("ABC"),
            {"precision@3": 1, "P(rel=1)@3": 1 / 3, "dcg": 0.01 + 0.02 / 1.58496 + 1},
            id="fractions are gain, and relevant above 0",
        ),
        pytest.param(
            {"A": 1, "B": 1}, list("AAB"), {"precision@3": 2 / 3, "map": (1 + 2 / 3) / 2}, id="a repeat earns nothing"
        ),
        pytest.param({"A": 5000, "B": 1}, list("BA"), {"ndcg_exp": 0.6309, "err": 0.5}, id="no grade overflows"),
    ],
)
def test_one_list(grades, served, expected):
    scores = serpmart.evaluate({"q": grades}, {"q": served}, list(expected))
    assert scores.loc["run"].to_dict() == pytest.approx(expected, abs=5e-5)


def test_a_judged_query_without_results_scores_0_and_an_unjudged_one_is_counted():
    qrels, run = {"found": {"A": 1}, "lost": {"B": 1}}, {"found": ["A"], "lost": [], "other": ["A", "B"]}
    means = serpmart.evaluate(qrels, run, "ndcg@10")
    assert means.loc["run", "ndcg@10"] == 0.5
    assert means.attrs["notes"] == [
        "run: 1 of its queries have no judgments, and are left out.",
        "run lacks 1 of the 2 judged queries, which score 0.",
    ]
    per_query = serpmart.evaluate(qrels, run, "ndcg@10", per_query=True)["ndcg@10"]
    assert per_query.to_dict() == {("run", "found"): 1, ("run", "lost"): 0}


def test_a_run_that_shares_no_query_is_an_error():
    with pytest.raises(DataError, match=r"shares no query.*'007'.*'7'"):
        serpmart.evaluate({7: {"A": 1}}, {"007": ["A"]})


def test_frames_of_users_with_ranks_and_named_runs():
    liked = pd.DataFrame({"user_id": [1, 1, 2], "item_id": [10, 11, 10], "grade": [1, 1, 1]})
    ranked = pd.DataFrame({"user_id": ["1", "1", "2"], "item_id": [12.0, 10.0, 10.0], "rank": [1, 2, 1]})
    scores = serpmart.evaluate(liked, {"old": ranked, "new": {1: [11], 2: [10]}}, ["mrr", "recall"])
    assert scores.to_dict("index") == {"old": {"mrr": 0.75, "recall": 0.75}, "new": {"mrr": 1, "recall": 0.75}}


@pytest.mark.parametrize(
    ("spelling", "ours"),
    [("ndcg_cut.10", "ndcg@10"), ("nDCG@10", "ndcg@10"), ("P@5", "precision@5"), ("P_5", "precision@5"),
     ("AP", "map"), ("RR@10", "mrr@10"), ("R@100", "recall@100"), ("Rprec", "rprec"), ("Judged@10", "judged@10"),
     ("rbp.p=0.8", "rbp(p=0.8)"), ("set_F", "f1"), ("map_cut.5", "map@5")],
)  # fmt: skip
def test_other_tools_spellings(spelling, ours):
    assert parse_metrics([spelling])[spelling] == parse_metrics([ours])[ours]


@pytest.mark.parametrize(
    ("name", "message"),
    [("ndgc@10", "Did you mean 'ndcg'"), ("ndcg@0", "1 or more"), ("bpref@5", "no cutoff"), ("ndcg@x", "not a metric"),
     ("rbp(p=1)", "between 0 and 1"), ("f(beta=2)", "no option 'beta'"), ("P(rel=x)@5", "must be a number")],
)  # fmt: skip
def test_a_wrong_metric_is_explained(name, message):
    with pytest.raises(UsageError, match=message):
        parse_metrics([name])


def test_the_manual_lists_every_measure_with_its_formula():
    manual = (REPOSITORY / "docs" / "offline.md").read_text(encoding="utf-8")
    assert [name for name, measure in MEASURES.items() if f"| `{name}` | {measure.formula} |" not in manual] == []


@pytest.fixture
def files(tmp_path):
    (tmp_path / "qrels.csv").write_text("query,item_id,grade\n=1+1,A,1\n靴,A,1\n", encoding="utf-8")
    (tmp_path / "old.txt").write_text("=1+1 Q0 B 1 2 x\n=1+1 Q0 A 2 1 x\n靴 Q0 A 1 1 x\n", encoding="utf-8")
    (tmp_path / "new.txt").write_text("=1+1 Q0 A 1 2 x\n靴 Q0 A 1 1 x\n", encoding="utf-8")
    return [tmp_path / name for name in ("qrels.csv", "old.txt", "new.txt")]


def test_json_has_each_files_means(files):
    done = cli("evaluate", *files, "-m", "mrr", "-m", "P@1", "--format", "json")
    assert json.loads(done.stdout) == {"old.txt": {"mrr": 0.75, "P@1": 0.5}, "new.txt": {"mrr": 1, "P@1": 1}}


def test_csv_keeps_a_query_from_being_a_formula(files):
    done = cli("evaluate", *files[:2], "-m", "mrr", "--per-query", "--format", "csv")
    rows = [["run", "query", "mrr"], ["old.txt", "'=1+1", "0.5"], ["old.txt", "靴", "1.0"]]
    assert list(csv.reader(done.stdout.splitlines())) == rows


def test_the_table_compares_with_the_first_run(files):
    lines = [line.split() for line in cli("evaluate", *files, "-m", "mrr").stdout.splitlines()]
    assert lines[:3] == [["run", "queries", "mrr"], ["old.txt", "2", "0.7500"], ["new.txt", "2", "1.0000"]]
    assert lines[-2][:2] == ["mrr", "0.2500"]
    assert lines[-2][-5:] == ["1", "1", "0", "no", "winner"]
    assert " ".join(lines[-1]) == "Most improved by mrr: =1+1 (+0.5000)"


def test_a_run_can_be_piped(files):
    done = cli("evaluate", files[0], "/dev/stdin", "-m", "mrr", "--format", "json", input=files[1].read_text())
    assert json.loads(done.stdout) == {"stdin": {"mrr": 0.75}}


def test_mistakes_end_in_one_line_and_an_exit_code(files):
    absent = cli("evaluate", files[0], "absent.txt")
    assert (absent.returncode, absent.stderr) == (2, "serpmart: There is no file absent.txt.\n")
    refused = cli("evaluate", files[0], "/dev/stdin", input="a Q0 A 1 1 x\n")
    assert (refused.returncode, refused.stdout, len(refused.stderr.splitlines())) == (1, "", 1)


def test_trec_files_load_no_heavy_library(files, tmp_path):
    (tmp_path / "qrels.txt").write_text("靴 0 A 1\n", encoding="utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "serpmart", "evaluate", tmp_path / "qrels.txt", files[1]]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert loaded & {"duckdb", "pandas", "scipy", "pyarrow", "serpmart.config"} == {"duckdb"}


def test_a_query_is_printed_in_a_locale_that_lacks_its_letters(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    (rows := tmp_path / "rows.csv").write_text("query,item_id,score\n帽子,a,1\n", encoding="utf-8")
    printed = subprocess.check_output([sys.executable, "-m", "serpmart", "evaluate", "-q", rows, rows])
    assert "帽子" in printed.decode()
