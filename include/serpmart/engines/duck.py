"""The DuckDB engine."""

import glob
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar
from uuid import uuid4

import duckdb

from serpmart.base.tables import Table, Type
from serpmart.engines.base import Engine
from serpmart.engines.sql import identifier, literal

if TYPE_CHECKING:
    import pandas as pd

# Spark's names for what DuckDB spells differently, so that one query serves both.
_SPARK_FUNCTIONS = """
    create or replace macro unix_micros(moment) as epoch_us(moment);
    create or replace macro timestamp_micros(micros) as make_timestamptz(cast(micros as bigint));
    create or replace macro explode(items) as unnest(items);
    create or replace macro xxhash64(item) as cast(hash(item) >> 1 as bigint);
    create or replace macro datediff(later, earlier) as later - earlier;
"""
# DuckDB 2.0.1 loses a filter on a partition column when it turns a window into a join.
_FAULTY_OPTIMIZERS = "window_self_join"
# A third of the size of the default. Columns of many values compress as well without a dictionary, and faster.
_PARQUET = """format parquet, compression zstd, compression_level 1,
    dictionary_size_limit 1024, string_dictionary_page_size_limit 65536, write_bloom_filter false"""
# These encodings are read a quarter faster, but not by every BI tool. So only the stages' own tables have them.
_STAGE_PARQUET = f"{_PARQUET}, parquet_version v2"
# A reader of one value reads one row group of each file, and the statistics of all of them.
_SORTED_GROUP_ROWS = 16_384


def configure(
    db: duckdb.DuckDBPyConnection, spill: Path | None = None, memory: int | None = None, threads: int | None = None
) -> duckdb.DuckDBPyConnection:
    """Make a connection offline, quiet and in UTC. Without a spill folder it writes nothing."""
    options: dict[str, str | int | None] = {
        "autoinstall_known_extensions": False,
        "preserve_insertion_order": False,
        "disabled_optimizers": _FAULTY_OPTIMIZERS,
        "TimeZone": "UTC",
        "temp_directory": str(spill / f"spill-{uuid4().hex}") if spill else "",
        "memory_limit": memory and f"{memory}B",
        "threads": threads,
    }
    for name, value in options.items():
        if value is not None:
            db.execute(f"set global {name} = {literal(value)}")
    db.execute("set enable_progress_bar = false")
    return db


def connect(
    spill: Path | None = None, memory: int | None = None, threads: int | None = None
) -> duckdb.DuckDBPyConnection:
    return configure(duckdb.connect(), spill, memory, threads)


def current_memory_limit(db: duckdb.DuckDBPyConnection) -> int:
    return int(db.execute("select parse_formatted_bytes(current_setting('memory_limit'))").fetchall()[0][0])


def file_list(files: Sequence[Path]) -> str:
    """Paths as a SQL list that DuckDB won't read as patterns."""
    return "[" + ", ".join(literal(glob.escape(str(file))) for file in files) + "]"


class DuckEngine(Engine):
    name = "duckdb"
    types: ClassVar[dict[Type, str]] = {
        "string": "varchar",
        "int": "integer",
        "bigint": "bigint",
        "double": "double",
        "boolean": "boolean",
        "date": "date",
        "timestamp": "timestamptz",
        "list": "varchar[]",
        "map": "map(varchar, varchar)",
    }

    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self.db = db
        db.execute(_SPARK_FUNCTIONS)

    def execute(self, query: str) -> duckdb.DuckDBPyConnection:
        return self.db.execute(query)

    def prepare_for_models(self) -> None:
        """Hold the right side of each join in memory: DuckDB's own estimates for these filters are far off."""
        # `in_clause` makes a join of a short list, which then reads columns that the query doesn't use.
        planners = "join_order,build_side_probe_side,in_clause"
        self.db.execute(f"set global disabled_optimizers = '{_FAULTY_OPTIMIZERS},{planners}'")

    def parts_for(self, size: int) -> int:
        return 1 + size // current_memory_limit(self.db)

    def row_hash(self, columns: Sequence[str]) -> str:
        return f"cast(hash({', '.join(columns)}) >> 1 as bigint)"

    def view(self, name: str, query: str) -> None:
        self.db.execute(f"create or replace view {identifier(name)} as {query}")

    def cache(self, name: str, query: str) -> None:
        self.execute(f"create or replace table {identifier(name)} as {query}")

    def drop(self, name: str) -> None:
        self.db.execute(f"drop table if exists {identifier(name)}")

    def put(self, name: str, rows: "pd.DataFrame") -> None:
        import pyarrow as pa

        self.db.register(name, pa.Table.from_pandas(rows, preserve_index=False))

    def frame(self, query: str) -> "pd.DataFrame":
        return self.execute(query).df(date_as_object=True)

    def scan(self, table: Table, files: Sequence[Path]) -> str:
        """The query that reads a table's files."""
        if not files:
            return self.no_rows(table)
        layout = "hive_partitioning = false"
        if table.is_partitioned:
            layout = f"hive_partitioning = true, hive_types = {{{literal(table.day_column)}: date}}"
        stored = f"select * from read_parquet({file_list(files)}, {layout}, union_by_name = true)"
        found = set(self.db.sql(stored).columns)
        absent = "".join(f", null as {identifier(name)}" for name in table.column_names if name not in found)
        return self.typed(table.columns, f"select *{absent} from ({stored})")

    def attach(self, table: Table, files: Sequence[Path], name: str | None = None) -> None:
        self.view(name or table.name, self.scan(table, files))

    def write(self, table: Table, query: str, folder: Path, days: Sequence[date]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if table.sorted_by and len(days) > 1:
            # A write into several folders loses the order, so each day is written alone.
            self.cache("rows_to_sort", query)
            for day in days:
                self.write(table, f"from rows_to_sort where {table.day_column} = {literal(day)}", folder, [day])
            self.drop("rows_to_sort")
            return
        options = _STAGE_PARQUET if table.name.startswith("int_") else _PARQUET
        if table.is_partitioned and len(days) > 1:
            rows = self.typed(table.columns, query)
            # Rows are sorted into days a batch at a time. A small batch is faster, but mustn't leave tiny row groups.
            self.db.execute(f"set partitioned_write_flush_threshold = {65_536 * min(len(days), 8)}")
            layout = f"partition_by ({table.day_column}), filename_pattern '{{uuid}}', append"
            self.execute(f"copy ({rows}) to {literal(folder)} ({options}, {layout})")
            return
        columns = table.columns
        if table.is_partitioned:
            # One day needs no sorting into folders, which would cost a copy of every row.
            columns = tuple(column for column in columns if column.name != table.day_column)
            folder /= f"{table.day_column}={days[0]}"
            folder.mkdir(exist_ok=True)
        file = folder / f"{uuid4()}.parquet"
        rows = self.typed(columns, query)
        if table.sorted_by:
            rows, options = f"{rows} order by {table.sorted_by}", f"{options}, row_group_size {_SORTED_GROUP_ROWS}"
        written = self.execute(f"copy ({rows}) to {literal(file)} ({options})").fetchall()
        if written == [(0,)]:
            file.unlink()

    def close(self) -> None:
        self.db.close()
