"""The same judgments and run, saved in each way that they come."""

import gzip
import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.csv
import pytest

import serpmart
from serpmart.base.errors import DataError
from serpmart.readers.rankings import tabular
from tests.support import shared

QRELS = "q1 0 d#1 2\nq1 0 007 1\nq1 0 spam -2\nq2 0 d3 1\n"
RUN = "q1 Q0 spam 1 9.5 x\nq1 Q0 7 2 8 x\nq1 Q0 d#1 3 -1e-3 x\nq2 Q0 d3 1 1 x\n"
CSV_RUN = "query,item_id,score\nq1,spam,9.5\nq1,7,8\nq1,d#1,-1e-3\nq2,d3,1\n"
# q1 has d#1 third, of an ideal 2, 1; q2 is perfect.
EXPECTED = {"mrr": (1 / 3 + 1) / 2, "ndcg": (1 / (2 + 1 / 1.5849625007) + 1) / 2, "recall": 0.75}

TREC_SPELLINGS = {
    "tabs": lambda text: text.replace(" ", "\t"),
    "mixed white space": lambda text: "  " + text.replace(" ", " \t ", 2).replace("\n", " \n"),
    "a doubled space in a later line": lambda text: text.replace("q2 ", "q2  "),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 1),
    "a byte order mark": lambda text: "\ufeff" + text,
    "comments": lambda text: "# one\n\n" + text.replace("q2", "# a b 1\n# a b 1 2 c\n\nq2"),
    "extra columns": lambda text: text.replace("\n", " more 1\n", 2),
    "no last line end": str.rstrip,
}


def scores(folder, qrels=QRELS, run=RUN, names=("qrels", "run")):
    for name, content in zip(names, (qrels, run), strict=True):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return serpmart.evaluate(folder / names[0], folder / names[1], list(EXPECTED)).iloc[0].to_dict()


@pytest.mark.parametrize("respell", TREC_SPELLINGS.values(), ids=TREC_SPELLINGS)
def test_trec(tmp_path, respell):
    assert scores(tmp_path, respell(QRELS), respell(RUN)) == pytest.approx(EXPECTED)


def test_gzip_and_names_that_look_like_patterns(tmp_path):
    found = scores(tmp_path, gzip.compress(QRELS.encode()), names=("it's.gz", "run[1]*.txt"))
    assert found == pytest.approx(EXPECTED)


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
@pytest.mark.parametrize(("name", "run"), [("run.txt", RUN), ("run.csv", CSV_RUN)], ids=["trec", "csv"])
def test_an_archive_of_one_file_is_read_and_one_of_several_is_refused(tmp_path, kind, name, run):
    def archive_with(member):
        (tmp_path / "runs").mkdir(exist_ok=True)
        (tmp_path / "runs" / member).write_text(run)
        return Path(shutil.make_archive(tmp_path / "packed", kind, tmp_path / "runs")).read_bytes()

    assert scores(tmp_path, run=archive_with(name)) == pytest.approx(EXPECTED)
    with pytest.raises(DataError, match="run: it holds 2 files"):
        scores(tmp_path, run=archive_with("other.txt"))


