"""CSV, TSV, Parquet and xlsx."""

import csv
import io
import re
import zlib
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import IO
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from serpmart.config.inputs import Reading
from serpmart.errors import DataError
from serpmart.ingest.content import (
    HEAD_BYTES,
    MAX_LINE_BYTES,
    NOT_UTF8,
    Content,
    block,
    decoded,
    fold,
    open_bytes,
    open_utf8,
)
from serpmart.ingest.quotes import has_backslash_quotes, refuse_open_quote, with_backslashes_escaped
from serpmart.ingest.shifts import Row, Shifts

_SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "vertical bar"}
_TITLE_ROWS = 30
_FIRST_LINES = 2 * _TITLE_ROWS
_BLOCK_ROWS = 20_000
_CUT_LETTER = rb"([\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z"
_NULLS = ("", "\\N", "NULL")
# Python's reader doesn't say which cells were quoted, so a quoted NULL takes a noncharacter through it.
_QUOTED_NULL = "NULL\uffff"
# Signs that a comma has split one value: 1,980 or 19,80, and a space after the comma, as in Dec 1, 2026.
_SPLIT_NUMBER = re.compile(r"(^|,)[^\w,]*\d[\d.]*,\d{1,3}(\.\d+)?[^\da-zA-Z,]*,")
_SET_EXTRA_CELLS = "set inputs.extra_cells to drop if they are spare separators, or put quotes around such values"


@dataclass(frozen=True)
class _Grid:
    separator: str
    has_quoting: bool
    names: list[str]
    shifts: Callable[[], Shifts]  # a new one for each pass over the file
    header_cells: int
    extra_cells: str | None  # the setting


@contextmanager
def _parquet_file(path: Path) -> Iterator[pq.ParquetFile]:
    with open_bytes(path) as stream:
        try:
            yield pq.ParquetFile(stream, coerce_int96_timestamp_unit="us", pre_buffer=False)
        except OSError as error:
            # Arrow reports a damaged page as an OSError too, but with no error number.
            if error.errno:
                raise
            raise DataError("it is damaged or cut off") from None


def open_parquet(path: Path) -> Content:
    with _parquet_file(path) as file:
        names = file.schema_arrow.names
        # Spark's and Hive's old timestamps are instants, though nothing in the file says so.
        instants = {column.path for column in file.schema if column.physical_type == "INT96"}

    def blocks() -> Iterator[pa.Table]:
        with _parquet_file(path) as file:
            for rows in file.iter_batches(_BLOCK_ROWS):
                columns = [
                    column.cast(pa.timestamp("us", "UTC")) if name in instants else column
                    for name, column in zip(names, rows.columns, strict=True)
                ]
                yield block(columns, len(rows))

    return Content(tuple(names), blocks)


def open_workbook(path: Path, expected: Collection[str], telling: Collection[Collection[str]]) -> Content:
    """The visible sheet whose header fits best, and every other that has the same columns.

    A sheet with other columns is refused if it holds data too, which any one set of `telling` names shows.
    """
    import openpyxl

    with open_bytes(path) as stream, _explaining_workbook():
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()
        headers = [_header([_cells(row) for row in islice(sheet.rows, _TITLE_ROWS)], expected) for sheet in sheets]
        best = max(range(len(sheets)), key=lambda n: (headers[n][0][0], bool(headers[n][2])))
        names, rows = headers[best][2], []
        for sheet, (_, skipped, own) in zip(sheets, headers, strict=True):
            body = map(_cells, islice(sheet.rows, skipped + 1, None))
            if order := _order(own, names):
                rows += [[row[n] if n is not None and n < len(row) else "" for n in order] for row in body]
            elif _is_rival(own, [*names, *expected], telling) and any("".join(row).strip() for row in body):
                raise DataError(
                    f"its sheets {sheets[best].title!r} and {sheet.title!r} both hold data, under different headers. "
                    "Give them the same columns, save each as a file of its own, or hide the one that is not to be read"
                )
    return Content(tuple(names), lambda: iter([_fitted(rows, len(names))]), is_grid=True)


@contextmanager
def _explaining_workbook() -> Iterator[None]:
    try:
        yield
    except (KeyError, SyntaxError, ValueError, BadZipFile, zlib.error):
        raise DataError("it is a damaged workbook") from None


