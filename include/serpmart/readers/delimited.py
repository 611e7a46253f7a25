"""CSV and TSV. Arrow reads the rows; this module finds the header and the dialect to give it."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from serpmart.base.errors import DataError
from serpmart.config.inputs import Reading
from serpmart.readers.content import HEAD_BYTES, MAX_LINE_BYTES, NOT_UTF8, Content, block, decoded, open_utf8
from serpmart.readers.table_files import TITLE_ROWS, find_header, text_columns

_SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "vertical bar"}
_QUOTING: dict[str, Any] = {"doubled": {}, "backslash": {"escapechar": "\\"}, "none": {"quotechar": None}}
_CUT_LETTER = rb"([\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z"
# A number that a comma may have split: 1,980 or 19,80.
_SPLIT_NUMBER = r"(^|,)[^\w,]*\d[\d.]*,\d{1,3}(\.\d+)?[^\da-zA-Z,]*,"
_SET_EXTRA_CELLS = "if the extra cells are only spare separators, set inputs.extra_cells to drop"


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoting: str  # a key of _QUOTING
    is_spaced: bool  # a space follows each separator
    header: list[str]
    width: int  # the number of columns
    most_cells: int  # that a row may have, if the extra ones are empty
    checks_quotes: bool


def open_delimited(path: Path, head: bytes, encoding: str, expected: Collection[str], reading: Reading) -> Content:
    raw_lines = head.splitlines(keepends=True)[: 2 * TITLE_ROWS]
    lines = [line.decode(errors="replace") for line in raw_lines]
    separator, header, header_end = _find_header(lines, expected, reading)
    if not header:
        return Content((), lambda: iter(()), is_grid=True, separator=separator)
    if any("\ufffd" in name for name in header):
        raise DataError(f"it is {NOT_UTF8}")
    chunks = partial(_chunks, path, encoding, sum(map(len, raw_lines[:header_end])))
    is_spaced = lines[max(header_end - 1, 0)].count(f"{separator} ") >= max(len(header) - 1, 1)

    def dialect_with(quoting: str) -> _Dialect:
        width, most_cells = _row_lengths(lines[header_end:], header, separator, quoting, reading)
        return _Dialect(separator, quoting, is_spaced, header, width, most_cells, checks_quotes=not reading.quoting)

    has_quotes = _holds(path, b'"')
    dialect = dialect_with(reading.quoting or (_quoting(chunks(), separator) if _holds(path, b"\\") else "doubled"))
    if separator == "\t" and has_quotes and not reading.quoting:
        try:
            deque(_blocks(chunks, dialect), maxlen=0)
        except DataError:
            # Databases write TSV without quoting, and users type quotes that they never close.
            dialect = dialect_with("none")
    may_hold_commas = has_quotes if separator == "," else _holds(path, b",")
    names, blocks = tuple(header[: dialect.width]), partial(_blocks, chunks, dialect)
    return Content(names, blocks, is_grid=True, separator=separator, may_hold_commas=may_hold_commas)


def _find_header(lines: list[str], expected: Collection[str], reading: Reading) -> tuple[str, list[str], int]:
    """The separator, the columns' names, and the number of lines up to the header's end.

    The header decides the separator. Sniffers count marks in the rows, and take the bars of a list of items for it.
    """
    splits = {mark: _split(lines, mark) for mark in reading.separator or _SEPARATORS}
    if not reading.header:
        headers = {mark: find_header(list(rows.values()), expected) for mark, rows in splits.items()}
        separator = max(headers, key=lambda mark: headers[mark][0])
        _, index, names = headers[separator]
        return separator, names, list(splits[separator])[index] if names else 0
    width = len(reading.header)
    fitting = [mark for mark, rows in splits.items() if len(next(filter(None, rows.values()), ())) == width]
    if not fitting or (len(fitting) > 1 and width > 1):
        raise DataError(f"its first row must have {width} cells, as `header` has. Check `header`, or set `separator`")
    return fitting[0], reading.header, 0


def _split(lines: list[str], separator: str, quoting: str = "doubled", strict: bool = False) -> dict[int, list[str]]:
    """The rows of a few lines, by the number of the line that ends each."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict, **_QUOTING[quoting])
    rows = {}
    with suppress(csv.Error):
        for row in reader:
            rows[reader.line_num] = row
    return rows


