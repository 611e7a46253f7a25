"""Writing a replay's run, in the format that the file's name gives."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from serpmart.base.errors import DataError, UsageError
from serpmart.engines.duck import connect
from serpmart.offline.files import TABLE_SUFFIXES, check_folder, draft_of, write_table
from serpmart.offline.replay.queries import Query
from serpmart.readers.layout import register_block

_TREC_SUFFIXES = (".txt", ".trec", ".run")
_NOT_ONE_FIELD = re.compile(r"\s|^#")


def check_output(path: Path, queries: Sequence[Query]) -> None:
    """Refuse, before anything is sent, a file that could not be written."""
    suffix = path.suffix.lower()
    if suffix not in (*TABLE_SUFFIXES, *_TREC_SUFFIXES):
        raise UsageError(f"Give {path.name} one of the endings {', '.join(TABLE_SUFFIXES)}, or .txt for TREC's format.")
    if suffix in _TREC_SUFFIXES and any(_NOT_ONE_FIELD.search(query.id or query.name) for query in queries):
        raise UsageError(
            "TREC's format has no room for a space in a query. Write a .csv file, or add a query_id column."
        )
    check_folder(path)


def write_run(rows: pa.Table, path: Path) -> None:
    if path.suffix.lower() in _TREC_SUFFIXES:
        with draft_of(path) as draft:
            draft.write_text("".join(_trec_line(row) for row in rows.to_pylist() if row["item_id"]), encoding="utf-8")
        return
    with connect() as db:
        register_block(db, rows if rows["query_id"].null_count < len(rows) else rows.drop_columns("query_id"))
        write_table(db, "from block", path)


def _trec_line(row: dict) -> str:
    if re.search(r"\s", row["item_id"]):
        raise DataError(f"TREC's format has no room for the space in the item {row['item_id']!r}. Write a .csv file.")
    return f"{row['query_id'] or row['query']} Q0 {row['item_id']} {row['rank']} {-row['rank']} replay\n"
