"""Reading the queries to replay."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from serpmart.base.errors import DataError
from serpmart.engines.duck import connect
from serpmart.readers import parse
from serpmart.readers.rankings import nested, tables
from serpmart.readers.rankings.roles import JUDGMENTS, QUERY_COLUMNS, USER_COLUMNS
from serpmart.readers.rankings.sources import Reader

_COLUMNS = tables.Columns(
    {"query": (*QUERY_COLUMNS, *USER_COLUMNS)}, {"query_id": ("query_id", "qid", "topic"), "typed": ("typed",)}
)


@dataclass(frozen=True)
class Query:
    name: str  # as judgments and weights know it
    id: str | None
    text: str  # to send


def read_queries(path: Path) -> tuple[list[Query], list[str]]:
    """Return the distinct queries of a table, or of judgments in JSON, and notes for the user."""
    with TemporaryDirectory(prefix="serpmart-") as scratch, connect(Path(scratch)) as db:

        def keep(rows: str, found: list[str]) -> None:
            cells = f"{parse.label('query')} as query, {parse.id_text('query_id')}, {parse.label('typed')}"
            db.execute(f"create or replace table given (query, query_id, typed) as select {cells} from ({rows})")

        with Reader(db, Path(scratch), print).opened(path, str(path)) as file:
            document = nested.read_document(file)
            tables.read(db, file if document is None else nested.as_content(document, JUDGMENTS), _COLUMNS, keep)
        ((blank,),) = db.execute("select count(*) from given where query is null").fetchall()
        rows = db.execute("""
            select query, query_id, coalesce(min(typed), query) from given where query is not null
            group by query, query_id order by try_cast(query_id as bigint), query_id, query""").fetchall()
    queries = [Query(*row) for row in rows]
    if not queries:
        raise DataError(f"{path} holds no queries.")
    # A run would list such a query's items twice, or two lists under one id.
    if repeated := _repeated([query.name for query in queries]):
        raise DataError(f"{path}: {repeated!r} has several ids. Give it one, or remove the column of ids.")
    if repeated := _repeated([query.id for query in queries if query.id]):
        raise DataError(f"{path}: the id {repeated!r} has several queries. Give each its own.")
    return queries, [f"{path}: {blank:,} rows have no query, and are left out."] if blank else []


def _repeated(values: list[str]) -> str | None:
    return next((value for value, count in Counter(values).items() if count > 1), None)
