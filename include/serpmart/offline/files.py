"""Writing the tables that the offline commands give to one another."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from serpmart.base.durable import swap_in
from serpmart.base.errors import UsageError
from serpmart.publish.export import save

TABLE_SUFFIXES = (".csv", ".json", ".parquet", ".xlsx")


def check_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent} to write {path.name} in.")


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file to write, which then replaces `path`, so that no reader sees a part of it."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        yield draft
        swap_in(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_table(db: duckdb.DuckDBPyConnection, query: str, path: Path | None) -> None:
    """Write a query's rows in their order, in the format of the file's suffix. Without a file, print them as CSV."""
    db.execute("set preserve_insertion_order = true")
    if path is None:
        save(db, db.sql(query), "csv", None)
        return
    with draft_of(path) as draft:
        save(db, db.sql(query), path.suffix.lower().removeprefix("."), draft)
