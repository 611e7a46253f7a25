"""`serpmart split`, and the measures of a whole run."""

import json
import subprocess
from math import log2
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import serpmart
from serpmart.base.errors import DataError, UsageError
from tests.offline.command import command
from tests.support import REPOSITORY, missing, shared

TRAIN = pd.DataFrame({"user_id": list("112344"), "item_id": list("AAABAB")})
ITEMS = pd.DataFrame({"item_id": list("ABCD"), "category": list("xxyy"), "brand": list("pqqq")})
ROWS = """user,item,timestamp,rating
u1,A,2026-12-01 09:00,5
u2,A,2026-12-01 10:00,4
u2,B,2026-12-01 23:59,3
u1,A,2026-12-02 00:00,1
u1,C,2026-12-02 00:00,2
u1,C,2026-12-02 09:00,4
u3,B,2026-12-02 10:00,5
,B,2026-12-02 10:00,5
"""


def test_the_measures_on_paper():
    run = {"1": list("ABC"), "2": list("AC"), "unjudged": ["A"]}
    names = ["coverage@1,3", "novelty@2", "diversity@2,3", "gini@3", "mrr"]
    scores = serpmart.evaluate({"1": ["B"], "2": ["A"]}, run, names, train=TRAIN, items=ITEMS).loc["run"]
    a, b, c = log2(4 / 3), log2(4 / 2), log2(4 / 1)
    assert scores.to_dict() == pytest.approx(
        {
            "mrr": 0.75,
            "coverage@1": 1 / 4,
            "coverage@3": 3 / 4,
            "novelty@2": ((a + b) / 2 + (a + c) / 2 + a) / 3,
            "diversity@2": (0 + 1 + 0) / 3,
            "diversity@3": (2 / 3 + 1 + 0) / 3,
            # The counts 3, 1, 2 and 0 differ by 20 in all, over their 16 ordered pairs.
            "gini@3": 20 / 16 / (2 * 1.5),
        }
    )


def test_features_can_be_chosen_and_unknown_items_are_noted():
    run, names = {"1": list("AXC")}, ["ild@3", "coverage@3"]
    scores = serpmart.evaluate({"1": ["A"]}, run, names, items=ITEMS, features=["Brand", "category"])
    assert scores.loc["run"].tolist() == [2, 0.5]
    assert scores.attrs["notes"] == ["run: 1 listed items are not in the catalogue, and count only in novelty."]


@pytest.mark.parametrize(
    ("metric", "given", "error", "message"),
    [
        ("novelty@5", {"items": ITEMS}, UsageError, "--train"),
        ("diversity@5", {"train": TRAIN}, UsageError, "--items"),
        ("gini", {"train": TRAIN}, UsageError, "needs a cutoff"),
        ("gini@5", {"train": TRAIN, "per_query": True}, UsageError, "no score for each query"),
        ("diversity@5", {"items": ITEMS, "features": ["brands"]}, DataError, "Did you mean 'brand'"),
        ("diversity@5", {"items": ITEMS.assign(item_id="A")}, DataError, "rows with different features"),
        ("coverage@5", {"items": ITEMS.assign(item_id=list("abcd"))}, DataError, "no item of the catalogue"),
    ],
)
def test_what_is_missing_is_named(metric, given, error, message):
    with pytest.raises(error, match=message):
        serpmart.evaluate({"1": ["A"]}, {"1": ["A"]}, metric, **given)


def split(folder, content, *options):
    (folder / "log.csv").write_text(content)
    return command("split", folder / "log.csv", "-o", folder, *options)


def lines(file):
    return [",".join(map(str, row)) for row in pd.read_csv(file).iloc[:, :3].itertuples(index=False)]


