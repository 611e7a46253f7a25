"""Logs of another shape: `selects/<folder>/<input>.sql` turns each file of `inbox/<folder>` into rows of that input."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from serpmart.config.inputs import Reading
from serpmart.engines.sql import literal
from serpmart.errors import DataError
from serpmart.ingest.content import FAULT, TEXT, Content, block
from serpmart.ingest.reading import Wanted, read_table
from serpmart.ingest.store import database
from serpmart.workspace import Workspace

_BLOCK_ROWS = 50_000


class Reshaping:
    """One file as the view `delivery`, in a database that can reach no other file."""

    def __init__(self, db: duckdb.DuckDBPyConnection, path: Path, name: str, reading: Reading) -> None:
        self._db = db
        self.has_columns = bool(read_table(db, "lines", path, Wanted(), reading, keep_others=True))
        db.execute(f"""
            create or replace temp view delivery as
            select * exclude ({FAULT}, {TEXT}), {TEXT} as row_json, {literal(name)} as file_name
            from lines where {FAULT} is null""")

    def faults(self) -> pa.Table:
        """The lines that no SELECT sees, because they couldn't be split into columns."""
        rows = self._db.sql(f"select {FAULT}, {TEXT} from lines where {FAULT} is not null").to_arrow_table()
        return block([], len(rows), rows[FAULT], rows[TEXT])

    def result(self, label: str, query: str) -> Content:
        with _blaming(label):
            rows = self._db.sql(query)

        def blocks() -> Iterator[pa.Table]:
            with _blaming(label):
                rows.create("selected")
                try:
                    for batch in self._db.table("selected").to_arrow_reader(_BLOCK_ROWS):
                        yield block(batch.columns, len(batch))
                finally:
                    self._db.execute("drop table selected")

        return Content(tuple(rows.columns), blocks)


def closed_database(workspace: Workspace) -> duckdb.DuckDBPyConnection:
    """A result that depended on other files would go stale unnoticed."""
    db = database(workspace)
    db.execute("set enable_external_access = false; set python_enable_replacements = false")
    return db


@contextmanager
def _blaming(label: str) -> Iterator[None]:
    try:
        yield
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError, duckdb.PermissionException) as error:
        raise DataError(f"{label} failed on it: {error}") from None