def _order(own: list[str], names: list[str]) -> list[int | None]:
    """Where a sheet has each of the names. Empty unless it has those and no others."""
    keys, wanted = ([fold(name) or name for name in header] for header in (own, names))
    if keys == wanted:
        return list(range(len(keys)))
    if sorted(filter(None, keys)) != sorted(filter(None, wanted)):
        return []
    return [keys.index(key) if key else None for key in wanted]


def _is_rival(own: list[str], known: list[str], telling: Collection[Collection[str]]) -> bool:
    """Where no column is required, one familiar name may be chance, and two are not."""
    keys = set(map(fold, own)) - {""}
    if telling:
        return any(keys.issuperset(map(fold, names)) for names in telling)
    return len(keys.intersection(map(fold, known))) > 1


def open_delimited(path: Path, head: bytes, encoding: str, expected: Collection[str], reading: Reading) -> Content:
    lines = list(io.StringIO(head.decode(errors="replace"), newline=""))
    options = {mark: _split(lines[:_FIRST_LINES], mark) for mark in reading.separator or _SEPARATORS}
    if reading.header:
        names, skipped, header_lines = reading.header, -1, 0
        separator = _separator_for(len(names), options)
    else:
        headers = {separator: _header([row for row, _ in rows], expected) for separator, rows in options.items()}
        separator = max(headers, key=lambda separator: headers[separator][0])
        _, skipped, names = headers[separator]
        header_lines = options[separator][skipped][1] if names else 0
    if any("\ufffd" in name for name in names):
        raise DataError(f"it is {NOT_UTF8}")
    start = sum(map(len, head.splitlines(keepends=True)[:header_lines]))
    is_spaced = len(names) > 1 and "".join(lines[: header_lines or 1][-1:]).count(f"{separator} ") >= len(names) - 1
    with open_utf8(path, encoding) as stream:
        is_escaped = has_backslash_quotes(stream, separator)

    def blocks(grid: _Grid) -> Iterator[pa.Table]:
        with open_utf8(path, encoding) as stream:
            stream.read(start)
            if not names or not stream.peek(1):  # type: ignore[attr-defined]
                return
            if is_spaced or is_escaped:
                yield from _dialect_blocks(stream, grid, is_spaced, is_escaped)
            else:
                yield from _delimited_blocks(_WholeLetters(stream), grid)

    # The head may end within a row.
    first_lines = lines[header_lines : -1 if len(head) == HEAD_BYTES else None]
    grid = _grid(names, skipped, first_lines, separator, reading, has_quoting=True)
    if separator == "\t" and _holds(path, b'"') and _has_bare_quotes(blocks(grid)):
        grid = _grid(names, skipped, first_lines, separator, reading, has_quoting=False)
    may_hold_commas = _holds(path, b'"' if separator == "," else b",")
    return Content(
        tuple(grid.names),
        partial(blocks, grid),
        is_delimited=True,
        is_grid=True,
        separator=separator,
        may_hold_commas=may_hold_commas,
    )


def _separator_for(width: int, options: dict[str, list[tuple[list[str], int]]]) -> str:
    """The separator that splits the first row into as many cells as the setting `header` has names."""
    first_rows = {mark: next((row for row, _ in rows if row), None) for mark, rows in options.items()}
    fitting = [mark for mark, row in first_rows.items() if row is None or len(row) == width]
    if not fitting or (len(fitting) > 1 and width > 1 and any(first_rows.values())):
        raise DataError(f"its first row must have {width} cells, as `header` has. Check `header`, or set `separator`")
    return fitting[0]


def _grid(
    header: list[str], header_index: int, first_lines: list[str], separator: str, reading: Reading, has_quoting: bool
) -> _Grid:
    """Rows may be longer than the header without a doubt where all of the first ones are, and they are several."""

    def data(lines: list[str]) -> list[list[str]]:
        rows = (row for row, _ in _split(lines, separator, has_quoting) if _is_data(row, header))
        return [["" if cell in _NULLS else cell for cell in row] for row in rows]

    named = max((n for n, name in enumerate(header, 1) if name), default=0)
    lengths = [len(row) for row in data(first_lines[:_FIRST_LINES]) if len(row) >= named] or [len(header)]
    names = header[: median_low(lengths)]
    most_cells = max(len(names), min(lengths) if len(lengths) > 1 else 0)
    shifts = partial(Shifts, header, header_index, len(names), most_cells, partial(data, first_lines))
    return _Grid(separator, has_quoting, names, shifts, len(header), reading.extra_cells)