@pytest.mark.parametrize("cut", [("--test-from", "2026-12-02"), ("--test-share", "0.4")])
def test_a_split_on_paper(tmp_path, cut):
    assert "1 rows lack a usable user" in split(tmp_path, ROWS, *cut).stdout
    assert lines(tmp_path / "train.csv") == ["u1,A,5.0", "u2,A,4.0", "u2,B,3.0"]
    assert lines(tmp_path / "test.csv") == ["u1,C,4.0"]
    assert lines(tmp_path / "popular.csv") == ["u1,B,1"]
    split(tmp_path, ROWS, *cut, "--keep-repeats", "--keep-new-users", "-k", 1)
    assert lines(tmp_path / "test.csv") == ["u1,A,1.0", "u1,C,4.0", "u3,B,5.0"]
    assert lines(tmp_path / "popular.csv") == ["u1,A,1", "u3,A,1"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (ROWS.replace("2026-12-01", "01/12/2026"), (), "--date-format"),
        (ROWS.replace("09:00", "09:00:00+09:00"), (), "some times have a zone"),
        (ROWS.replace(",5\n", ",five\n"), (), "the grade 'five'"),
        (ROWS.replace("user,", "who,"), (), "no column user_id"),
        (ROWS.replace("user,", "who,"), ("--column", "user_id=who", "--test-from", "2027-01-01"), "left to test"),
        (ROWS, ("--test-from", "2020-01-01"), "No interaction comes before"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, content, options, message):
    assert message in split(tmp_path, content, *options).stderr
    assert not (tmp_path / "train.csv").exists()


@pytest.fixture(scope="module")
def movies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("movies")
    ratings = shared("data", "movietweetings", "ratings.dat")
    assert command("split", ratings, "-o", folder, "--format", "parquet").returncode == 0
    return folder


def test_a_split_of_movietweetings_leaks_nothing(movies):
    names = ["user_id", "item_id", "grade", "second"]
    ratings = shared("data", "movietweetings", "ratings.dat")
    rows = pd.read_csv(ratings, sep="::", names=names, engine="python", dtype={"user_id": str, "item_id": str})
    train, test, popular = (pd.read_parquet(movies / f"{name}.parquet") for name in ("train", "test", "popular"))
    is_early = rows["second"] < rows["second"].nlargest(2000).min()
    early, late = rows[is_early], rows[~is_early & rows["user_id"].isin(rows["user_id"][is_early])]
    for found, expected in ((train, early), (test, late)):
        assert sorted(found[names[:3]].to_numpy().tolist()) == sorted(expected[names[:3]].to_numpy().tolist())
    order = early["item_id"].value_counts().sort_index().sort_values(ascending=False, kind="stable").index[:200]
    seen = early.groupby("user_id")["item_id"].agg(set)
    expected = {user: [item for item in order if item not in seen[user]][:10] for user in late["user_id"]}
    assert popular.groupby("user_id")["item_id"].agg(list).to_dict() == expected


@pytest.mark.slow
def test_the_metrics_equal_rectools_on_movietweetings(movies, tmp_path):
    if not (python := REPOSITORY / ".tools" / "rectools" / "bin" / "python").exists():
        missing("RecTools in .tools/rectools, as .ci/run installs it")
    train, test, popular = (pd.read_parquet(movies / f"{name}.parquet") for name in ("train", "test", "popular"))
    # The ratings name no genre, so two features come from the ids, which grow with a film's year.
    ids = pd.concat([train, test])["item_id"].drop_duplicates()
    items = pd.DataFrame({"item_id": ids, "era": ids.str[:2], "last_digit": ids.str[-1]})
    # Lists of 1 to 20 films, with some that no user had in training.
    random, chances = np.random.default_rng(0), train["item_id"].value_counts().reindex(ids).fillna(0) + 0.2
    varied = [
        (user, item, rank)
        for user in train["user_id"].unique()
        for rank, item in enumerate(random.choice(ids, random.integers(1, 21), False, chances / chances.sum()), 1)
    ]
    measures = ("coverage", "novelty", "diversity", "precision", "recall", "mrr", "map", "success", "ndcg")
    names = [f"{measure}@{k}" for measure in measures for k in (5, 10)]
    test = test.assign(grade=1)
    for run in (popular, pd.DataFrame(varied, columns=popular.columns)):
        for name, table in {"run": run, "train": train, "test": test, "items": items}.items():
            table.to_parquet(tmp_path / f"{name}.parquet")
        script = Path(__file__).with_name("rectools_metrics.py")
        expected = json.loads(subprocess.check_output([python, script, tmp_path, *names]))
        # RecTools has no Gini. This is its definition: the mean difference between two items ÷ twice the mean.
        counts = run[run["rank"] <= 10]["item_id"].value_counts().reindex(ids, fill_value=0).to_numpy()
        expected["gini@10"] = np.abs(counts[:, None] - counts).mean() / (2 * counts.mean())
        scores = serpmart.evaluate(test, run, [*names, "gini@10"], train=train, items=items)
        assert scores.loc["run"].to_dict() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json"])
def test_each_reader_gives_the_same_ids(tmp_path, suffix):
    tables = {
        "train": pd.DataFrame({"user_id": [1, 1, 2, 3], "item_id": ["7", "7.0", " 7", "B"]}),
        "run": pd.DataFrame({"user_id": [1, 1, 2], "item_id": ["B", "7.0", "7 "], "rank": [2, 1, 1]}),
    }
    files = {name: tmp_path / f"{name}.{suffix}" for name in tables}
    for name, table in tables.items():
        getattr(table, f"to_{suffix}")(files[name], **({"orient": "records"} if suffix == "json" else {"index": False}))
    scores = serpmart.evaluate({1: ["B"]}, files["run"], ["mrr", "novelty@1"], train=files["train"])
    assert scores.iloc[0].tolist() == pytest.approx([0.5, log2(3 / 2)])
