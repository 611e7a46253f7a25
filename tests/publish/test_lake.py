import random
import shutil
import time
from dataclasses import replace
from datetime import UTC, datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from serpmart import warehouse
from serpmart.base.errors import UsageError
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.engines.duck import DuckEngine, connect
from serpmart.publish import Lake, refresh
from tests.publish.lakes import (
    COLUMNS,
    LARGE,
    SMALL,
    TABLES,
    assert_everywhere,
    data_files,
    day,
    in_delta,
    in_warehouse,
    publish_rows,
    written,
)
from tests.support import Shop

ROWS = [(day(1), "a", 1), (day(2), "b", 2)]


def redeclared(**changes):
    return {name: replace(table, **changes) for name, table in TABLES.items()}


def test_before_the_first_publish(shop):
    assert Lake(shop.workspace).state() == {}
    assert Lake(shop.workspace).files(LARGE) == []
    assert refresh(shop.workspace, TABLES) == []
    with pytest.raises(UsageError, match="Nothing is published"):
        warehouse.connect(shop.workspace)


def test_empty_tables_have_their_columns_and_comments(shop):
    with Lake(shop.workspace).publishing(TABLES):
        pass
    assert_everywhere(shop, [])
    described = "select table_name, comment from duckdb_tables() union all select view_name, comment from duckdb_views"
    assert dict(shop.rows(described)) == {name: t.description for name, t in TABLES.items() if name != "state_sums"}
    for table in (LARGE, SMALL):
        expected = [(column.name, column.description) for column in COLUMNS]
        listed = f"select column_name, comment from duckdb_columns() where table_name = '{table.name}'"
        assert shop.rows(f"{listed} order by column_index") == expected
        log = DeltaTable(shop.root / "lake" / table.name)
        assert [(field.name, field.metadata["comment"]) for field in log.schema().fields] == expected
        assert log.metadata().description == table.description


def test_random_replacements_end_as_a_dictionary_of_days_would(shop):
    chance, expected = random.Random(1), {}
    for step in range(12):
        rows = [(day(d), name, step) for d in range(1, 6) for name in "ab" if chance.random() < 0.6]
        days = None if step == 7 else [day(d) for d in chance.sample(range(1, 6), 2)]
        with Lake(shop.workspace).publishing(TABLES) as publish:
            for table in TABLES.values():
                publish.replace(table, days, written(shop, table, rows))
        expected |= {d: [row for row in rows if row[0] == d] for d in days or map(day, range(1, 6))}
        assert_everywhere(shop, sorted(row for kept in expected.values() for row in kept))
    assert any((shop.root / "lake/mart_large/_delta_log").glob("*.checkpoint.parquet"))


def test_a_publish_reads_its_own_changes_and_others_do_not(shop):
    publish_rows(shop, ROWS)
    lake = Lake(shop.workspace)
    with lake.publishing(TABLES) as publish, DuckEngine(connect()) as engine:
        publish.state["n"] = 1
        for table in (LARGE, SMALL):
            publish.replace(table, [day(2)], written(shop, table, [(day(2), "b", 3)]))
            publish.replace(table, [day(2)], written(shop, table, [(day(2), "b", 4)]))
        for table, own, others in ((LARGE, [(4,)], [(2,)]), (SMALL, [(1,), (4,)], [(1,), (2,)])):
            for reader, expected in ((publish, own), (lake, others)):
                rows = engine.scan(table, reader.files(table, day(2), day(9)))
                assert engine.db.sql(f"select n from ({rows}) order by n").fetchall() == expected
        assert lake.state() == {}
    assert lake.state() == {"n": 1}
    lake.purge_replaced()
    assert data_files(shop) == {file for table in TABLES.values() for file in lake.files(table)}


