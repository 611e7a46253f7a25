"""Quotes in a CSV that don't follow RFC 4180."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from serpmart.errors import DataError
from serpmart.ingest.content import MAX_LINE_BYTES

_MAX_REPEATS = 200  # RE2 refuses a pattern that grows too large
_LONE_BACKSLASH = re.compile(r'\\(?<!\\\\)(?![\\"])')


def has_backslash_quotes(stream: IO[bytes], separator: str) -> bool:
    """Spark and MySQL write a quote as \\". The first lines that can be split only one way tell which it is."""
    doubled = f' *"([^"]|"")*"|[^"{separator}]*'
    escaped = rf' *"([^"\\]|\\.)*"|([^"{separator}]|\\")*'
    while chunk := stream.read(MAX_LINE_BYTES) + stream.readline(MAX_LINE_BYTES):
        if b"\\" in chunk:
            lines = pa.array([line for line in chunk.splitlines() if b'\\"' in line], pa.binary())
            as_doubled, as_escaped = (
                pc.match_substring_regex(lines, f"^({cell})([{separator}]({cell}))*$").true_count
                for cell in (doubled, escaped)
            )
            if as_doubled != as_escaped:
                return as_escaped > as_doubled
    return False


def with_backslashes_escaped(lines: Iterable[str]) -> Iterator[str]:
    """A reader drops the backslash before any letter, though \\N and C:\\temp escape nothing."""
    return (_LONE_BACKSLASH.sub(r"\\\\", line) for line in lines)


def refuse_open_quote(cells: pa.Array, separator: str, width: int, column: int | None) -> None:
    """A stray quote takes the rows after it into its cell, up to the next quote. Without a `column`, cells are rows."""
    values = cells.buffers()[2]
    if width == 1 or not values or b"\n" not in values.to_pybytes():
        return
    cells = cells.filter(pc.match_substring(cells, "\n"))
    if separator == "\t":
        is_swallowing = pc.match_substring_regex(cells, r"\n.*\t")
    else:

        def spanning(separators: int) -> str:
            return f"([^\\n{separator}]*[{separator}]){{{min(separators, _MAX_REPEATS)}}}[^\\n{separator}]*"

        without_prose = pc.replace_substring(cells, f"{separator} ", " ")
        is_swallowing = pc.match_substring_regex(without_prose, f"\\n{spanning(width - 1)}\\n")
        after, before = (width - 1, width - 1) if column is None else (width - 1 - column, column)
        joins_two_rows = pc.match_substring_regex(without_prose, f"^{spanning(after)}\\n{spanning(before)}$")
        # Among many descriptions of two lines, a few have that shape by chance.
        if 2 * joins_two_rows.true_count >= len(cells):
            is_swallowing = pc.or_(is_swallowing, joins_two_rows)
    if is_swallowing.true_count:
        where = "" if column is None else f" in column {column + 1}"
        raise DataError(f"a quote is not closed{where}, and joins rows")
