"""Logs of another shape: `selects/<folder>/<input>.sql` turns each file of `inbox/<folder>` into rows of that input."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb
import pyarrow as pa

from serpmart.base.errors import DataError
from serpmart.config.inputs import Reading
from serpmart.engines.sql import identifier, literal
from serpmart.readers.content import FAULT, TEXT, Content, block, fold
from serpmart.readers.reading import Wanted, decimal_mark, list_columns, load_table, locate, open_content
from serpmart.storage.raw_store import database
from serpmart.workspace import Workspace

_BLOCK_ROWS = 50_000
_FAILURES = (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError, duckdb.PermissionException)
_DIGITS = literal(r"\d[\d.,]*\d")


class Reshaping:
    """One file as the view `delivery`, in a database that can reach no other file."""

    def __init__(self, db: duckdb.DuckDBPyConnection, path: Path, name: str, reading: Reading) -> None:
        self._db, self._reading = db, reading
        self._file = open_content(db, path, Wanted(), reading, all_keys=True)
        layout = locate(self._file, Wanted(), reading, keep_others=True)
        self.has_columns = bool(load_table(db, "lines", self._file, layout))
        db.execute(f"""
            create or replace temp view delivery as
            select * exclude ({FAULT}, {TEXT}), {TEXT} as row_json, {literal(name)} as file_name
            from lines where {FAULT} is null""")

    def faults(self) -> pa.Table:
        """Return the lines that no SELECT sees, because they couldn't be split into columns."""
        rows = self._db.sql(f"select {FAULT}, {TEXT} from lines where {FAULT} is not null").to_arrow_table()
        return block([], len(rows), rows[FAULT], rows[TEXT])

    def add_view(self, label: str, name: str, query: str) -> None:
        self._bound(label, query).create_view(name)

    def result(self, label: str, query: str, numbers: Collection[str]) -> Content:
        """Run a SELECT on the file. In its result, the columns named in `numbers` have a decimal point."""
        rows = self._bound(label, query)

        def blocks() -> Iterator[pa.Table]:
            with _explaining_errors(label):
                rows.create("selected")
                try:
                    yield from self._blocks(self._with_points(numbers))
                finally:
                    self._db.execute("drop table selected")

        return Content(tuple(rows.columns), blocks)

    def _bound(self, label: str, query: str) -> duckdb.DuckDBPyRelation:
        try:
            return self._db.sql(query)
        except _FAILURES as error:
            # DuckDB suggests column names, which are user data in a file that has no header.
            cause = str(error).splitlines()[0].rstrip(".!")
            columns = list_columns(self._file, re.findall(r"\w+", query))
            raise DataError(f"{label} failed on it: {cause}{_line_of(error)}. {columns}") from None

    def _blocks(self, query: str) -> Iterator[pa.Table]:
        for batch in self._db.sql(query).to_arrow_reader(_BLOCK_ROWS):
            yield block(batch.columns, len(batch))

    def _with_points(self, numbers: Collection[str]) -> str:
        """The query for `selected`, in which text that came from a file with decimal commas has its marks swapped."""
        selected, folded = self._db.table("selected"), set(map(fold, numbers))
        kinds = zip(selected.columns, selected.types, strict=True)
        names = [name for name, kind in kinds if kind.id == "varchar" and fold(name) in folded]
        columns = list(map(identifier, names))
        cells = f"select {', '.join(columns)} from selected"
        texts = replace(self._file, names=tuple(names), blocks=lambda: self._blocks(cells))
        if not (names and texts.is_delimited and decimal_mark(texts, names, self._reading) == ","):
            return "from selected"
        # A SELECT may have written the point itself, so a point separates thousands only in a number of the file's.
        swapped = ", ".join(
            f"""case when prefix({column}, '[') then {column}
                when contains({column}, ',') or regexp_extract({column}, {_DIGITS}) in (from grouped)
                then translate({column}, ',.', '.,') else {column} end as {column}"""
            for column in columns
        )
        return f"""
            with
                cells as (select unnest([*columns(* exclude ({FAULT}, {TEXT}))]) as cell from lines),
                written as (
                    select unnest(regexp_extract_all(cell, {_DIGITS})) as digits
                    from cells where contains(cell, '.') and cell[1] not in ('{{', '[')
                ),
                grouped as (from written where regexp_full_match(digits, '[1-9]\\d{{0,2}}(\\.\\d{{3}})+'))
            select * replace ({swapped}) from selected"""


def closed_database(workspace: Workspace, timezone: str) -> duckdb.DuckDBPyConnection:
    """Open a database that can read no file. A result that used other files would not be updated with them."""
    db = database(workspace)
    db.execute(f"set global TimeZone = {literal(timezone)}")
    db.execute("set enable_external_access = false; set python_enable_replacements = false")
    return db


@contextmanager
def _explaining_errors(label: str) -> Iterator[None]:
    """Report only the kind and place of a SELECT's error, because DuckDB's message quotes the row's values."""
    try:
        yield
    except _FAILURES as error:
        kind = str(error).partition(":")[0]
        raise DataError(
            f"{label} failed on one of its values: {kind}{_line_of(error)}. try_cast and try give NULL for such a value"
        ) from None


def _line_of(error: Exception) -> str:
    found = re.search(r"^LINE (\d+):", str(error), re.MULTILINE)
    return f", at line {found[1]} of the SELECT" if found else ""
