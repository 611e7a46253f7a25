"""Where Spark would differ from DuckDB if the engine let it."""

import random
from datetime import date
from functools import partial

import pandas as pd
import psutil
import pytest
from pyarrow.parquet import read_schema

from serpmart.base.errors import UsageError
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.config import Settings
from serpmart.engines import open_engine
from serpmart.engines.sql import literal
from serpmart.marts.queries import queries
from serpmart.metrics.custom import refuse_faulty_expressions
from serpmart.service.opportunity import variables
from tests.engines.shops import QUICK_JAVA
from tests.support import program

pytestmark = pytest.mark.slow

# The last two would change results, and must be overruled.
CONF = {
    "spark.driver.extraJavaOptions": QUICK_JAVA,
    "spark.sql.session.timeZone": "Asia/Tokyo",
    "spark.sql.ansi.enabled": False,
}
ON_SPARK = Settings(engine="spark", spark={"master": "local[2]", "conf": CONF})
DAYS = [date(2026, 12, 1), date(2026, 12, 2)]
COLUMNS = (METRIC_DATE, Column("n", "int"), Column("at", "timestamp"), Column("note", "string"))
TABLE = Table("visits", "", COLUMNS, is_partitioned=True)
ROWS = """
    select date '2026-12-01' as metric_date, 1 as n, timestamp_micros(1796166000000001) as "at", 'a' as note
    union all select date '2026-12-02', null, null, null"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "it's [a] {b,c} 100%25 店"


@pytest.fixture
def spark(folder):
    program("java")
    with open_engine(ON_SPARK, folder) as engine:
        yield engine


@pytest.fixture
def duck(tmp_path):
    with open_engine(Settings(), tmp_path) as engine:
        yield engine


def test_text_stays_text(spark):
    chance = random.Random(8)
    pieces = ["'", "\\", '"', "`", "--", "/*", "*/", "\n", "n", "u0041", "%", "${env:HOME}", "{a}", ":a", "?", "靴"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(200)]
    columns = ", -- it's a comment\n".join(f'{literal(text)} as "{n}\'s"' for n, text in enumerate(texts))

    assert list(spark.frame(f"select {columns}").iloc[0]) == texts


def test_an_item_that_is_already_first_is_not_promoted(spark, duck):
    """Spark computes a step once for each reader, so two copies of one float sum can differ in the last digit."""
    chance = random.Random(1)
    rows = [("search", "moved", "first", 5, 60.0), ("search", "moved", "second", 60, 5.0)]
    # Only `first` has more clicks than chance explains. The others are in the worst order, so the lift is high.
    for query in map(str, range(50)):
        rows.append(("search", query, "first", 60, 30 + chance.random()))
        rows += [("search", query, f"dull {n}", 0, 20 + chance.random()) for n in range(5)]
        rows += [("search", query, f"liked {n}", 1, 1 + chance.random()) for n in range(5)]
    chance.shuffle(rows)
    judgments = pd.DataFrame(rows, columns=["surface", "query", "item_id", "clicks", "expected_clicks"])
    bad_orders = queries()["work_bad_orders"].template.render(variables(DAYS, has_judgments=True), ref=str)
    for engine in (spark, duck):
        engine.put("mart_click_judgments", judgments)
        engine.view("work_unavailable", "select 'sold out' as item_id")
        assert engine.frame(bad_orders)[["query", "item_id"]].to_numpy().tolist() == [["moved", "second"]]


def test_each_engine_reads_the_others_files(spark, duck, folder):
    query = 'select *, cast("at" as date) as utc_date from visits order by metric_date'
    for writer in (spark, duck):
        writer.write(TABLE, ROWS, folder / writer.name, DAYS)
        files = sorted(path for path in (folder / writer.name).rglob("*") if path.is_file())
        assert [file.parent.name for file in files] == ["metric_date=2026-12-01", "metric_date=2026-12-02"]
        assert list(map(str, read_schema(files[0]).types)) == ["int32", "timestamp[us, tz=UTC]", "string"]

        spark.attach(TABLE, files)
        duck.attach(TABLE, files)

        pd.testing.assert_frame_equal(spark.frame(query), duck.frame(query))
        assert spark.frame(query).utc_date[0] == DAYS[0]


def test_a_column_that_a_file_lacks_is_null_and_no_rows_leave_no_file(spark, folder):
    older = Table("visits", "", COLUMNS[:2])
    spark.write(older, f"select * from ({ROWS}) where n = 2", folder / "none", DAYS)
    spark.write(older, ROWS, folder / "some", DAYS)
    spark.attach(Table("visits", "", COLUMNS), list((folder / "some").iterdir()))

    assert list(spark.frame("select count(*), count(n), count(note) from visits").iloc[0]) == [2, 1, 0]
    assert not list((folder / "none").iterdir())


def test_a_cached_result_can_be_made_from_itself(spark):
    spark.put("given", pd.DataFrame({"x": [1.5, float("nan")], "nothing": [None, None]}))
    spark.cache("kept", "select * from given")
    spark.cache("kept", "select x * 2 as x, nothing from kept")

    assert list(spark.frame("select count(*), count(x), sum(x), count(nothing) from kept").iloc[0]) == [2, 1, 3, 0]


def test_a_frame_keeps_its_querys_order(spark):
    spark.session.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", "100")

    assert spark.frame("select id from range(100000) order by id desc").id.tolist() == list(range(99999, -1, -1))


def test_an_overflow_is_an_error(spark):
    with pytest.raises(Exception, match="OVERFLOW"):
        spark.frame("select 2147483647 + 1")


def test_a_mistake_that_fails_on_a_worker_is_one_line(spark, folder):
    spark.cache("numbers", "select id as n from range(2)")
    # Within a broadcast, the error comes wrapped in Java's own.
    joined = "select numbers.n from numbers join (select 1 / n as k from numbers) as other on other.k = numbers.n"
    table = Table("ratios", "", COLUMNS[1:2])
    for attempt in (spark.frame, partial(spark.cache, "kept"), partial(spark.write, table, folder=folder, days=DAYS)):
        with pytest.raises(UsageError, match=r"\ASpark failed on [\w ]+: .DIVIDE_BY_ZERO. [^\n]{,100}\Z"):
            attempt(joined)


def test_both_engines_name_the_metric_and_the_text_that_is_no_number(spark, duck):
    for engine in (spark, duck):
        engine.cache("fct_search", "select 'shoes' as query")
        with pytest.raises(UsageError) as raised:
            refuse_faulty_expressions(engine, Settings(metrics={"mine": {"numerator": "cast(query as int)"}}))
        place, cause, _ = str(raised.value).splitlines()
        assert "metrics.mine.numerator" in place
        assert "'shoes'" in cause and "select" not in cause


def test_a_damaged_file_is_named_in_an_error_that_is_worth_a_retry(spark, folder):
    spark.write(TABLE, ROWS, folder / "visits", DAYS)
    files = sorted((folder / "visits").rglob("*.parquet"))
    spark.attach(TABLE, files)
    files[0].write_bytes(b"x" * files[0].stat().st_size)

    with pytest.raises(OSError, match=rf"\A[^\n]*FAILED_READ_FILE[^\n]*{files[0].stem}[^\n]*\Z"):
        spark.frame("select * from visits")


def test_engines_share_one_application_and_no_names(spark, folder):
    spark.view("answer", "select 1 as n")
    with open_engine(ON_SPARK, folder) as other:
        other.view("answer", "select 2 as n")
        assert other.session.sparkContext is spark.session.sparkContext
    assert spark.frame("select n from answer").n[0] == 1


def test_the_driver_has_no_ui_and_listens_only_on_loopback(spark):
    java = psutil.Process(spark.session.sparkContext._jvm.ProcessHandle.current().pid())
    listening = {found.laddr.ip for found in java.net_connections() if found.status == psutil.CONN_LISTEN}

    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    assert spark.session.sparkContext.uiWebUrl is None