JUDGMENT_FILES = {
    "ours.csv": "query,item_id,grade\nq1,d#1,2\nq1,007,1\nq1,spam,-2\nq2,d3,1\n",
    "beir.tsv": "query-id\tcorpus-id\tscore\nq1\td#1\t2\nq1\t007\t1\nq2\td3\t1\n",
    "with_ids.csv": "query_id,query,item_id,grade\nq1,red shoe,d#1,2\nq1,red shoe,007,1\nq2,hat,d3,1\n",
    "quepid_basic.csv": "query,docid,rating\nq1,d#1,2.0\nq1,007,1.0\nq1,7,\nq2,d3,1.0\nunrated,,\n",
    "quepid_detailed.csv": "Team Name,Case Name,Case ID,Query Text,Doc ID,Doc Position,Title,Rating\r\n"
    'T,C,1,q1,d#1,1,"A, b",2\r\nT,C,1,q1,007,2,c,1\r\nT,C,1,q2,d3,1,d,1\r\n',
    "quepid_with_product_fields.csv": "Team Name,Case Name,Case ID,Query Text,Doc ID,Title,Rating,"
    "rating,Rating,grade,item_id,query\nT,C,1,q1,d#1,a,2,1,1,A,x,y\nT,C,1,q1,007,c,1,4.5,0,B,x,y\n"
    "T,C,1,q1,7,c,,5,5,B,x,y\nT,C,1,q2,d3,d,1,,,,,\n",
    "cid.tsv": "qid\tcid\tscore\nq1\td#1\t2\nq1\t007\t1\nq2\td3\t1\n",
    "spaced.txt": "qid cid score\nq1 d#1 2\nq1 007 1\nq2 d3 1\n",
    "spaced_commas.csv": "query, item_id, grade\nq1, d#1, 2\nq1, 007, 1\nq2, d3, 1\n",
    "spaced_semicolons.txt": "qid; cid; score\nq1; d#1; 2\nq1; 007; 1\nq2; d3; 1\n",
    "unevenly_spaced.tsv": "\nqid pid score\nq1  d#1 2\nq1 007 1\nq2 d3 1\n",
    "recommenders.csv": "userID,itemID,rating,timestamp\nq1,d#1,2,9\nq1,007,1,9\nq2,d3,1,9\n",
    "workbench_array.json": json.dumps(
        [
            {"query": "q1#An answer", "ratings": [{"docId": "d#1", "rating": "2"}, {"docId": "007", "rating": 1}]},
            {"query": 'q2#{"referenceAnswer":"#1"}', "ratings": [{"rating": "1.0", "docId": "d3"}]},
        ],
        indent=2,
    ),
    "quepid_book.csv": "query,docid,Judge 1,Judge 2\nq1,d#1,1,3\nq1,007,,1\nq2,d3,1,\n",
    "two_labels.csv": "query,item_id,grade\nq1,d#1,1\nq1,d#1,3\nq1,007,1\nq2,d3,1\n",
    "ranx.json": json.dumps({"q1": {"d#1": 2, "007": 1}, "q2": {"d3": 1}}),
    "rows.jsonl": "".join(
        json.dumps({"query": query, "item_id": item, "grade": int(grade)}) + "\n"
        for query, _, item, grade in map(str.split, QRELS.splitlines())
    ),
    "workbench.json": json.dumps(
        {
            "name": "Imported",
            "judgmentRatings": [
                {"query": "q1", "ratings": [{"docId": "d#1", "rating": "2.000"}, {"docId": "007", "rating": "1.000"}]},
                {"query": "q2", "ratings": [{"docId": "d3", "rating": "1.000"}]},
            ],
        }
    ),
}


@pytest.mark.parametrize("name", JUDGMENT_FILES)
def test_judgments(tmp_path, name):
    assert scores(tmp_path, JUDGMENT_FILES[name], names=(name, "run")) == pytest.approx(EXPECTED)


RUN_FILES = {
    "ms_marco.tsv": "q1\td#1\t3\nq1\tspam\t1\nq1\t7\t2\nq2\td3\t1\n",
    "ms_marco.txt": "q1 spam 0\nq1  7 1\nq1 d#1 2\nq2 d3 0\n",
    "named.txt": "qid pid rank\nq1 spam 1\nq1 7 2\nq1 d#1 3\nq2 d3 1\n",
    "cid.tsv": CSV_RUN.replace("query,item_id", "qid,cid").replace(",", "\t"),
    "recommenders.csv": CSV_RUN.replace("query,item_id,score", "userID,itemID,prediction"),
    "quepid_detailed.csv": "Team Name,Case Name,Case ID,Query Text,Doc ID,Doc Position,Title,Rating,score\n"
    "T,C,1,q1,spam,1,a,,1\nT,C,1,q1,7,2,a,,2\nT,C,1,q1,d#1,3,a,,3\nT,C,1,q2,d3,1,a,,4\n",
}


@pytest.mark.parametrize("name", RUN_FILES)
def test_runs(tmp_path, name):
    assert scores(tmp_path, run=RUN_FILES[name], names=("qrels", name)) == pytest.approx(EXPECTED)


def test_a_workbench_query_matches_with_or_without_its_answer_and_keeps_a_hash_that_is_text():
    queries = ["hat#A cap", "tea#A drink", "c# book", "c# course", "#10 envelope", "pencil#2", "pencil#3"]
    judged = {"judgmentRatings": [{"query": query, "ratings": [{"docId": query, "rating": 1}]} for query in queries]}
    run = {query: [query] for query in queries[1:]} | {"hat": ["hat#A cap"]}
    found = serpmart.evaluate(judged, run, "mrr", per_query=True).loc["run", "mrr"]
    assert found.to_dict() == dict.fromkeys(["hat", "tea", *queries[2:]], 1)


