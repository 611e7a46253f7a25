"""The catalogue and the blocklist as the build of a day reads them."""

from serpmart.base.tables import Column, Table

_ITEM_ID = Column("item_id", "string")
# Both are clipped to the staged window, so neither is ever NULL.
_VALIDITY = (
    Column("valid_from_us", "bigint", "Microseconds since the epoch, inclusive."),
    Column("valid_to_us", "bigint", "Exclusive."),
)

ITEMS = Table(
    "ref_items",
    "A live item while nothing about it changed. An item's versions never overlap.",
    (
        _ITEM_ID,
        Column("parent_item_id", "string"),
        Column("category", "string", "The first, if the item has several. So is each attribute's value."),
        Column("categories", "list", "All of them, in lower case."),
        Column("price", "double", "In one currency for all items, or NULL."),
        Column("attributes", "map", "The other attributes, by their names in lower case."),
        *_VALIDITY,
    ),
    day_column=None,
)

BLOCKLIST = Table(
    "ref_blocklist",
    "A line of the blocklist, while it is in force. Lines may overlap.",
    (
        Column("item_id", "string", "NULL where the line blocks by attribute."),
        Column("attributes", "map", "What a catalogue item must all have to be blocked; NULL for a line with an id."),
        Column("reason", "string"),
        *_VALIDITY,
    ),
    day_column=None,
)

BLOCKED_ITEMS = Table(
    "ref_blocked_items",
    "An item while a line of the blocklist covers it, by id or by attribute. An item's rows may overlap.",
    (_ITEM_ID, Column("reason", "string"), *_VALIDITY),
    day_column=None,
)

INDEXING = Table(
    "ref_indexing",
    "An item reaching the search index.",
    (
        _ITEM_ID,
        Column("indexed_us", "bigint"),
        Column("changed_us", "bigint", "Its updated_at, else its created_at."),
    ),
    day_column=None,
)

INPUTS = Table(
    "ref_inputs",
    "Since when each of items, blocklist and indexed_at is known. It distinguishes an empty list from no list.",
    (Column("input", "string"), Column("valid_from_us", "bigint")),
    day_column=None,
)

REFERENCE_TABLES = {table.name: table for table in (ITEMS, BLOCKLIST, BLOCKED_ITEMS, INDEXING, INPUTS)}
