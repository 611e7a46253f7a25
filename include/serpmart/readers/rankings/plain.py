"""A fast path for the commonest tables: CSV with a simple header, or Parquet, with a value in each cell that is used.

DuckDB reads these on all cores. The general reader uses one, and takes longer to import.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from serpmart.engines.duck import file_list
from serpmart.readers import parse
from serpmart.readers.rankings.roles import (
    ITEM_COLUMNS,
    MODEL_COLUMN,
    QUERY_COLUMNS,
    QUERY_ID_COLUMNS,
    RANK_COLUMNS,
    USER_COLUMNS,
    Role,
)
from serpmart.readers.rankings.trec import first_line, folded

_INTEGERS = {sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")}
_CSV_OPTIONS = """header = true, auto_detect = false, nullstr = ['', '\\N', 'NULL'], quote = '"', escape = '"',
    compression = 'none', hive_partitioning = false, buffer_size = 8000000"""
_NOT_PLAIN = "error('not plain')"


def unescaped(column: str) -> str:
    """Remove the apostrophe that an export puts before a cell, so that a spreadsheet won't run it as a formula."""
    bare = rf"regexp_replace({column}, '^''([\t\r]|\s*[=+\-@＝＋－＠])', '\1')"
    return f"if(prefix({column}, ''''), {bare}, {column})"


@dataclass(frozen=True)
class _Table:
    scan: str  # its columns have their folded names, after `c_`
    types: dict[str, str]  # by folded name
    is_csv: bool

    def found(self, known: Iterable[str]) -> list[str]:
        return [name for name in known if folded(name) in self.types]

    def holds(self, name: str, other_type: str) -> bool:
        return self.types[folded(name)] in (*_INTEGERS, other_type)

    def key(self, name: str) -> str:
        """A query or an id, as the general reader gives it. An integer needs no cleaning, and keeps its type."""
        column = f"c_{folded(name)}"
        if self.types[folded(name)] in _INTEGERS:
            return column
        text = unescaped(column) if self.is_csv else column
        if name in QUERY_COLUMNS:
            return parse.label(text)
        # Most ids start with a letter or digit and end with a digit, which is quicker to check than their pattern.
        has_plain_ends = f"{column} between '0' and '{{' and ascii(reverse({column})) between 48 and 57"
        is_whole = f"not suffix({column}, '.0') and not contains({column}, '+')"
        return f"case when {has_plain_ends} and {is_whole} then {column} else {parse.id_text(text)} end"


def read(db: duckdb.DuckDBPyConnection, path: Path, role: Role, store: Callable[[str], object]) -> bool:
    """Call `store` with a query of query, item_id and value. Return False if the file needs the general reader."""
    if not (table := _open(db, path, role.value_columns)) or table.found([MODEL_COLUMN]):
        return False
    queries, items, values = map(table.found, ((*QUERY_COLUMNS, *QUERY_ID_COLUMNS), ITEM_COLUMNS, role.value_columns))
    if not (len(queries) == 1 and items and values):
        return False
    query, item, value = queries[0], items[0], values[0]
    if not (table.holds(query, "varchar") and table.holds(item, "varchar") and table.holds(value, "double")):
        return False
    rows = f"""
        select cast(query as varchar) as query, cast(item_id as varchar) as item_id,
            if(query is not null and item_id is not null and isfinite(number), number, {_NOT_PLAIN}) as value
        from (
            select {table.key(query)} as query, {table.key(item)} as item_id,
                {"-" * (value in RANK_COLUMNS)}cast(c_{folded(value)} as double) as number
            from {table.scan}
        )"""
    return _is_stored(store, rows)


def read_pairs(db: duckdb.DuckDBPyConnection, path: Path, store: Callable[[str], object]) -> bool:
    """As `read`, for a query of user_id and item_id. Each is text or an integer."""
    if not (table := _open(db, path, ())):
        return False
    names = [*table.found(USER_COLUMNS)[:1], *table.found(ITEM_COLUMNS)[:1]]
    if len(names) < 2 or not all(table.holds(name, "varchar") for name in names):
        return False
    user, item = (f"coalesce({table.key(name)}, {_NOT_PLAIN})" for name in names)
    return _is_stored(store, f"select {user} as user_id, {item} as item_id from {table.scan}")


def _open(db: duckdb.DuckDBPyConnection, path: Path, numbers: Iterable[str]) -> _Table | None:
    """In a CSV, the first of `numbers` that is there is read as a number."""
    number, line = first_line(path)
    is_csv = not line.startswith("PAR1")
    if is_csv:
        names, types = line.split(","), ["varchar"] * (line.count(",") + 1)
    else:
        scan = f"read_parquet({file_list([path])}, hive_partitioning = false)"
        try:
            stored = db.sql(f"from {scan}")
            names, types = stored.columns, [kind.id for kind in stored.types]
        except duckdb.Error:
            return None
    by_name = dict(zip(map(folded, names), types, strict=True))
    if number != 1 or len(by_name) < len(names) or not re.fullmatch(r"[\w,]+", ",".join(names), re.ASCII):
        return None
    if is_csv:
        by_name |= dict.fromkeys([name for name in map(folded, numbers) if name in by_name][:1], "double")
        columns = {f"c_{name}": kind for name, kind in by_name.items()}
        return _Table(f"read_csv({file_list([path])}, {_CSV_OPTIONS}, columns = {columns})", by_name, True)
    return _Table(f"{scan} as stored ({', '.join(f'c_{name}' for name in by_name)})", by_name, False)


def _is_stored(store: Callable[[str], object], rows: str) -> bool:
    try:
        store(rows)
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error:  # The general reader reads the file, or explains what is wrong with it.
        return False
    return True