def _quoting(chunks: Iterable[bytes], separator: str) -> str:
    """Return the quoting of the first line that is valid in only one way. Spark and MySQL write a quote as \\"."""
    lines = (line for chunk in chunks if b'\\"' in chunk for line in chunk.splitlines() if b'\\"' in line)
    for line in lines:
        valid = [way for way in ("doubled", "backslash") if _split([line.decode("latin-1")], separator, way, True)]
        if len(valid) == 1:
            return valid[0]
    return "doubled"


def _row_lengths(lines: list[str], header: list[str], mark: str, quoting: str, reading: Reading) -> tuple[int, int]:
    """The number of columns, and the most cells that a row may have. The first rows show the spare separators."""
    named = max((number for number, name in enumerate(header, 1) if name), default=0)
    rows = _split(lines, mark, quoting)
    lengths = {end: len(row) for end, row in rows.items() if len(row) >= named and _is_data(row, header)}
    width = min(len(header), median_low(lengths.values() or [len(header)]))
    if reading.extra_cells == "reject":
        return width, len(header)
    if reading.extra_cells == "drop" or len(header) == 1:
        return width, MAX_LINE_BYTES
    most_cells = max(width, min(lengths.values()) if len(lengths) > 1 else 0)
    if most_cells > len(header) and 2 * sum(_has_split_value(lines[end - 1], mark) for end in lengths) > len(lengths):
        cause = f"a value may hold a {_SEPARATORS[mark]} without quotes"
        raise DataError(f"its rows have more cells than its header, and {cause} ({_SET_EXTRA_CELLS})")
    return width, most_cells


def _has_split_value(line: str, separator: str) -> bool:
    """A number in two pieces, or a space after only some of the separators, as in `Dec 1, 2026`."""
    unquoted = re.sub(r'"[^"]*"', "x", line)
    is_prose = 0 < unquoted.count(f"{separator} ") < unquoted.count(separator) - 1
    return is_prose or (separator == "," and bool(re.search(_SPLIT_NUMBER, unquoted)))


def _is_data(row: list[str], header: list[str]) -> bool:
    """Neither blank nor a repeat of the header."""
    filled = [text for cell in row if (text := cell.lstrip("\ufeff").strip())]
    return filled not in ([], list(filter(None, header)))


def _holds(path: Path, byte: bytes) -> bool:
    with path.open("rb") as stream:
        return any(byte in chunk for chunk in iter(partial(stream.read, HEAD_BYTES), b""))


def _chunks(path: Path, encoding: str, start: int) -> Iterator[bytes]:
    """The text after the header, in whole lines. A file that is still being written may end within a letter."""
    with open_utf8(path, encoding) as stream:
        stream.read(start)
        while chunk := stream.read(MAX_LINE_BYTES) + stream.readline(HEAD_BYTES):
            yield chunk if stream.peek(1) else chunk[:-3] + re.sub(_CUT_LETTER, b"", chunk[-3:])


def _blocks(chunks: Callable[[], Iterator[bytes]], dialect: _Dialect) -> Iterator[pa.Table]:
    text, mark = chunks(), f"[{dialect.separator}]".encode()
    if dialect.quoting == "backslash":
        # Arrow drops a backslash before any letter, though \N and C:\temp escape nothing.
        text = (re.sub(rb'\\(?<!\\\\)(?![\\"])', rb"\\\\", chunk) for chunk in text)
    if dialect.is_spaced:
        # After a space, Arrow takes a cell's quotes for part of its text.
        quoted = rb'"(?:[^"\\]|\\.)*"' if dialect.quoting == "backslash" else rb'(?:"[^"]*")+'
        cell_start = rb"(?m)(%b) *(%b)?|^ *(%b)" % (mark, quoted, quoted)
        text = (pc.replace_substring_regex(pa.array([chunk]), cell_start, rb"\1\2\3")[0].as_py() for chunk in text)
    uneven: deque[pyarrow.csv.InvalidRow] = deque()
    for rows in _parse(text, dialect, uneven):
        yield rows
        yield from _uneven_blocks(uneven, dialect)
    yield from _uneven_blocks(uneven, dialect)


