"""Judgments and runs in every format but TREC's."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from serpmart.config.inputs import Reading
from serpmart.engines.sql import identifier
from serpmart.errors import DataError, UsageError
from serpmart.ingest import parse
from serpmart.ingest.content import FAULT, TEXT, Content, block, fold
from serpmart.ingest.layout import select_text, show_block
from serpmart.ingest.reading import Wanted, explained, locate, open_content
from serpmart.offline import nested
from serpmart.offline.roles import ITEM_COLUMNS, JUDGMENTS, QUERY_COLUMNS, QUERY_ID_COLUMNS, Role
from serpmart.offline.trec import first_line, numbered_lines

TABLE = "given_rows"


def load(
    db: duckdb.DuckDBPyConnection, source: Any, role: Role, note: Callable[[str], None], reading: Reading | None
) -> bool:
    """Fill TABLE with query, query_id, item_id and value, and tell whether there are ids beside the queries."""
    reading = reading or Reading()
    with explained():
        document = nested.read_document(source) if isinstance(source, Path) else source
        if isinstance(document, Mapping):
            content, reading = nested.as_content(document, role), Reading()
        elif isinstance(source, Path):
            known = (*QUERY_COLUMNS, *QUERY_ID_COLUMNS, *ITEM_COLUMNS, *role.value_columns)
            content = open_content(db, source, Wanted(optional=known), reading, all_keys=True)
        else:
            content = _frame_content(source)
        db.execute(
            f"""create or replace temp table {TABLE}
            (query varchar, query_id varchar, item_id varchar, value double, fault varchar, cells varchar[])"""
        )
        if not content.names:
            if isinstance(source, Path) and (first := first_line(source))[1].strip(" []"):
                raise DataError(f"line {first[0]} starts neither JSON nor a table: {first[1][:120]!r}")
            return False
        names, items, values = _choose_columns(content, role, reading, note)
        layout = locate(content, Wanted(required=(*names, items, *values), numbers=values), reading)
        for rows in content.blocks():
            show_block(db, rows.combine_chunks())
            parsed = _parsed(select_text(db, layout), role, names, items, values)
            db.execute(f"insert into {TABLE} {parsed}")
        db.execute("drop view if exists block")
    _refuse_faults(db, source if document is None and (content.is_delimited or content.is_json) else None)
    ((blank,),) = db.execute(f"select count(*) from {TABLE} where value is null and item_id is not null").fetchall()
    if blank:
        note(f"{blank:,} rows have no grade, and count as unjudged.")
    return len(names) > 1


def _frame_content(frame: Any) -> Content:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"Judgments and runs are paths, pandas frames or dicts, not {type(frame).__name__}.")
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame.columns])
    columns = [column.astype("string") if column.dtype == object else column for _, column in frame.items()]
    rows = block([pa.array(column, from_pandas=True) for column in columns], len(frame))
    return Content(tuple(map(str, frame.columns)), lambda: iter([rows]))


def _choose_columns(
    content: Content, role: Role, reading: Reading, note: Callable[[str], None]
) -> tuple[list[str], str, list[str]]:
    """The columns of the query (its text, its id or both), of the item and of the number."""
    present = set(map(fold, content.names))

    def first(candidates: Sequence[str]) -> list[str]:
        mapped = [name for name in candidates if name in reading.columns]
        return (mapped or [name for name in candidates if fold(name) in present])[:1]

    texts, items, values = first(QUERY_COLUMNS), first(ITEM_COLUMNS), first(role.value_columns)
    # Beside a query's text, a user is who judged it.
    names = texts + first([name for name in QUERY_ID_COLUMNS if not (texts and name.startswith("user"))])
    if role is JUDGMENTS and not values and content.names[:2] == ("query", "docid"):
        # Quepid exports a book with a column for each judge.
        values = [name for name in content.names[2:] if name]
        note(f"each grade is the mean of the columns {', '.join(values)}.")
    wanted = {"query (or query_id, user_id)": names, "item_id": items, " or ".join(role.value_columns[:2]): values}
    if lacking := [name for name, found in wanted.items() if not found]:
        found = ", ".join(name[:40] for name in content.names[:40])
        raise DataError(f"it has no column {', nor '.join(lacking)}. It has: {found}")
    return names, items[0], values


def _parsed(text: str, role: Role, names: list[str], items: str, values: list[str]) -> str:
    query, *query_id = [parse.label(name) if name in QUERY_COLUMNS else parse.id_text(name) for name in names]
    cells = [identifier(name) for name in values]
    numbers = ", ".join(map(parse.number, cells))
    is_unreadable = " or ".join(
        f"case when numbers[{n}] is null then not {parse.is_missing(cell)} else false end"
        for n, cell in enumerate(cells, 1)
    )
    value = "list_avg(numbers)" if len(cells) > 1 else "-numbers[1]" if values == ["rank"] else "numbers[1]"
    shown = ", ".join([f"if({FAULT} is null, null, {TEXT})", *names, items, *cells])
    # A query with nothing beside it is one that has no ratings, or no results.
    return f"""
        select parsed_query, parsed_id, parsed_item, {value} as parsed_value,
            case
                when {FAULT} is not null then {FAULT}
                when {is_unreadable} then 'the {role.value if len(cells) > 1 else values[0]} is not a number'
                when parsed_query is null then 'there is no query'
                when parsed_item is null then case when parsed_value is not null then 'there is no usable item id' end
                when parsed_value is null and {role is not JUDGMENTS} then 'there is no {role.value}'
            end as parsed_fault,
            case when parsed_fault is not null then [{shown}] end
        from (
            select *, {query} as parsed_query, {query_id[0] if query_id else "null"} as parsed_id,
                {parse.id_text(items)} as parsed_item, [{numbers}] as numbers
            from ({text})
        )"""


def _refuse_faults(db: duckdb.DuckDBPyConnection, text_file: Path | None) -> None:
    first = f"select rowid, fault, cells from {TABLE} where fault is not null order by rowid limit 1"
    for row, fault, (whole, *cells) in db.execute(first).fetchall():
        cells = [cell for cell in cells if cell]
        where = f"row {row + 1}"
        if text_file:
            # Titles, blank lines and wrapped cells put a row below its own number.
            lines = islice(numbered_lines(text_file), 0 if whole else row, None)
            matching = (n for n, line in lines if (line == whole if whole else all(cell in line for cell in cells)))
            where = next((f"line {number}" for number in matching), where)
        raise DataError(f"{where}: {fault}, in {(whole or ', '.join(cells))[:120]!r}")
