import codecs
import csv
import io
import json
import shutil
from datetime import datetime

import openpyxl
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from serpmart.base.errors import UsageError
from serpmart.cli import app
from tests.publish.lakes import day, publish_rows
from tests.support import Shop, cli

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "＝1+1", " =1+1", "\t=1", '=HYPERLINK("x","y")']
HARMLESS = ["<b>x</b>", "<r>&</r>", "{=1+1}", "赤い靴", "007", "-7", 'a,"b"\nc', "https://example.com/"]
TEXTS = "select name, -n as n from mart_large order by n desc"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("sql") / "shop", timezone="Asia/Tokyo")
    publish_rows(shop, [(day(1), text, n) for n, text in enumerate(FORMULAS + HARMLESS)])
    return shop


def sql(shop, query, *options):
    arguments = ["sql", query, "-w", str(shop.root), *map(str, options)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_csv_holds_no_formula_and_says_that_it_is_utf8(shop, tmp_path):
    sql(shop, TEXTS, "--output", tmp_path / "out.CSV")
    saved = (tmp_path / "out.CSV").read_bytes()
    assert saved == codecs.BOM_UTF8 + sql(shop, TEXTS, "--format", "csv").encode()
    texts = [f"'{text}" for text in FORMULAS] + HARMLESS
    expected = [["name", "n"], *([text, str(-n)] for n, text in enumerate(texts))]
    assert list(csv.reader(io.StringIO(saved.decode("utf-8-sig")))) == expected


def test_a_header_made_from_users_text_is_no_formula(shop):
    pivoted = "pivot (select name, n from mart_small where name = '=1+1') on name using sum(n)"
    assert sql(shop, pivoted, "--format", "csv") == "'=1+1\n0\n"


def test_a_workbook_holds_text_as_text(shop, tmp_path):
    sql(shop, TEXTS, "--output", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    found = [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]]
    assert found == [(text, "s", None) for text in ["name", *FORMULAS, *HARMLESS]]
    assert sheet["B3"].value == -1


def test_a_workbook_keeps_long_ids_days_and_local_times(shop, tmp_path):
    values = "9007199254740993, 0.5, date '2026-12-01', timestamptz '2026-12-01 00:00:00Z', ['a'], true, 0 / 0, null"
    sql(shop, f"select {values}", "--output", tmp_path / "out.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert row == ("9007199254740993", 0.5, datetime(2026, 12, 1), datetime(2026, 12, 1, 9), '["a"]', True, None, None)


def test_json_and_parquet_are_exact(shop, tmp_path):
    expected = [{"name": text, "n": -n} for n, text in enumerate(FORMULAS + HARMLESS)]
    assert json.loads(sql(shop, TEXTS, "--format", "json")) == expected
    assert json.loads(sql(shop, "select 0 / 0 as rate", "--format", "json")) == [{"rate": None}]
    assert json.loads(sql(shop, "select 1 where false", "--format", "json")) == []
    sql(shop, TEXTS, "--output", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == expected
    sql(shop, "select sum(9007199254740993) as n", "--output", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [{"n": 9007199254740993}]


@pytest.mark.parametrize("query", ["show tables", "select 'mart_small' as a, 2 as a;", "explain from mart_small"])
def test_any_statement_with_a_result_can_be_saved(shop, query):
    assert "mart_small" in sql(shop, query, "--format", "csv")


def test_a_long_result_keeps_its_order(shop):
    lines = sql(shop, "select range as n from range(400000) order by n desc", "--format", "csv").split()
    assert lines[1:] == [str(n) for n in reversed(range(400_000))]


@pytest.mark.parametrize(
    ("query", "file", "message"),
    [
        ("from mart_smal", "out.csv", "mart_small"),
        ("delete from mart_small", "out.csv", "read-only"),
        ("select cast(name as int) from mart_large", "out.csv", "Could not convert"),
        ("from range(10000000000)", "out.xlsx", "1,048,575 rows"),
        ("select repeat('x', 40000)", "out.xlsx", "32,767 characters"),
        ("select 1", "out.txt", "ends in .csv"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_file_alone(shop, tmp_path, query, file, message):
    (tmp_path / file).write_text("mine")
    with pytest.raises(UsageError, match=message):
        sql(shop, query, "--output", tmp_path / file)
    assert (tmp_path / file).read_text() == "mine"


def test_a_copy_of_a_workspace_is_queried_by_one_command(shop, tmp_path):
    copy = shutil.copytree(shop.root, tmp_path / "copy")
    done = cli("sql", "select name, chr(27) || '[2J' from mart_large", "-w", copy)
    assert (done.returncode, done.stderr) == (0, "")
    assert "赤い靴" in done.stdout
    assert "\x1b" not in done.stdout
    (definition,) = Shop(copy).rows("select sql from duckdb_views() where view_name = 'mart_large'")[0]
    assert str(copy) in definition