def _is_data(row: list[str], header: list[str]) -> bool:
    """Neither blank nor a repeat of the header."""
    filled = [text for cell in row if (text := cell.lstrip("\ufeff").strip())]
    return filled not in ([], list(filter(None, header)))


def _holds(path: Path, mark: bytes) -> bool:
    with open_bytes(path) as stream:
        return any(mark in chunk for chunk in iter(partial(stream.read, MAX_LINE_BYTES), b""))


def _has_bare_quotes(blocks: Iterator[pa.Table]) -> bool:
    """Databases write TSV without quoting, and users type queries that open a quote and never close it."""
    try:
        deque(blocks, maxlen=0)
    except DataError:
        return True
    return False


class _WholeLetters(io.RawIOBase):
    """A file that is being written may end within a letter, and Arrow can't hand such a row back."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        chunk = self._stream.read(size)
        return chunk if len(chunk) == size else chunk[:-3] + re.sub(_CUT_LETTER, b"", chunk[-3:])


def _dialect_blocks(stream: IO[bytes], grid: _Grid, is_spaced: bool, is_escaped: bool) -> Iterator[pa.Table]:
    """After a space, Arrow would take a cell's quotes for part of its text; with escapes, it would read \\N as N."""
    lines = map(_marked, io.TextIOWrapper(stream, "utf-8", newline=""))
    reader = csv.reader(
        with_backslashes_escaped(lines) if is_escaped else lines,
        delimiter=grid.separator,
        skipinitialspace=is_spaced,
        escapechar="\\" if is_escaped else None,
    )
    shifts, total = grid.shifts(), 0
    numbered = (Row(number, cells, grid.separator.join(cells)) for number, cells in enumerate(reader, 1))
    try:
        while rows := list(islice(numbered, _BLOCK_ROWS)):
            total += len(rows)
            yield from _fitted_blocks(shifts.judge(rows), grid)
        yield from _fitted_blocks(shifts.judge([], total), grid)
    except csv.Error:
        raise DataError(f"a cell is too long, or a quote is never closed, in row {reader.line_num:,}") from None


def _delimited_blocks(stream: io.RawIOBase, grid: _Grid) -> Iterator[pa.Table]:
    separator, width = grid.separator, len(grid.names)
    uneven: deque[pyarrow.csv.InvalidRow] = deque()
    shifts, total = grid.shifts(), 0

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    def take_uneven() -> list[Row]:
        """Rows with more or fewer cells than the header: spreadsheets drop and add empty ones at the end."""
        return [_uneven_row(uneven.popleft(), grid) for _ in range(len(uneven))]

    names = [f"c{n}" for n in range(width)]
    try:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(column_names=names, block_size=MAX_LINE_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char='"' if grid.has_quoting else False,
                newlines_in_values=True,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.binary()),
                null_values=_NULLS,
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        for rows in reader:
            columns, faults = zip(*map(decoded, map(_empty_as_null, rows.columns)), strict=True)
            for n, column in enumerate(columns):
                refuse_open_quote(column, separator, width, n)
            found = [fault for fault in faults if fault is not None]
            yield block(list(columns), len(rows), pc.coalesce(*found) if found else None)
            taken = take_uneven()
            total += len(rows) + len(taken)
            yield from _fitted_blocks(shifts.judge(taken), grid)
    except pa.ArrowInvalid as error:
        if "straddl" in str(error):
            raise DataError(f"a row is over {MAX_LINE_BYTES:,} bytes, or a quote is never closed") from None
        if "Empty CSV" not in str(error):
            raise
    taken = take_uneven()
    yield from _fitted_blocks(shifts.judge(taken, total + len(taken)), grid)


def _empty_as_null(cells: pa.Array) -> pa.Array:
    # Given a Python value to compare with, Arrow would import pandas.
    is_filled = pc.binary_length(cells).cast(pa.bool_())
    return pc.if_else(is_filled, cells, pa.nulls(len(cells), cells.type)) if is_filled.false_count else cells


def _marked(line: str) -> str:
    return line.replace('"NULL"', f'"{_QUOTED_NULL}"')


