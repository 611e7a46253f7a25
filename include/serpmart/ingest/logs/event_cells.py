"""Cells of an event that hold several values: a list of items, and an amount with its currency.

Both are split while they are still text, and only in blocks that have such cells.
"""

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.engines.sql import literal
from serpmart.readers import parse
from serpmart.readers.layout import fetch_block, register_block
from serpmart.readers.wanted import FAULT

MAX_EVENT_ITEMS = 1_000

_LIST = r"""(?s)^\s*\[\s*(["'\d{].*)?\]\s*$"""
_FOR_EACH_ITEM = ("search_id", "line_id", "position", "quantity", "revenue")
_NO_CURRENCY = literal(r"[(（]税込み?[)）]|[\p{Zs}\s()+\-－−▲△.,．，%件個]")
_UNCLEAR_CURRENCY = "revenue has a unit that is no currency, or not the one in the currency column"


def one_row_an_item(db: duckdb.DuckDBPyConnection, texts: pa.Table) -> pa.Table:
    """A row with a list as its item_id becomes a row for each item, with the same row_id.

    A list of the same length in another column gives each item its own value. One revenue is for them all, so
    `sharers` says among how many rows to divide it. One position or quantity belongs to no item in particular.
    """
    if not _has(texts["item_id"], _LIST):
        return texts.append_column("sharers", pa.repeat(1, len(texts)))

    def listed(cell: str) -> str:
        elements = f"coalesce({parse.json_list(cell)}, try_cast({cell} as varchar[]))"
        return f"case when regexp_matches({cell}, {literal(_LIST)}) then {elements} end"

    def own(name: str, otherwise: str) -> str:
        return f"case when len({name}_list) = items then {name}_list[n] else {otherwise} end"

    def if_alone(name: str) -> str:
        return f"case when items = 1 or {name}_list is not null then {name} end"

    fault = f"""case
        when {FAULT} is not null then {FAULT}
        when len(item_list) > {MAX_EVENT_ITEMS} then 'item_id has over {MAX_EVENT_ITEMS:,} items'
        when prefix(item_list[1], '{{') then 'item_id holds objects: map it to the ids within, as in items.*.id'
    end"""
    lists = [f"{name}_list" for name in _FOR_EACH_ITEM]
    register_block(db, texts, "texts")
    return fetch_block(
        db,
        f"""
        with
            aliased as (select * replace (coalesce(position, positions) as position) from texts),
            split as (
                select *, {listed("item_id")} as item_list,
                    {", ".join(f"{listed(name)} as {name}_list" for name in _FOR_EACH_ITEM)}
                from aliased
            ),
            judged as (select * replace ({fault} as {FAULT}) from split),
            counted as (select *, if({FAULT} is null, greatest(len(item_list), 1), 1) as items from judged),
            numbered as (select *, unnest(generate_series(1, items)) as n from counted)
        select
            * exclude (item_list, items, n, {", ".join(lists)}) replace (
                if(item_list is null, item_id, item_list[n]) as item_id,
                {own("search_id", "if(search_id_list is null, search_id, null)")} as search_id,
                -- An item that is listed twice is two lines, and no repeat.
                {own("line_id", "if(list_position(item_list, item_list[n]) < n, concat(line_id, '#', n), line_id)")}
                    as line_id,
                {own("position", if_alone("position"))} as position,
                {own("quantity", if_alone("quantity"))} as quantity,
                {own("revenue", "revenue")} as revenue
            ),
            if(revenue_list is null, items, 1) as sharers
        from numbered""",
    )


def currency_apart(db: duckdb.DuckDBPyConnection, texts: pa.Table) -> pa.Table:
    """Move a sign or code from `revenue` to `currency`, and normalise the currency."""
    if not _has(texts["revenue"], r"[^\d.,-]") and not _has(texts["currency"], "."):
        return texts
    around = r"regexp_replace(revenue, '(?s)\p{Nd}(.*\p{Nd})?', ' ')"
    register_block(db, texts, "texts")
    return fetch_block(
        db,
        rf"""
        with
            marked as (
                select *,
                    case when regexp_matches(revenue, '\p{{Nd}}') and not prefix(revenue, '[')
                        then nullif(trim(regexp_replace({around}, {_NO_CURRENCY}, ' ', 'g')), '') end as marks,
                    case when not {parse.is_missing("currency")} then upper({parse.text("currency")}) end as named
                from texts
            ),
            agreed as (
                select *,
                    case when coalesce(marks, named) is not null then one_currency(concat_ws(' ', marks, named)) end
                        as code
                from marked
            )
        select
            * exclude (marks, named, code) replace (
                coalesce(code, named) as currency,
                if(marks is null, revenue, regexp_replace(revenue, '[(（]税込み?[)）]|\pL+[.,]?', '', 'g')) as revenue,
                coalesce({FAULT}, if(marks is not null and code is null, '{_UNCLEAR_CURRENCY}', null)) as {FAULT}
            )
        from agreed""",
    )


def _has(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())
