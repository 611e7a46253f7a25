"""Small tables, and short ways to publish and read them."""

from datetime import date, timedelta
from uuid import uuid4

import pyarrow as pa
from deltalake import DeltaTable

from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.engines.duck import DuckEngine, connect
from serpmart.engines.sql import literal
from serpmart.publish import Lake

COLUMNS = (METRIC_DATE, Column("name", "string", "Who's there."), Column("n", "bigint", "How many."))
LARGE = Table("mart_large", "A large table's description.", COLUMNS, ("metric_date", "name"), is_partitioned=True)
SMALL = Table("mart_small", "A small table.", COLUMNS, ("metric_date", "name"))
FACT = Table("fct_thing", "A fact.", COLUMNS, is_partitioned=True)
HIDDEN = Table("state_sums", "Not for BI.", COLUMNS)
TABLES = {table.name: table for table in (LARGE, SMALL, FACT, HIDDEN)}


def day(number):
    return date(2026, 12, 1) + timedelta(days=number - 1)


def written(shop, table, rows):
    """An engine's files of these rows."""
    folder = shop.root.parent / "built" / uuid4().hex
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    with DuckEngine(connect()) as engine:
        query = f"select * from (values {values}) as t({', '.join(table.column_names)})"
        engine.write(table, query if rows else engine.no_rows(table), folder, [day(0), day(1)])
    return sorted(folder.rglob("*.parquet"))


def publish_rows(shop, rows, days=None, tables=TABLES):
    """Give every table these rows, replacing their days or `days`."""
    with Lake(shop.workspace).publishing(tables) as publish:
        for table in tables.values():
            publish.replace(table, days or sorted({row[0] for row in rows}), written(shop, table, rows))


def in_warehouse(shop, table):
    return shop.rows(f"select * from {table.name} order by all")


def in_delta(shop, table):
    rows = pa.table(DeltaTable(shop.root / "lake" / table.name).scan().read_all()).to_pylist()
    return sorted((tuple(row[name] for name in table.column_names) for row in rows), key=lambda row: row[:2])


def assert_everywhere(shop, rows, tables=TABLES):
    for table in tables.values():
        assert in_delta(shop, table) == rows, table.name
        assert not table.is_public or in_warehouse(shop, table) == rows, table.name


def data_files(shop):
    return {path for path in (shop.root / "lake").rglob("*.parquet") if "_delta_log" not in path.parts}
