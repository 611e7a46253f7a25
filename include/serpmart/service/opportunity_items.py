"""The items that the work list must not ask to rank higher: blocked, removed or out of stock."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from serpmart.base.days import day_end, day_start
from serpmart.engines.sql import is_in, literal
from serpmart.marts.mart import SpanContext
from serpmart.storage import reference
from serpmart.storage.chunk import Chunk

_STOCK_COLUMNS = ("availability", "available", "in_stock", "stock", "stock_status", "inventory", "在庫", "在庫数")
# In lower case, without spaces and underscores.
_NO_STOCK = (
    "false",
    "no",
    "outofstock",
    "soldout",
    "discontinued",
    "なし",
    "在庫なし",
    "在庫切れ",
    "売り切れ",
    "品切れ",
)
_HAS_NO_STOCK = " or ".join(
    f"try_cast({cell} as double) <= 0 or " + is_in(f"replace(replace(lower({cell}), ' ', ''), '_', '')", _NO_STOCK)
    for cell in (f"attributes[{literal(name)}]" for name in _STOCK_COLUMNS)
)


def name_unavailable_items(context: SpanContext, first: date, last: date) -> None:
    """Name `work_unavailable`, from the items of `work_judgments`.

    They were blocked at some time of the last day or shown while blocked since the first, or are not on sale as the
    last day ends. A product whose variants all have no stock has none.
    """
    engine, zone = context.engine, context.settings.zone
    end_us = day_end(last, zone)
    context.published.attach("mart_blocked_item_daily", first, last, "work_shown_blocked")
    with TemporaryDirectory() as folder:
        chunk = Chunk(Path(folder), [last], 0)
        reference.stage(context.workspace, day_start(last, zone), end_us, chunk)
        for name in ("ref_items", "ref_blocked_items"):
            table = reference.REFERENCE_TABLES[name]
            engine.attach(table, chunk.files(table), f"work_{name}")
        found = engine.frame(f"""
            with live as (
                select item_id, parent_item_id, coalesce({_HAS_NO_STOCK}, false) as is_out
                from work_ref_items where valid_to_us >= {end_us}
            ),
            own as (select item_id, is_out from live),
            variants as (select parent_item_id as item_id, bool_and(is_out) as are_out from live group by 1),
            blocked as (select item_id from work_ref_blocked_items union select item_id from work_shown_blocked)
            select item_id
            from (select distinct item_id from work_judgments) as judged
            left join own using (item_id)
            left join variants using (item_id)
            left join (select item_id, true as is_blocked from blocked) as listed using (item_id)
            cross join (select count(*) > 0 as has_catalogue from work_ref_items) as catalogue
            where is_blocked or is_out or are_out or (has_catalogue and is_out is null and are_out is null)""")
    engine.put("work_unavailable", found.astype("string"))