def _uneven_blocks(waiting: deque[pyarrow.csv.InvalidRow], dialect: _Dialect) -> Iterator[pa.Table]:
    """Rows with more or fewer cells than there are columns: spreadsheets add and drop empty ones at the end."""
    mark, width = dialect.separator, dialect.width
    if not (rows := [waiting.popleft() for _ in range(len(waiting))]):
        return
    _refuse_joined_rows(pa.array([row.text for row in rows]), dialect)
    evened, faulty = [], []
    too_long = f"the row has too many cells: a value may hold a {_SEPARATORS[mark]} without quotes"
    for row in rows:
        text = row.text.rstrip(f"{mark} ")
        cells = row.actual_columns - row.text.count(mark, len(text))
        if cells <= width and row.actual_columns <= dialect.most_cells:
            evened.append(text + mark * (width - cells))
        else:
            faulty.append((row.text, too_long + f" ({_SET_EXTRA_CELLS})" * (cells <= width)))
    yield from _parse(iter(["\n".join(evened).encode()]), dialect, unclosed := deque[pyarrow.csv.InvalidRow]())
    faulty += [(row.text.rstrip(mark), "a quote in the row is not closed") for row in unclosed]
    # A rejected row keeps its cells, which give its day and its user.
    split = ((next(iter(_split([text], mark, dialect.quoting).values()), ["?"]), text, why) for text, why in faulty)
    if rejected := [row for row in split if _is_data(row[0], dialect.header)]:
        values, texts, faults = zip(*rejected, strict=True)
        yield block(text_columns(values, width), len(texts), pa.array(faults), pa.array(texts))


class _Stream(io.RawIOBase):
    """Gives Arrow one chunk for each block that it reads."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return next(self._chunks, b"")


def _parse(chunks: Iterator[bytes], dialect: _Dialect, uneven: deque[pyarrow.csv.InvalidRow]) -> Iterator[pa.Table]:
    """The rows that have a cell for each column. The others are added to `uneven`."""

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    names = [f"c{n}" for n in range(dialect.width)]
    try:
        for rows in pyarrow.csv.open_csv(
            _Stream(chunks),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**30, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quoting != "none" and '"',
                escape_char=dialect.quoting == "backslash" and "\\",
                newlines_in_values=True,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.binary()),
                null_values=("", "\\N", "NULL"),
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        ):
            columns, faults = zip(*map(decoded, map(_empty_as_null, rows.columns)), strict=True)
            for column in (column for column in columns if b"\n" in bytes(column.buffers()[2] or b"")):
                has_break = pc.match_substring(column, "\n")
                broken = [other.filter(has_break) for other in columns]
                joined = pc.binary_join_element_wise(*broken, dialect.separator, null_handling="replace")
                _refuse_joined_rows(joined, dialect)
            found = [fault for fault in faults if fault is not None]
            yield block(list(columns), len(rows), pc.coalesce(*found) if found else None)
    except pa.ArrowInvalid as error:
        if "straddl" in str(error):
            raise DataError(f"a row is over {MAX_LINE_BYTES:,} bytes, or a quote is never closed") from None
        if "Empty CSV" not in str(error):
            raise


def _empty_as_null(cells: pa.Array) -> pa.Array:
    # Given a Python value to compare with, Arrow would import pandas.
    is_filled = pc.binary_length(cells).cast(pa.bool_())
    return pc.if_else(is_filled, cells, pa.nulls(len(cells), cells.type)) if is_filled.false_count else cells


def _refuse_joined_rows(rows: pa.Array, dialect: _Dialect) -> None:
    """Refuse a file in which an unclosed quote joins rows: the first two lines of a row each look like a row."""
    mark = dialect.separator
    line = rf"([^\n{mark}]*[{mark}]){{{min(dialect.width - 1, 200)}}}"  # RE2 refuses a pattern that grows too large
    without_prose = pc.replace_substring(rows, ", ", " ")
    is_joined = pc.match_substring_regex(without_prose, rf"^{line}[^\n]*\n\s*{line}")
    if dialect.checks_quotes and dialect.width > 1 and is_joined.true_count:
        raise DataError("a quote is not closed, and joins rows. Remove it, or set the folder's `quoting`")
