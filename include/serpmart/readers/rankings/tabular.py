"""Judgments and runs in every format but TREC's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from serpmart.base.errors import DataError, UsageError
from serpmart.config.inputs import Reading
from serpmart.engines.sql import identifier
from serpmart.readers import parse
from serpmart.readers.content import FAULT, TEXT, Content, block, fold
from serpmart.readers.layout import Layout, register_block, select_text
from serpmart.readers.rankings import nested
from serpmart.readers.rankings.plain import unescaped
from serpmart.readers.rankings.roles import (
    ITEM_COLUMNS,
    JUDGMENTS,
    MODEL_COLUMN,
    QUERY_COLUMNS,
    QUERY_ID_COLUMNS,
    RANK_COLUMNS,
    Role,
)
from serpmart.readers.rankings.trec import first_line, numbered_lines
from serpmart.readers.reading import Wanted, explained, list_columns, locate, open_content

_TABLE = "given_rows"
_QUEPID_DETAILED = ("Team Name", "Case Name", "Case ID", "Query Text", "Doc ID")


@dataclass(frozen=True)
class _Columns:
    names: list[str]  # the query's text, its id or both
    items: str
    values: list[str]
    models: list[str]  # MODEL_COLUMN, if there is one


def read(
    db: duckdb.DuckDBPyConnection,
    source: Any,
    role: Role,
    store: Callable[[str, bool], object],
    note: Callable[[str], None],
    reading: Reading | None,
) -> None:
    """Call `store` with a query of query, query_id, item_id, value and is_model, and whether there are query ids.

    Most files have a value in every cell, and go to `store` in one pass. That query fails on the first row of any other
    kind, and the file is then read again, to separate blank cells from errors.
    """
    reading = reading or Reading()
    with explained():
        document = nested.read_document(source) if isinstance(source, Path) else source
        if isinstance(document, Mapping):
            content, reading = nested.as_content(document, role), Reading()
        elif isinstance(source, Path):
            known = (*QUERY_COLUMNS, *QUERY_ID_COLUMNS, *ITEM_COLUMNS, *role.value_columns)
            content = open_content(db, source, Wanted(optional=known), reading, all_keys=True)
        else:
            content = frame_content(source)
        if content.names[:5] == _QUEPID_DETAILED and "Rating" in content.names and not reading.columns:
            # The product's own fields follow, under any names.
            content = replace(content, names=content.names[: content.names.index("Rating") + 1])
        db.execute(
            f"""create or replace temp table {_TABLE}
            (query varchar, query_id varchar, item_id varchar, is_model bool, numbers double[], fault varchar,
                cells varchar[])"""
        )
        kept = f"""from (select query, query_id, item_id, unnest(numbers) as value, is_model from {_TABLE})
            where value is not null"""
        if not content.names:
            if isinstance(source, Path) and (first := first_line(source))[1].strip(" []"):
                raise DataError(f"line {first[0]} starts neither JSON nor a table")
            store(kept, False)
            return
        columns = _choose_columns(content, role, reading, note)
        wanted = Wanted(
            required=(*columns.names, columns.items, *columns.values, *columns.models), numbers=columns.values
        )
        layout, has_ids = locate(content, wanted, reading), len(columns.names) > 1
        if _streamed(db, content, layout, columns, lambda rows: store(rows, has_ids)):
            return
        for rows in content.blocks():
            register_block(db, rows.combine_chunks())
            text = _without_escapes(select_text(db, layout), content, columns)
            db.execute(f"insert into {_TABLE} {_parsed(text, role, columns)}")
        db.execute("drop view if exists block")
    is_text_file = document is None and (content.is_delimited or content.is_json)
    _refuse_faults(db, source if is_text_file else None, content.is_grid)
    is_blank = "list_count(numbers) = 0 and item_id is not null"
    ((blank,),) = db.execute(f"select count(*) from {_TABLE} where {is_blank}").fetchall()
    if blank:
        note(f"{blank:,} rows have no grade, and count as unjudged.")
    store(kept, has_ids)
    db.execute(f"drop table {_TABLE}")


def _streamed(
    db: duckdb.DuckDBPyConnection, content: Content, layout: Layout, columns: _Columns, store: Callable[[str], object]
) -> bool:
    """Store the rows in one pass. Return False if any row has a blank cell or an error."""
    blocks = content.blocks()
    if len(columns.values) > 1 or (first := next(blocks, None)) is None:
        return False
    number, typed = parse.number(identifier(columns.values[0])), ""
    column, *steps = dict(layout.sources)[columns.values[0]][0]
    if not layout.is_json and not steps and first[index := layout.names.index(column)].type == pa.float64():
        # Printing a double and reading it back would cost more than all the rest.
        number, typed = "typed", f"if(isfinite(c{index}), c{index}, null) as typed,"
    is_whole = f"{FAULT} is null and parsed_query is not null and parsed_item is not null and number is not null"
    batches = (batch for rows in chain([first], blocks) for batch in rows.to_batches())
    register_block(db, pa.RecordBatchReader.from_batches(first.schema, batches))
    text = _without_escapes(select_text(db, layout, typed), content, columns)
    try:
        store(f"""
            select parsed_query as query, parsed_id as query_id, parsed_item as item_id,
                if({is_whole}, {_signed("number", columns)}, error('not whole')) as value, is_model
            from (select {FAULT}, {_keys(columns)}, {number} as number from ({text}))""")
    except duckdb.InvalidInputException:
        return False
    finally:
        db.unregister("block")
    return True


def frame_content(frame: Any) -> Content:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"Judgments and runs are paths, pandas frames or dicts, not {type(frame).__name__}.")
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame.columns])
    columns = [column.astype("string") if column.dtype == object else column for _, column in frame.items()]
    rows = block([pa.array(column, from_pandas=True) for column in columns], len(frame))
    return Content(tuple(map(str, frame.columns)), lambda: iter([rows]))


def _choose_columns(content: Content, role: Role, reading: Reading, note: Callable[[str], None]) -> _Columns:
    present = set(map(fold, content.names))

    def first(candidates: Sequence[str]) -> list[str]:
        mapped = [name for name in candidates if name in reading.columns]
        return (mapped or [name for name in candidates if fold(name) in present])[:1]

    texts, items, values = first(QUERY_COLUMNS), first(ITEM_COLUMNS), first(role.value_columns)
    # If there is query text, a user column names the judge, and not the query.
    names = texts + first([name for name in QUERY_ID_COLUMNS if not (texts and name.startswith("user"))])
    if role is JUDGMENTS and not values and content.names[:2] == ("query", "docid"):
        # Quepid exports a book with a column for each judge.
        values = [name for name in content.names[2:] if name]
        note(f"each grade is the mean of the columns {', '.join(values)}.")
    wanted = {"query (or query_id, user_id)": names, "item_id": items, " or ".join(role.value_columns[:2]): values}
    if missing := [name for name, found in wanted.items() if not found]:
        found = list_columns(content, [*names, *items, *values])
        raise DataError(f"it has no column {', nor '.join(missing)}. {found}")
    return _Columns(names, items[0], values, first([MODEL_COLUMN]))


def _without_escapes(text: str, content: Content, columns: _Columns) -> str:
    cells = ", ".join(f"{unescaped(name)} as {name}" for name in (*columns.names, columns.items))
    return f"select * replace ({cells}) from ({text})" if content.is_delimited else text


def _keys(columns: _Columns) -> str:
    query, *query_id = [parse.label(name) if name in QUERY_COLUMNS else parse.id_text(name) for name in columns.names]
    return f"""{query} as parsed_query, {query_id[0] if query_id else "cast(null as varchar)"} as parsed_id,
        {parse.id_text(columns.items)} as parsed_item,
        {f"{parse.text(MODEL_COLUMN)} is not null" if columns.models else "false"} as is_model"""


def _signed(number: str, columns: _Columns) -> str:
    return f"-{number}" if columns.values[0] in RANK_COLUMNS else number


def _parsed(text: str, role: Role, columns: _Columns) -> str:
    cells = [identifier(name) for name in columns.values]
    numbers = ", ".join(map(parse.number, cells))
    is_unreadable = " or ".join(
        f"case when numbers[{n}] is null then not {parse.is_missing(cell)} else false end"
        for n, cell in enumerate(cells, 1)
    )
    values = "numbers" if len(cells) > 1 else f"[{_signed('numbers[1]', columns)}]"
    shown = ", ".join([f"if({FAULT} is null, null, {TEXT})", *columns.names, columns.items, *cells])
    # A row with only a query means that the query has no ratings, or no results.
    return f"""
        select parsed_query, parsed_id, parsed_item, is_model, {values} as parsed_values,
            case
                when {FAULT} is not null then {FAULT}
                when {is_unreadable} then 'the {role.value if len(cells) > 1 else columns.values[0]} is not a number'
                when parsed_query is null then 'there is no query'
                when parsed_item is null then case when list_count(numbers) > 0 then 'there is no usable item id' end
                when list_count(numbers) = 0 and {role is not JUDGMENTS} then 'there is no {role.value}'
            end as parsed_fault,
            case when parsed_fault is not null then [{shown}] end
        from (select *, {_keys(columns)}, [{numbers}] as numbers from ({text}))"""


def _refuse_faults(db: duckdb.DuckDBPyConnection, text_file: Path | None, has_header: bool) -> None:
    first = f"select rowid, fault, cells from {_TABLE} where fault is not null order by rowid limit 1"
    for row, fault, (whole, *cells) in db.execute(first).fetchall():
        cells = [cell for cell in cells if cell]
        where = f"row {row + 1}" + " below the header" * has_header
        if text_file:
            # Search for the line: titles, blank lines and cells with line breaks make its number higher than the row's.
            lines = islice(numbered_lines(text_file), 0 if whole else row, None)
            matching = (n for n, line in lines if (line == whole if whole else all(cell in line for cell in cells)))
            where = next((f"line {number}" for number in matching), where)
        raise DataError(f"{where}: {fault}")