def test_an_exception_commits_nothing_and_leaves_nothing(shop):
    publish_rows(shop, ROWS)
    before = data_files(shop)
    with pytest.raises(ZeroDivisionError), Lake(shop.workspace).publishing(TABLES) as publish:
        publish.state["n"] = 1
        for table in TABLES.values():
            publish.replace(table, None, written(shop, table, [(day(3), "c", 3)]))
        raise ZeroDivisionError
    assert_everywhere(shop, ROWS)
    assert (Lake(shop.workspace).state(), data_files(shop)) == ({}, before)


def test_tables_that_did_not_change_get_no_commit(shop):
    publish_rows(shop, ROWS)
    with Lake(shop.workspace).publishing(TABLES) as publish:
        publish.replace(SMALL, [day(1)], [])
        publish.replace(LARGE, [day(9)], [])
    assert [DeltaTable(shop.root / "lake" / table.name).version() for table in (SMALL, LARGE)] == [1, 0]
    written_at = shop.workspace.warehouse.stat().st_mtime_ns
    refresh(shop.workspace, TABLES)
    assert shop.workspace.warehouse.stat().st_mtime_ns == written_at


def test_columns_come_and_go(shop):
    publish_rows(shop, ROWS)
    wider = redeclared(columns=(*COLUMNS, Column("rate", "double", "New.")), description="Reworded.")
    refresh(shop.workspace, wider)
    assert_everywhere(shop, [(*row, None) for row in ROWS], wider)
    assert DeltaTable(shop.root / "lake/mart_large").metadata().description == "Reworded."
    publish_rows(shop, [(day(2), "b", 2, 0.5)], tables=wider)
    assert_everywhere(shop, [(day(1), "a", 1, None), (day(2), "b", 2, 0.5)], wider)
    narrower = redeclared(columns=(*COLUMNS[:2], Column("rate", "double")))
    publish_rows(shop, [(day(2), "b", 0.25)], tables=narrower)
    assert_everywhere(shop, [(day(1), "a", None), (day(2), "b", 0.25)], narrower)
    assert [f.name for f in DeltaTable(shop.root / "lake/mart_large").schema().fields] == [
        "metric_date",
        "name",
        "rate",
    ]


def test_a_column_that_is_no_longer_declared_keeps_its_values_until_it_is_deleted(shop):
    publish_rows(shop, ROWS)
    narrower = redeclared(columns=COLUMNS[:2])
    publish_rows(shop, [(day(3), "c")], tables=narrower)
    assert_everywhere(shop, [(day(1), "a"), (day(2), "b"), (day(3), "c")], narrower)
    refresh(shop.workspace, TABLES)
    assert_everywhere(shop, [*ROWS, (day(3), "c", None)])
    with Lake(shop.workspace).publishing(narrower) as publish:
        publish.delete_hidden({"n"})
    refresh(shop.workspace, TABLES)
    assert_everywhere(shop, [(day(1), "a", None), (day(2), "b", None), (day(3), "c", None)])


def test_a_later_release_may_change_a_type_or_a_layout(shop):
    publish_rows(shop, ROWS)
    as_text = redeclared(columns=(*COLUMNS[:2], Column("n", "string")))
    refresh(shop.workspace, as_text)
    assert_everywhere(shop, [(d, name, str(n)) for d, name, n in ROWS], as_text)
    flipped = {name: replace(table, is_partitioned=not table.is_partitioned) for name, table in TABLES.items()}
    refresh(shop.workspace, flipped)
    assert_everywhere(shop, ROWS, flipped)


def test_a_table_that_is_no_longer_declared_is_hidden_but_kept(shop):
    publish_rows(shop, ROWS)
    refresh(shop.workspace, {SMALL.name: SMALL})
    assert shop.rows("show tables") == [("mart_small",)]
    refresh(shop.workspace, TABLES)
    assert_everywhere(shop, ROWS)


