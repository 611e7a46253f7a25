"""The texts that a judge reads: those of items and of queries."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

import duckdb

from serpmart.base.errors import DataError, UsageError
from serpmart.readers import parse
from serpmart.readers.rankings.roles import ITEM_COLUMNS, QUERY_COLUMNS
from serpmart.readers.rankings.sources import Reader
from serpmart.readers.rankings.tables import Columns
from serpmart.storage.reference.store import open_store
from serpmart.storage.reference.versions import Window
from serpmart.workspace import Workspace

# Other columns may hold costs or sellers' details, so they are read only if the user names them.
TEXT_COLUMNS = (
    *("title", "name", "item_name", "product_name", "商品名"),
    *("description", "商品説明", "text", "contents", "body", "category", "brand"),
)
LONGEST_TEXT = 2000
_QUERIES = Columns(
    {"query": (*QUERY_COLUMNS, "text")},
    {"query_id": ("query_id", "qid", "topic", "id"), "weight": ["weight"]},
    ["weight"],
)


def texts_from_table(
    db: duckdb.DuckDBPyConnection, reader: Reader, path: Path, columns: Sequence[str], items: Collection[str]
) -> dict[str, str]:
    """The text of each of these items that has any. If an item has several rows, the last one counts."""
    names = {f"text_{number}": column for number, column in enumerate(columns or TEXT_COLUMNS)}
    texts: dict[str, str] = {}

    def store(rows: str, found: list[str]) -> None:
        _check_columns(columns, [column for name, column in names.items() if name in found])
        fields = ", ".join(map(parse.text, names))
        cells = f"select {parse.id_text('item_id')} as item, [{fields}], row_number() over () as row_no from ({rows})"
        texts.update(
            _joined(
                db.execute(f"from ({cells}) where item in (select unnest(?)) order by row_no", [list(items)]).fetchall()
            )
        )

    wanted = Columns({"item_id": (*ITEM_COLUMNS, "id")}, {name: [column] for name, column in names.items()})
    reader.read_table(path, str(path), wanted, store)
    return texts


def texts_from_catalogue(
    db: duckdb.DuckDBPyConnection, workspace: Workspace, columns: Sequence[str], items: Collection[str]
) -> dict[str, str]:
    """The same from the workspace's catalogue, as it is now."""
    now = time.time_ns() // 1000
    wanted = [column.lower() for column in columns or TEXT_COLUMNS]
    with open_store(workspace) as store:
        if not store.files():
            raise UsageError("The workspace has no catalogue. Put one in inbox/items and run it, or give --items.")
        current = Window(db, store, workspace.settings.zone, now, now + 1).items()
        rows = db.execute(
            f"select item_id, attributes, category from ({current}) where item_id in (select unnest(?))",
            [list(items)],
        ).fetchall()
        _check_columns(columns, [name for name in wanted if name in {*store.manifest.attributes, "category"}])
    fields: dict[str, Mapping[str, str]] = {item: {**(own or {}), "category": category} for item, own, category in rows}
    return _joined((item, [own.get(name) for name in wanted]) for item, own in fields.items())


def read_queries(db: duckdb.DuckDBPyConnection, reader: Reader, path: Path | None) -> None:
    """Create the table `query_texts`, which is empty without a file."""
    db.execute("create table query_texts (query varchar, query_id varchar, weight double)")
    if path:
        cells = f"{parse.label('query')}, {parse.id_text('query_id')}, {parse.number('weight')}"
        reader.read_table(
            path,
            str(path),
            _QUERIES,
            lambda rows, _: db.execute(f"insert into query_texts select {cells} from ({rows})"),
        )


def _check_columns(asked: Sequence[str], found: Sequence[str]) -> None:
    if missing := [name for name in asked if name not in found and name.lower() not in found]:
        raise DataError(f"The items have no column {', '.join(missing)}.")
    if not found:
        raise DataError(f"The items have none of the columns {', '.join(TEXT_COLUMNS)}. Name yours with --text.")


def _joined(rows: Iterable[tuple]) -> dict[str, str]:
    """Join each item's fields, a line each. A field that another starts with, as a title may, is left out."""
    texts = {}
    for item, cells, *_ in rows:
        fields = list(dict.fromkeys(filter(None, cells)))
        kept = [field for field in fields if not any(other.startswith(f"{field} ") for other in fields)]
        texts[item] = "\n".join(kept)[:LONGEST_TEXT]
    return {item: text for item, text in texts.items() if text}
