"""The stored form of the logs: what ingest writes and the staging models read.

Rows are typed and renamed but not interpreted. Repeats are kept, and every setting that defines a metric (the zone,
placeholder ids, event kinds, kana folding) is applied when a day is built, so that changing one needs no new delivery.
Empty text is NULL. A file that was stored before a column was added lacks it, and it reads as NULL.
"""

from serpmart.base.tables import Column, Table

_EVERY_ROW = (
    Column("row_id", "bigint", "Tells one stored row from every other, its repeats included. Never orders rows."),
    Column("delivery_id", "string"),
    Column("logged_us", "bigint", "Microseconds since the epoch; of the wall clock where `has_zone` is false."),
    Column("has_zone", "boolean"),
)
_WHO = (Column("user_id", "string"), Column("client_id", "string"), Column("session_id", "string"))
_WHERE = (
    Column("position", "int", "From 1, unless `position_group` is set."),
    Column("position_group", "string", "The application, where it is unknown whether it counts from 0 or 1."),
)
_UNREADABLE = Column("unreadable", "list", "The input's columns whose cells could not be read; NULL for none.")

SEARCHES = Table(
    "raw_searches",
    "A results page served.",
    (
        *_EVERY_ROW,
        Column("serp_id", "bigint", "64 bits of the MD5 of search_id, surface, page, query and logged_us."),
        Column("search_id", "string"),
        *_WHO,
        Column("query_raw", "string"),
        Column("query", "string", "After NFKC, lower-casing and collapsing white space."),
        Column("item_ids", "list", "NULL where no list was logged."),
        Column("item_count", "int", "The length of item_ids, so that most models needn't read the list."),
        Column("list_key", "bigint", "A hash of item_ids."),
        Column("total_hits", "bigint"),
        Column("page", "int", "From 1, never NULL."),
        Column("page_size", "int"),
        Column("page_offset", "int"),
        Column("filters", "string", "The same text for the same filters, NULL for none."),
        Column("sort", "string"),
        Column("surface", "string", "Never NULL."),
        Column("latency_ms", "double"),
        Column("is_failed", "boolean", "Never NULL."),
        Column("user_agent", "string"),
        Column("ranker", "string"),
        Column("experiments", "map", "Experiment to variant, sorted by key; NULL for none."),
        Column("teams", "list"),
        Column("segments", "map", "Segment name to value, sorted by key; NULL for none."),
        _UNREADABLE,
    ),
    day_column=None,
)

IMPRESSIONS = Table(
    "raw_impressions",
    "A shown item. Its time is NULL where none was logged.",
    (
        *_EVERY_ROW,
        Column("search_id", "string"),
        Column("surface", "string"),
        Column("page", "int", "As logged: it counts from where the searches' pages do."),
        *_WHERE,
        Column("item_id", "string"),
        Column("is_viewed", "boolean"),
        Column("team", "string"),
        Column("propensity", "double"),
        _UNREADABLE,
    ),
    day_column=None,
)

EVENTS = Table(
    "raw_events",
    "Something a user did.",
    (
        *_EVERY_ROW,
        Column("fields_key", "bigint", "64 bits of the MD5 of the columns from event_id to line_id."),
        Column("event_id", "string"),
        Column("type", "string", "In lower case."),
        *_WHO,
        Column("search_id", "string"),
        Column("item_id", "string"),
        *_WHERE,
        Column("dwell_ms", "double"),
        Column("order_id", "string"),
        Column("quantity", "double"),
        Column("revenue", "double"),
        Column("line_id", "string"),
        Column("currency", "string", "An ISO 4217 code, or a sign that several currencies share, such as $."),
        _UNREADABLE,
    ),
    day_column=None,
)

PREDICTIONS = Table(
    "raw_predictions",
    "A predicted rating or score.",
    (
        *_EVERY_ROW,
        Column("model", "string", "Never NULL."),
        Column("user_id", "string"),
        Column("item_id", "string"),
        Column("predicted", "double"),
        Column("actual", "double"),
    ),
    day_column=None,
)

LOG_TABLES = {"searches": SEARCHES, "impressions": IMPRESSIONS, "events": EVENTS, "predictions": PREDICTIONS}