@pytest.mark.parametrize(
    ("qrels", "options", "expected"),
    [
        ("query,item_id,grade\nq,A,0.9\nq,B,0.1\nq,C,0\n", {}, 2 / 3),
        ("query,item_id,grade\nq,A,1.7\nq,B,0.1\nq,C,0\n", {}, 2 / 3),
        ("query,item_id,grade\nq,A,0.9\nq,B,0.1\nq,C,0\n", {"min_grade": 0.5}, 1 / 3),
        ("query,docid,Judge 1,Judge 2\nq,A,1,2\nq,B,0,1\nq,C,0,\n", {}, 1 / 3),
    ],
)
def test_any_grade_above_0_is_relevant_where_grades_are_given_as_fractions(tmp_path, qrels, options, expected):
    (tmp_path / "qrels.csv").write_text(qrels)
    found = serpmart.evaluate(tmp_path / "qrels.csv", {"q": list("ABC")}, ["P@3", "map", "bpref"], **options)
    assert list(found.iloc[0]) == pytest.approx([expected, 1, 1])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run", RUN + "member-7 Q0 d4 2 high x\n"),
        ("run.csv", CSV_RUN + "member-7,a,high\n"),
        ("run.csv", CSV_RUN + "member-7,a,1,2,3\n"),
        ("run.csv", "member-7,a,1\nq1,b,2\n"),
        ("run.json", '{"q1": {"a": 1},\n"member-7": "member-7"}'),
        ("run.json", "member-7\n"),
    ],
)
def test_a_refusal_quotes_no_row(tmp_path, name, content):
    with pytest.raises(DataError) as refusal:
        scores(tmp_path, run=content, names=("qrels", name))
    assert "member-7" not in str(refusal.value)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_runs_as_tables(tmp_path, suffix):
    run = pd.DataFrame({"query": ["q1", "q1", "q1", "q2"], "doc_id": ["d#1", "spam", "7", "d3"], "rank": [3, 1, 2, 1]})
    saved = tmp_path / f"run.{suffix}"
    {"csv": run.to_csv, "parquet": run.to_parquet, "xlsx": run.to_excel}[suffix](saved, index=False)
    assert scores(tmp_path, run=saved.read_bytes(), names=("qrels", saved.name)) == pytest.approx(EXPECTED)


def test_a_whole_table_is_read_in_one_pass(tmp_path, monkeypatch):
    passes, open_csv = [], pyarrow.csv.open_csv
    monkeypatch.setattr(pyarrow.csv, "open_csv", lambda *given: passes.append(1) or open_csv(*given))
    monkeypatch.delattr(tabular, "_parsed")
    assert scores(tmp_path, run=CSV_RUN.replace(",", "\t"), names=("qrels", "run.csv")) == pytest.approx(EXPECTED)
    assert len(passes) == 1


def test_a_plain_csv_needs_no_general_reader_and_its_ids_are_cleaned_too(tmp_path, monkeypatch):
    monkeypatch.delattr(tabular, "read")
    (tmp_path / "run.csv").write_text('Rank,note,docId,Query\r\n2,"a,b",7.0, red hat \r\n1,," x",red hat\r\n')
    (tmp_path / "qrels.csv").write_text("query,item_id,grade\nred hat,7,1\n")
    assert serpmart.evaluate(tmp_path / "qrels.csv", tmp_path / "run.csv", "mrr").iloc[0, 0] == 1 / 2


@pytest.mark.parametrize(
    ("last_rows", "message"),
    [
        ("q3,a,\n", "line 100006: there is no score"),
        ("q3,a,b,1\n", "line 100006: the row has too many cells"),
        ('q3,"a,1\nq3,b,1\nq3,c,1\n', "a quote is not closed"),
    ],
)
def test_a_fault_past_the_first_block_is_found(tmp_path, last_rows, message):
    run = CSV_RUN + "an unjudged query,item,1\n" * 100_000 + last_rows
    with pytest.raises(DataError, match=message):
        scores(tmp_path, run=run, names=("qrels", "run.csv"))


@pytest.mark.parametrize("score", [float("nan"), float("inf"), None])
def test_a_typed_score_must_be_finite(score):
    run = pd.DataFrame({"query": "q", "item_id": ["a", "b"], "score": [1.5, score]})
    with pytest.raises(DataError, match=r"row 2: .*score"):
        serpmart.evaluate({"q": ["a"]}, run)


