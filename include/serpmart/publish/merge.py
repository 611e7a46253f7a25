"""Rewriting a small table. Arrow does it in less time than DuckDB takes to plan it."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from serpmart.base.tables import Table

if TYPE_CHECKING:
    import pyarrow as pa


def merge_days(table: Table, days: Sequence[date] | None, new: Sequence[Path], old: Sequence[Path], to: Path) -> None:
    """Write the new files' rows of these days and the old files' rows of the others; without days, the new rows."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow.parquet import write_table

    rows = _read(table, new)
    if days is not None:
        listed, kept = pa.array(days, pa.date32()), _read(table, old)
        kept = kept.filter(pc.invert(pc.is_in(kept[table.day_column], listed)))
        rows = pa.concat_tables([kept, rows.filter(pc.is_in(rows[table.day_column], listed))])
    with to.open("wb") as file:
        write_table(rows, file, store_schema=False)


def _read(table: Table, files: Sequence[Path]) -> "pa.Table":
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    types = {
        "string": pa.string(),
        "int": pa.int32(),
        "bigint": pa.int64(),
        "double": pa.float64(),
        "boolean": pa.bool_(),
        "date": pa.date32(),
        "timestamp": pa.timestamp("us", "UTC"),
        "list": pa.list_(pa.string()),
        "map": pa.map_(pa.string(), pa.string()),
    }
    schema = pa.schema((column.name, types[column.type]) for column in table.columns)
    parts = [pa.Table.from_batches([], schema)]
    for file in files:
        rows = ParquetFile(file).read(use_threads=False)
        found = set(rows.column_names)
        columns = [rows[field.name] if field.name in found else pa.nulls(len(rows), field.type) for field in schema]
        parts.append(pa.Table.from_arrays(columns, schema=schema))
    return pa.concat_tables(parts)
