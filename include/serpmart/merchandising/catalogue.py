"""`dim_item`: the catalogue as the last published day ends."""

from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from serpmart.base.days import day_end, day_start
from serpmart.base.tables import Column, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, Restated, SpanContext, SpanningMart
from serpmart.storage import reference
from serpmart.storage.chunk import Chunk

# An item that left the catalogue stays this long. The limit keeps the nightly cost constant.
REMEMBERED_DAYS = 30
_OF_VARIANT = "A product that is listed only through its variants has one of theirs."

DIM_ITEM = Table(
    "dim_item",
    f"Each item as the last published day ends, with those that were removed in the {REMEMBERED_DAYS} days before.",
    (
        Column("item_id", "string", "The item."),
        Column("parent_item_id", "string", "For a variant, the item that results show."),
        Column("title", "string", f"Its name. {_OF_VARIANT}"),
        Column("url", "string", "Its page, if that is an http or https address."),
        Column("image_url", "string", "Its picture, likewise."),
        Column("category", "string", "The first, if it has several."),
        Column("brand", "string", "The catalogue's attribute of this name."),
        Column("seller", "string", "Likewise."),
        Column("price", "double", "In one currency for all items."),
        Column(
            "status",
            "string",
            "The first that applies: blocked, not_in_catalogue, removed, out_of_stock, not_indexed or live.",
        ),
        Column("blocked_reason", "string", "The blocklist's reason, if it was blocked at any time of the last day."),
        Column("last_blocked_at", "timestamp", "When that block ended, or the day did."),
        Column("removed_at", "timestamp", "When it left the catalogue."),
        Column("indexed_at", "timestamp", "When it last reached the search index."),
    ),
    key=("item_id",),
    day_column=None,
)


def marts(settings: Settings) -> list[Mart]:
    return [SpanningMart(DIM_ITEM, _dim_item)]


def _dim_item(context: SpanContext) -> Restated:
    engine, published, zone = context.engine, context.published.days, context.settings.zone
    if not published:
        return Restated(None, engine.no_rows(DIM_ITEM))
    last = published[-1]
    start_us, end_us = day_start(last - timedelta(days=REMEMBERED_DAYS), zone), day_end(last, zone)
    with TemporaryDirectory() as folder:
        chunk = Chunk(Path(folder), [last], 0)
        reference.stage(context.workspace, start_us, end_us, chunk, only_latest_indexing=True)
        for table in reference.REFERENCE_TABLES.values():
            engine.attach(table, chunk.files(table), f"recent_{table.name}")
        engine.cache("last_catalogue", context.sql(DIM_ITEM.name, last_day_us=day_start(last, zone), end_us=end_us))
    return Restated(None, "select * from last_catalogue")