@pytest.mark.parametrize("is_partitioned", [True, False])
def test_every_type_reaches_both_readers(shop, is_partitioned):
    kinds = ("string", "int", "bigint", "double", "boolean", "timestamp", "list", "map")
    table = Table("fct_all", "", (METRIC_DATE, *(Column(f"a_{k}", k) for k in kinds)), is_partitioned=is_partitioned)
    values = "date '2026-12-01', '靴', 1, 2, 0.5, true, timestamptz '2026-12-01 09:00:00+09', ['x'], map {'k': 'v'}"
    with DuckEngine(connect()) as engine:
        engine.write(table, f"from (select {values}) t({', '.join(table.column_names)})", shop.root / "new", [day(1)])
    with Lake(shop.workspace).publishing({table.name: table}) as publish:
        publish.replace(table, [day(1)], list((shop.root / "new").rglob("*.parquet")))
    expected = (day(1), "靴", 1, 2, 0.5, True, datetime(2026, 12, 1, tzinfo=UTC), ["x"])
    assert in_warehouse(shop, table) == [(*expected, {"k": "v"})]
    assert in_delta(shop, table) == [(*expected, [("k", "v")])]


def test_files_named_as_spark_names_them_and_empty_ones(shop):
    for number, counts in enumerate(([1], [], [2])):
        rows = pa.table({"name": pa.array(["a"] * len(counts), pa.string()), "n": pa.array(counts, pa.int64())})
        folder = shop.root / "new" / f"metric_date={day(1 + number // 2)}"
        folder.mkdir(parents=True, exist_ok=True)
        pq.write_table(rows, folder / f"part-0000{number % 2}-c000.snappy.parquet")
    for _ in range(2):
        with Lake(shop.workspace).publishing(TABLES) as publish:
            publish.replace(LARGE, [day(1), day(2)], list((shop.root / "new").rglob("*.parquet")))
    assert_everywhere(shop, [(day(1), "a", 1), (day(2), "a", 2)], {LARGE.name: LARGE})
    assert len(Lake(shop.workspace).files(LARGE)) == 2


def test_replaced_files_stay_for_the_grace_period(shop, monkeypatch):
    publish_rows(shop, ROWS)
    first = data_files(shop)
    with warehouse.connect(shop.workspace) as old:
        publish_rows(shop, [(day(1), "a", 9)], days=[day(1), day(2)])
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now + 23 * 3600)
        refresh(shop.workspace, TABLES)
        with warehouse.connect(shop.workspace) as new:
            assert new.sql("from mart_large").fetchall() == [(day(1), "a", 9)]
        assert old.sql("from mart_large order by all").fetchall() == ROWS
    monkeypatch.setattr(time, "time", lambda: now + 25 * 3600)
    refresh(shop.workspace, TABLES)
    assert not first & data_files(shop)
    assert not (shop.root / "lake/mart_large" / f"metric_date={day(2)}").exists()
    assert_everywhere(shop, [(day(1), "a", 9)])


@pytest.mark.parametrize("name", ['it\'s [a] "shop" *', "店 100%20 #1", "env=prod"])
def test_a_moved_workspace_is_mended_by_a_refresh(shop, name):
    publish_rows(shop, ROWS)
    moved = Shop(shutil.move(shop.root, shop.root.with_name(name)))
    with pytest.raises(duckdb.IOException):
        in_warehouse(moved, LARGE)
    refresh(moved.workspace, TABLES)
    assert_everywhere(moved, ROWS)
    publish_rows(moved, [(day(3), "c", 3)])
    assert_everywhere(moved, [*ROWS, (day(3), "c", 3)])


def test_a_deleted_warehouse_comes_back(shop):
    publish_rows(shop, ROWS)
    shop.workspace.warehouse.unlink()
    refresh(shop.workspace, TABLES)
    assert_everywhere(shop, ROWS)


def test_a_readers_filter_on_the_day_skips_other_files_and_holds_under_a_window(shop):
    publish_rows(shop, [(day(number), "a", 1) for number in (1, 2, 3)])
    Lake(shop.workspace).files(LARGE, day(3))[0].write_text("A query that opens this file fails.")
    assert shop.rows(f"select sum(n) over (partition by name) from mart_large where metric_date = '{day(2)}'") == [(1,)]