def test_a_workbooks_faulty_row_is_counted_from_its_header(tmp_path):
    grades = pd.DataFrame({"query": "q", "item_id": ["a", "b"], "grade": [1, "good"]})
    grades.to_excel(tmp_path / "labels.xlsx", index=False)
    with pytest.raises(DataError, match="row 2 below the header: the grade is not a number"):
        serpmart.evaluate(tmp_path / "labels.xlsx", {"q": ["a"]})


@pytest.mark.parametrize("suffix", ["trec", "trec.gz", "json", "parquet"])
def test_the_files_that_ranx_saves(suffix):
    qrels, run = (shared("data", "ranx", f"{name}.{suffix}") for name in ("qrels", "run"))
    dcg = serpmart.evaluate(qrels, run, "dcg", per_query=True)["dcg"].tolist()
    assert dcg == pytest.approx([3 + 2 / 1.5849625 + 1 / 2, 2 + 1 / 1.5849625])


def test_the_workbenchs_own_judgments():
    path = shared("data", "ubi", "esci_us_judgments.json")
    lists = json.loads(path.read_text(encoding="utf-8"))["judgmentRatings"]
    best = {
        judged["query"]: {rating["docId"]: float(rating["rating"]) for rating in judged["ratings"]} for judged in lists
    }
    found = serpmart.evaluate(path, best, ["ndcg", "judged"], per_query=True).loc["run"]
    assert len(found) == len(best)
    assert found.to_numpy() == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("run", RUN + "# note\nq2 Q0 d4 2 high x\n", "run: line 6 should be"),
        ("run", RUN + "q2 Q0 d4 2\n", "run: line 5 should be"),
        ("run", RUN + "q2 Q0 d4 2 nan x\n", "run: line 5 should be"),
        ("run", QRELS, "run: line 1 should be `query Q0 item rank score tag`"),
        ("run", "red shoe\tQ0\td1\t1\t2\tx\n", "run: line 1 should be"),
        ("run", RUN.encode() + "靴 Q0 d4 2 1 x\n".encode("cp932"), "run: line 5 is not UTF-8"),
        ("run", gzip.compress((RUN * 500).encode())[:-20], "run: it is damaged or cut off"),
        ("run", RUN + "iphone 15 Q0 123 1 2 x\n", "run: line 5 should be .* no space in a field"),
        ("run.csv", "query,item_id,score\n靴,a,1\n靴,b,2\n".encode("cp932"), "run.csv: .*save it as UTF-8"),
        ("run", "", "run: it is empty"),
        ("run.csv", "q1,a,1\nq1,b,2\n", "run.csv: .*If the file has no header, add one"),
        ("run.csv", "query,item_id,score\n", "run.csv holds no results"),
        ("run.tsv", "q1\ta\t0.9\nq1\tb\t0.2\n", "run.tsv: its third field is not a rank"),
        ("run", "q1 a 90\nq1 b 20\n", "run: its third field is not a rank"),
        ("run", "q1 a 1\niphone 15 123 1\n", "run: line 2 should be `query item rank`"),
        ("run.csv", "query,item_id,score\nq1,a,1\n\nq1,b,high\n", "run.csv: line 4: the score is not a number"),
        ("run.csv", "query,item_id,score\nq1,a,1\nq1,b,\n", "run.csv: line 3: there is no score"),
        ("run.csv", "query,item_id\nq1,a\n", "run.csv: it has no column score or rank"),
        ("run.json", '// top\n{\n"q1": {"a": 1}\n}', "run.json: line 1 starts neither JSON nor a table"),
        ("run.csv", "query,item_id,score\nＱ1,a,1\n", "'Ｑ1' and 'q1' differ only in letter case, width or spacing"),
        ("run.json", '{"q1": {"a": 1},\n"q2": {"b": }}', "run.json: line 2 is not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("run") else "",
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, name, content, message):
    with pytest.raises(DataError, match=message):
        scores(tmp_path, run=content, names=("qrels", name))


def test_a_run_given_as_the_judgments_is_refused(tmp_path):
    with pytest.raises(DataError, match="qrels: it looks like a run"):
        scores(tmp_path, qrels=RUN)


def test_queries_that_look_the_same_are_the_same():
    scores = serpmart.evaluate({"靴 メンズ": ["A"]}, {"靴\u00a0メンス\u3099": ["A"]}, "mrr", per_query=True)
    assert scores["mrr"].to_dict() == {("run", "靴 メンズ"): 1}
