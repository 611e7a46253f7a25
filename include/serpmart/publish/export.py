"""Writing a query's result to a file in which users' text stays text."""

import codecs
import shutil
import sys
from collections.abc import Callable
from contextlib import nullcontext
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from serpmart.base.errors import UsageError
from serpmart.engines.sql import identifier, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

# What a spreadsheet takes for the start of a formula. Japanese Excel takes the full-width signs too.
_FORMULA_START = r"^[\t\r]|^\s*[=+\-@＝＋－＠]"
_PLAIN_NUMBER = r"-?\d+(\.\d+)?"
_SHEET_ROWS = 1_048_575  # below the header
_CELL_CHARACTERS = 32_767
_CELL_DIGITS = 15
_NESTED = {"list", "array", "map", "struct"}
_FLOATING = {"float", "double"}
_INTEGRAL = {sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")}
# The types that a cell holds as they are.
_NOT_TEXT = _FLOATING | _INTEGRAL | {"decimal", "boolean", "date", "timestamp"}


def write_csv(db: "DuckDBPyConnection", result: "DuckDBPyRelation", file: Path) -> None:
    """Text that would be a formula gets an apostrophe before it, in the header too."""

    def escaped(text: str) -> str:
        is_formula = f"regexp_matches({text}, '{_FORMULA_START}') and not regexp_full_match({text}, '{_PLAIN_NUMBER}')"
        return f"case when {is_formula} then '''' || {text} else {text} end"

    (names,) = db.sql(f"select {', '.join(escaped(literal(name)) for name in result.columns)}").fetchall()
    cells = _select(
        result, lambda column, kind: column if kind in _NOT_TEXT else escaped(_as_text(column, kind)), names
    )
    _copy(db, cells, file, "format csv, header")


def write_json(db: "DuckDBPyConnection", result: "DuckDBPyRelation", file: Path) -> None:
    _copy(db, _select(result, _finite), file, "format json, array")


def write_parquet(db: "DuckDBPyConnection", result: "DuckDBPyRelation", file: Path) -> None:
    # A sum of integers is a hugeint, which Parquet would store as a double.
    exact = _select(result, lambda column, kind: f"cast({column} as decimal(38))" if kind == "hugeint" else column)
    _copy(db, exact, file, "format parquet")


def write_xlsx(db: "DuckDBPyConnection", result: "DuckDBPyRelation", file: Path) -> None:
    from xlsxwriter import Workbook

    def cell(column: str, kind: str) -> str:
        if kind == "timestamp with time zone":
            return f"cast({column} as timestamp)"  # A workbook has no zones.
        return _finite(column, kind) if kind in _NOT_TEXT else _as_text(column, kind)

    # Fetched once into a table, so that too many rows are refused before any is written.
    db.register("cells", _select(result, cell).limit(_SHEET_ROWS + 1))
    db.execute("create temp table sheet as from cells")
    if db.sql("select count(*) from sheet").fetchall()[0][0] > _SHEET_ROWS:
        raise UsageError(f"A sheet holds {_SHEET_ROWS:,} rows, and the result has more. Use --format csv or parquet.")
    with Workbook(file, {"constant_memory": True, "tmpdir": file.parent}) as book:
        sheet = book.add_worksheet()
        formats = {
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.set_column(0, len(result.columns) - 1, 19)
        for column, name in enumerate(result.columns):
            write_text(sheet, 0, column, name)
        rows, number = db.execute("from sheet"), 0
        while batch := rows.fetchmany(10_000):
            for row in batch:
                number += 1
                for column, value in enumerate(row):
                    if isinstance(value, str) or (isinstance(value, int | Decimal) and abs(value) >= 10**_CELL_DIGITS):
                        write_text(sheet, number, column, str(value))
                    elif value is not None:
                        sheet.write(number, column, value, formats.get(type(value)))


_WRITERS = {"csv": write_csv, "json": write_json, "parquet": write_parquet, "xlsx": write_xlsx}


def save(db: "DuckDBPyConnection", result: "DuckDBPyRelation", form: str, output: Path | None) -> None:
    """Write a result to a file or, without one, to stdout. A query that fails halfway leaves the file as it was."""
    with TemporaryDirectory() as scratch:
        _WRITERS[form](db, result, draft := Path(scratch) / "result")
        with draft.open("rb") as source, output.open("wb") if output else nullcontext(sys.stdout.buffer) as target:
            if output and form == "csv":
                target.write(codecs.BOM_UTF8)  # Without it, Excel reads the file in the system's legacy encoding.
            shutil.copyfileobj(source, target)


def write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > _CELL_CHARACTERS:
        raise UsageError(f"A cell holds {_CELL_CHARACTERS:,} characters, and row {row} has more. Use --format csv.")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own markup and not escape it.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def _select(
    result: "DuckDBPyRelation", convert: Callable[[str, str], str], names: tuple[str, ...] | None = None
) -> "DuckDBPyRelation":
    """Convert each column, given its place (names may repeat) and its kind of type."""
    columns = enumerate(zip(names or result.columns, result.types, strict=True), start=1)
    return result.project(
        ", ".join(f"{convert(f'#{n}', type_.id)} as {identifier(name)}" for n, (name, type_) in columns)
    )


def _as_text(column: str, kind: str) -> str:
    return f"cast({f'to_json({column})' if kind in _NESTED else column} as varchar)"


def _finite(column: str, kind: str) -> str:
    return f"case when isfinite({column}) then {column} end" if kind in _FLOATING else column


def _copy(db: "DuckDBPyConnection", rows: "DuckDBPyRelation", file: Path, options: str) -> None:
    db.register("exported", rows)
    db.execute(f"copy exported to {literal(file)} ({options})")
