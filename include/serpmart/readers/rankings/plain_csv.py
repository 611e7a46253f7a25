"""A fast path for the commonest table: a CSV with a simple header and a value in each cell that is used."""

import re
from collections.abc import Callable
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
    Role,
)
from serpmart.readers.rankings.trec import first_line, folded


def unescaped(column: str) -> str:
    """Remove the apostrophe that an export puts before a cell, so that a spreadsheet won't run it as a formula."""
    bare = rf"regexp_replace({column}, '^''([\t\r]|\s*[=+\-@＝＋－＠])', '\1')"
    return f"if(prefix({column}, ''''), {bare}, {column})"


def read(db: duckdb.DuckDBPyConnection, path: Path, role: Role, store: Callable[[str], object]) -> bool:
    """Call `store` with a query of query, item_id and value. Return False if the file needs the general reader.

    DuckDB reads the file on all cores. The general reader uses one, and takes longer to import.
    """
    number, line = first_line(path)
    header = [folded(name) for name in line.split(",")]
    queries, items, values = (
        [name for name in known if folded(name) in header]
        for known in ((*QUERY_COLUMNS, *QUERY_ID_COLUMNS), ITEM_COLUMNS, role.value_columns)
    )
    is_simple = number == 1 and re.fullmatch(r"[\w,]+", line, re.ASCII) and len(set(header)) == len(header)
    if not (is_simple and len(queries) == 1 and items and values) or folded(MODEL_COLUMN) in header:
        return False
    query, item, value = (f"c{header.index(folded(names[0]))}" for names in (queries, items, values))
    types = {f"c{n}": "varchar" for n in range(len(header))} | {value: "double"}
    try:
        store(f"""
            select query, item_id,
                if(query is not null and item_id is not null and isfinite(number), number, error('not plain')) as value
            from (
                select {parse.label(unescaped(query)) if queries[0] in QUERY_COLUMNS else _id(query)} as query,
                    {_id(item)} as item_id, {"-" * (values[0] in RANK_COLUMNS)}{value} as number
                from read_csv({file_list([path])}, header = true, auto_detect = false, columns = {types},
                    nullstr = ['', '\\N', 'NULL'], quote = '"', escape = '"', compression = 'none',
                    hive_partitioning = false, buffer_size = 8000000)
            )""")
    except (duckdb.InvalidInputException, duckdb.ConversionException):
        return False
    return True


def _id(column: str) -> str:
    """As `parse.id_text`. Most ids start with a letter or digit and end with a digit, which is quicker to check."""
    has_plain_ends = f"{column} between '0' and '{{' and ascii(reverse({column})) between 48 and 57"
    is_whole = f"not suffix({column}, '.0') and not contains({column}, '+')"
    return f"case when {has_plain_ends} and {is_whole} then {column} else {parse.id_text(unescaped(column))} end"