def _uneven_row(row: pyarrow.csv.InvalidRow, grid: _Grid) -> Row:
    """It has no cells if it can't be split."""
    split = _split([_marked(row.text)], grid.separator, grid.has_quoting)
    return Row(row.number, split[0][0] if split else [], row.text)


def _fitted_blocks(judged: Iterable[tuple[Row, bool]], grid: _Grid) -> Iterator[pa.Table]:
    width, rows = len(grid.names), list(judged)
    if not rows:
        return
    rows = _with_extra_cells_settled(rows, grid)
    lines = [row.text for row, _ in rows]
    refuse_open_quote(pa.array(lines), grid.separator, width, None)
    shifted = f"the row has too many cells: a value may hold a {_SEPARATORS[grid.separator]} without quotes"
    faults = [
        "the row can't be split into cells" if row.text and not row.cells
        else shifted if is_shifted and _is_data(row.cells, grid.names)
        else None
        for row, is_shifted in rows
    ]  # fmt: skip
    cells = [["" if cell in _NULLS else cell.replace(_QUOTED_NULL, "NULL") for cell in row.cells] for row, _ in rows]
    # Where the text is NULL, it is the cells as JSON, as for any other row.
    texts = pa.array([fault and line for fault, line in zip(faults, lines, strict=True)], pa.string())
    yield block(_fitted(cells, width).columns[:width], len(lines), pa.array(faults, pa.string()), texts)


def _with_extra_cells_settled(rows: list[tuple[Row, bool]], grid: _Grid) -> list[tuple[Row, bool]]:
    """Apply `inputs.extra_cells`. Without it, refuse a file whose spare separators a split value explains too."""
    if grid.extra_cells:
        longest = grid.header_cells if grid.extra_cells == "reject" else MAX_LINE_BYTES
        return [(row, len(row.cells) > longest or any(map(str.strip, row.cells[len(grid.names) :]))) for row, _ in rows]
    spare = [row for row, is_shifted in rows if not is_shifted and len(row.cells) > grid.header_cells]
    split = [row for row in spare if _has_split_value(row, grid.separator)]
    if 2 * len(split) > len(spare):
        raise DataError(
            f"its rows have more cells than its header, from row {split[0].number:,}, and a value may hold a "
            f"{_SEPARATORS[grid.separator]} without quotes: {_SET_EXTRA_CELLS}"
        )
    return rows


def _has_split_value(row: Row, separator: str) -> bool:
    unquoted = re.sub(r'"[^"]*"', "x", row.text)
    is_prose = 0 < unquoted.count(f"{separator} ") < len(row.cells) - 2
    return is_prose or (separator == "," and bool(_SPLIT_NUMBER.search(unquoted)))


def _split(lines: list[str], separator: str, has_quoting: bool = True) -> list[tuple[list[str], int]]:
    """Each row, with the count of lines up to its end."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quotechar='"' if has_quoting else None)
    rows = []
    with suppress(csv.Error):
        for row in reader:
            rows.append((row, reader.line_num))
    return rows


def _header(rows: list[list[str]], expected: Collection[str]) -> tuple[tuple[int, int], int, list[str]]:
    """How well the likeliest header fits, its index and its names.

    It has the most expected names. With none to go by, it is the first row that is mostly filled.
    """
    wanted = set(map(fold, expected)) - {""}
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    usual = next((count for count, _ in Counter(filter(None, filled)).most_common(1)), 0)
    if not usual:
        return (0, 0), 0, []
    fits = [
        (len(wanted.intersection(map(fold, row))), usual if 2 * count > usual else 0)
        for row, count in zip(rows[:_TITLE_ROWS], filled, strict=False)
    ]
    best = fits.index(max(fits))
    return fits[best], best, [name.strip() for name in rows[best]]


def _fitted(rows: list[list[str]], width: int) -> pa.Table:
    columns = [pa.array([row[n] or None if n < len(row) else None for row in rows], pa.string()) for n in range(width)]
    return block(columns, len(rows))


def _cells(row: Iterable) -> list[str]:
    return [_shown(cell.value, cell.number_format or "") for cell in row]


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    # The format 000 is how a sheet keeps an id's leading zeros.
    is_padded = isinstance(value, int) and set(number_format) == {"0"}
    return "" if value is None else str(value).zfill(len(number_format) if is_padded else 0)
