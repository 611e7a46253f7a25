"""One run on Spark, in a process of its own, against the same logs on DuckDB."""

import json

import pytest
from deltalake import DeltaTable

from tests.engines.shops import OWN_CHECKS, QUICK_JAVA, example_and_week
from tests.support import WORKED_EXAMPLE, cli, program
from tests.warehouses import assert_same_warehouse, read_warehouse

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def on_spark(tmp_path_factory):
    program("java")
    folder = tmp_path_factory.mktemp("spark")
    spark = {"master": "local[2]", "conf": {"spark.driver.extraJavaOptions": QUICK_JAVA}}
    shop = example_and_week(folder / "it's [a] 100%25 店", WORKED_EXAMPLE, engine="spark", spark=spark)
    done = cli("run", "-w", shop.root, cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return shop


def test_the_worked_example_gives_the_expected_marts(on_spark):
    for table, expected in json.loads((WORKED_EXAMPLE / "expected.json").read_text()).items():
        columns = ", ".join(f'"{name}"' for name in expected[0])
        rows = on_spark.rows(f"select {columns} from {table} where metric_date <= '2026-12-02' order by 1, 2, 3")
        for (day, *row), wanted in zip(rows, expected, strict=True):
            assert dict(zip(wanted, [str(day), *row], strict=True)) == pytest.approx(wanted, abs=1e-6)


def test_every_fact_and_mart_equals_duckdbs(on_spark, tmp_path):
    on_duckdb = example_and_week(tmp_path, WORKED_EXAMPLE)
    on_duckdb.run()

    assert_same_warehouse(on_spark.root, on_duckdb.root)
    assert [name for name, (_, rows) in read_warehouse(on_spark.root).items() if not rows] == []


def test_a_workspaces_own_checks_find_their_rows(on_spark):
    failed = on_spark.rows("select distinct check_name from mart_data_quality_daily where not passed")
    assert {name for (name,) in failed} >= OWN_CHECKS.keys()


def test_delta_reads_sparks_files(on_spark):
    rows = DeltaTable(on_spark.workspace.lake / "fct_serp").to_pyarrow_dataset().to_table()
    found = zip(rows["serp_id"].to_pylist(), rows["searched_at"].cast("int64").to_pylist(), strict=True)
    assert sorted(found) == sorted(on_spark.rows("select serp_id, epoch_us(searched_at) from fct_serp"))


def test_spark_leaves_nothing_of_its_own(on_spark):
    assert list(on_spark.root.parent.iterdir()) == [on_spark.root]
    assert not [*on_spark.root.rglob("*.crc"), *on_spark.root.rglob("_SUCCESS"), *on_spark.root.rglob("spark-*")]
