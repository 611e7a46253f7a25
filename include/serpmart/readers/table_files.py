"""Parquet and xlsx."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from serpmart.base.errors import DataError
from serpmart.readers.content import Content, block, fold

TITLE_ROWS = 30  # the header is among this many rows
_BLOCK_ROWS = 20_000


def parquet_reader(stream: IO[bytes]) -> pq.ParquetFile:
    return pq.ParquetFile(stream, coerce_int96_timestamp_unit="us", pre_buffer=False)


@contextmanager
def _parquet_file(path: Path) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as stream:
        try:
            yield parquet_reader(stream)
        except OSError as error:
            # Arrow reports a damaged page as an OSError too, but with no error number.
            if error.errno:
                raise
            raise DataError("it is damaged or cut off") from None


def open_parquet(path: Path) -> Content:
    with _parquet_file(path) as file:
        names = file.schema_arrow.names

    def blocks() -> Iterator[pa.Table]:
        with _parquet_file(path) as file:
            for rows in parquet_batches(file):
                yield block(rows.columns, len(rows))

    return Content(tuple(names), blocks)


def parquet_batches(file: pq.ParquetFile, row_groups: Sequence[int] | None = None) -> Iterator[pa.RecordBatch]:
    # Spark's and Hive's old timestamps are instants, though nothing in the file says so.
    instants = {column.path for column in file.schema if column.physical_type == "INT96"}
    for rows in file.iter_batches(_BLOCK_ROWS, row_groups):
        columns = [
            column.cast(pa.timestamp("us", "UTC")) if name in instants else column
            for name, column in zip(rows.schema.names, rows.columns, strict=True)
        ]
        yield pa.record_batch(columns, rows.schema.names)


def open_workbook(path: Path, expected: Collection[str], data_columns: Collection[Collection[str]]) -> Content:
    """The visible sheet whose header fits best, and every other that has the same columns.

    A sheet with other columns is refused if it has rows, and all the names of one set in `data_columns`.
    """
    import openpyxl

    with path.open("rb") as stream, _explaining_workbook():
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()
        headers = [find_header([_cells(row) for row in islice(sheet.rows, TITLE_ROWS)], expected) for sheet in sheets]
        best = max(range(len(sheets)), key=lambda n: (headers[n][0][0], bool(headers[n][2])))
        names, rows = headers[best][2], []
        for sheet, (_, skipped, own) in zip(sheets, headers, strict=True):
            body = map(_cells, islice(sheet.rows, skipped + 1, None))
            if order := _order(own, names):
                rows += [[row[n] if n is not None and n < len(row) else "" for n in order] for row in body]
            elif _holds_data(own, [*names, *expected], data_columns) and any("".join(row).strip() for row in body):
                raise DataError(
                    f"its sheets {sheets[best].title!r} and {sheet.title!r} both hold data, under different headers. "
                    "Give them the same columns, save each as a file of its own, or hide the one that is not to be read"
                )
    return Content(tuple(names), lambda: iter([block(text_columns(rows, len(names)), len(rows))]), is_grid=True)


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


def _holds_data(own: list[str], known: list[str], data_columns: Collection[Collection[str]]) -> bool:
    """Whether a header is that of data. Where no column is required, it needs two known names."""
    keys = set(map(fold, own)) - {""}
    if data_columns:
        return any(keys.issuperset(map(fold, names)) for names in data_columns)
    return len(keys.intersection(map(fold, known))) > 1


def find_header(rows: list[list[str]], expected: Collection[str]) -> tuple[tuple[int, int], int, list[str]]:
    """How well the likeliest header fits, its index and its names.

    It has the most expected names. Without any, it is the first row that is mostly filled.
    """
    wanted = set(map(fold, expected)) - {""}
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
    usual = next((count for count, _ in Counter(filter(None, filled)).most_common(1)), 0)
    if not usual:
        return (0, 0), 0, []
    fits = [
        (len(wanted.intersection(map(fold, row))), usual if 2 * count > usual else 0)
        for row, count in zip(rows[:TITLE_ROWS], filled, strict=False)
    ]
    best = fits.index(max(fits))
    return fits[best], best, [name.strip() for name in rows[best]]


def text_columns(rows: Sequence[list[str]], width: int) -> list[pa.Array]:
    return [pa.array([row[n] or None if n < len(row) else None for row in rows], pa.string()) for n in range(width)]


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
