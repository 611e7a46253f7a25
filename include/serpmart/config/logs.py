"""Each kind of log: its columns, how they are parsed and stored, and what rejects a row.

The inbox folder, the settings section and the raw table of a log all follow from its entry in LOGS.
The SQL here is DuckDB's. In it, a field's name stands for its parsed value. `_first_page`, `_is_unit_price`,
`position_base` and `position_group` come from the folder's settings. A map's value is the list of its entries.
In a reason, `<advice>` says how to count from 0 in that folder.
"""

from dataclasses import dataclass, field
from typing import Literal

from serpmart.base.tables import Type

MAX_LIST_ITEMS = 10_000
MAX_POSITION = 1_000_000
MAX_PAGE = 100_000

# How a cell is parsed. `as_is` is text that keeps the white space around it.
Kind = Literal["id", "text", "as_is", "time", "integer", "number", "boolean", "list"]


@dataclass(frozen=True)
class Field:
    """A column of the user's files. It is stored under its own name, except the time, which becomes `logged_us`."""

    name: str
    kind: Kind
    value: str = ""  # the SQL for the stored value, if that is not the parsed value
    description: str = ""
    type: Type | None = None  # of the stored column, if it is not the usual one for the kind
    prepared: str = "{cell}"  # the SQL for the text to parse, if the cell may hold more than the value
    is_required: bool = False
    is_stored: bool = True
    # An unreadable cell is stored as NULL. By default it rejects the row, because NULL would be taken for a value:
    # page 1, a search that didn't fail, another user or no revenue.
    may_be_unknown: bool = False


@dataclass(frozen=True)
class Derived:
    """A stored column that is computed from the fields."""

    name: str
    type: Type
    value: str
    description: str = ""


@dataclass(frozen=True, kw_only=True)
class Log:
    name: str
    description: str
    fields: tuple[Field, ...]  # one of them has the kind `time`
    derived: tuple[Derived, ...] = ()
    checks: dict[str, str] = field(default_factory=dict)  # a SQL condition that rejects a row, and the reason
    numbered: Literal["pages", "positions"] | None = None  # what users may count from 0 or from 1
    is_traffic: bool = True  # its rows are visitors' activity, which sessions and credits are built from
    # The rest is SQL over the stored columns.
    key: tuple[str, str] | None = None  # a stored column, and the text whose MD5 gives its 64 bits
    same_row: str  # rows that agree in these and in their time count once
    # Two ways to recognise a corrected row at its time: its id, or its owner, each with the values that must agree.
    recognised_by: tuple[tuple[str, str], tuple[str, str]]
    name_limits: dict[str, tuple[str, int]] = field(default_factory=dict)  # a row's names, and the most in one day

    @property
    def time(self) -> Field:
        return next(one for one in self.fields if one.kind == "time")


def _joined(*values: str) -> str:
    return f"concat({', chr(31), '.join(values)})"


def _position_checks(lowest: int) -> dict[str, str]:
    return {
        "position = 0 and position_base = 1": "position is 0: if positions count from 0, <advice>",
        f"position not between {lowest} and {MAX_POSITION}": f"position is not between 1 and {MAX_POSITION:,}",
    }


_WHO = (Field("user_id", "id"), Field("client_id", "id"), Field("session_id", "id"))
_VISITOR = "coalesce(user_id, client_id, session_id)"
# From 1. Where the base is unknown, the position stays as it was logged, and `position_group` names the application.
_POSITION = "case when position >= 0 then position + (1 - coalesce(position_base, 1)) end"

_WITHOUT_MS = r"regexp_replace({cell}, '(?i)(\d)\s*(ms|msec|ミリ秒)\s*$', '\1')"
# Elasticsearch writes {"value": 5, "relation": "eq"}. With `gte` the value is only a bound, and stays unreadable.
_EXACT_HITS = "coalesce(try(if(({cell} ->> 'relation') = 'eq', {cell} ->> 'value', null)), {cell})"
# Printable ASCII with single spaces and no capitals is already in normal form.
_QUERY = """case when regexp_full_match(query, '[!-@\\[-~]+( [!-@\\[-~]+)*') then query
    when query <> '' then nullif(normal_query(query), '') end"""
_PAGE = """coalesce(page + 1 - _first_page, case when "offset" > 0
    then greatest("offset" // coalesce(nullif(page_size, 0), nullif(len(item_ids), 0), "offset") + 1, 2) end, 1)"""
# An empty kind is none. So is the "no" of a flag such as is_sponsored.
_KIND = "case when lower(trim({0})) not in ('', '0', 'false', 'none', 'null') then lower(trim({0})) end"
_ITEM_KINDS = f"case when len(item_kinds) > 0 then list_transform(item_kinds, lambda kind: {_KIND.format('kind')}) end"
_ARMS = "experiments_json(cast(json_array(coalesce(experiment, experiments), variant) as varchar))"
_IN_ANY_EXPERIMENT = "coalesce(experiment, experiments, variant) is not null"
_IN_ONE_EXPERIMENT = "not regexp_matches(experiment || variant, '[|[{]')"
_EXPERIMENTS = f"""case when {_IN_ONE_EXPERIMENT} then [struct_pack(key := experiment, value := variant)]
    when {_IN_ANY_EXPERIMENT}
        then map_entries(try_cast(cast(nullif({_ARMS}, '{{}}') as json) as map(varchar, varchar))) end"""

SEARCHES = Log(
    name="searches",
    description="A results page served.",
    fields=(
        Field("search_id", "id", is_required=True),
        Field("searched_at", "time", is_required=True),
        *_WHO,
        Field("query", "as_is", _QUERY, "After NFKC, lower-casing and collapsing white space."),
        Field("item_ids", "list", description="NULL where no list was logged.", may_be_unknown=True),
        Field("teams", "list", "case when len(teams) > 0 then teams end", may_be_unknown=True),
        Field("item_kinds", "list", _ITEM_KINDS, "In lower case.", may_be_unknown=True),
        Field("seed_item_id", "id"),
        Field(
            "total_hits", "integer", "if(total_hits >= 0, total_hits, null)", prepared=_EXACT_HITS, may_be_unknown=True
        ),
        Field("page", "integer", _PAGE, "From 1, never NULL.", type="int"),
        Field("page_size", "integer", "nullif(page_size, 0)", type="int", may_be_unknown=True),
        Field("offset", "integer", is_stored=False),
        Field("filters", "text", "case when filters is not null then normal_filters(filters) end"),
        Field("sort", "text"),
        Field("surface", "text", "coalesce(surface, 'search')"),
        Field("user_agent", "text"),
        Field("ranker", "text"),
        Field("experiment", "text", is_stored=False),
        Field("experiments", "text", _EXPERIMENTS, "Experiment to variant, sorted by key; NULL for none.", type="map"),
        Field("variant", "text", is_stored=False),
        Field(
            "latency_ms", "number", "if(latency_ms >= 0, latency_ms, null)", prepared=_WITHOUT_MS, may_be_unknown=True
        ),
        Field("is_failed", "boolean", "coalesce(is_failed, false)"),
    ),
    derived=(
        Derived("query_raw", "string", "nullif(query, '')"),
        Derived("item_count", "int", "len(item_ids)", "With it, most models need not read the list."),
        Derived("list_key", "bigint", "case when item_ids is not null then cast(hash(item_ids) >> 1 as bigint) end"),
        Derived("page_offset", "int", '"offset"'),
        Derived("segments", "map", "_segments", "Segment name to value, sorted by key; NULL for none."),
    ),
    checks={
        f"len(item_ids) > {MAX_LIST_ITEMS}": f"item_ids has over {MAX_LIST_ITEMS:,} items",
        "list_position(item_ids, null) > 0": "item_ids has an empty or rounded id",
        "prefix(item_ids[1], '{')": "item_ids holds objects: map it to the ids within, as in {item_ids: results.*.id}",
        "len(teams) > 0 and len(teams) is distinct from len(item_ids)": "teams and item_ids differ in length",
        "len(item_kinds) > coalesce(len(item_ids), 0)": "item_kinds is longer than item_ids",
        "page = 0 and _first_page = 1": "page is 0: if pages count from 0, <advice>",
        f"page not between 0 and {MAX_PAGE}": f"page is not between 1 and {MAX_PAGE:,}",
        f"page_size not between 0 and {MAX_LIST_ITEMS}": f"page_size is not between 0 and {MAX_LIST_ITEMS:,}",
        f'"offset" not between 0 and {MAX_POSITION}': f"offset is not between 0 and {MAX_POSITION:,}",
        f"case when {_IN_ONE_EXPERIMENT} then false when {_IN_ANY_EXPERIMENT} then {_ARMS} is null end": (
            "experiment and variant don't pair up one to one"
        ),
    },
    numbered="pages",
    key=("serp_id", _joined("search_id", "surface", "page", "query", "logged_us")),
    same_row="serp_id, filters, sort, seed_item_id, user_id, client_id, session_id",
    recognised_by=(("search_id", "surface, page"), (_VISITOR, "query")),
    name_limits={
        "surfaces": ("[surface]", 1_000),
        "experiments": ("map_keys(experiments)", 1_000),
        "variants of all experiments": ("map_entries(experiments)", 3_000),
    },
)

IMPRESSIONS = Log(
    name="impressions",
    description="A shown item. Its time is NULL where none was logged.",
    fields=(
        Field("search_id", "id", is_required=True),
        Field("position", "integer", _POSITION, type="int", is_required=True),
        Field("item_id", "id", is_required=True),
        Field("shown_at", "time", may_be_unknown=True),
        Field("is_viewed", "boolean", may_be_unknown=True),
        Field("team", "text"),
        Field("item_kind", "text", _KIND.format("item_kind")),
        Field("surface", "text"),
        Field("page", "text", description="As logged. A page that is an address is NULL.", type="int"),
        Field("propensity", "number", may_be_unknown=True),
    ),
    derived=(Derived("position_group", "string", "position_group"),),
    checks=_position_checks(0) | {"propensity <= 0 or propensity > 1": "propensity is not above 0 and at most 1"},
    numbered="positions",
    same_row="search_id, surface, page, position, item_id",
    recognised_by=(("search_id", "position"), ("search_id", "item_id")),
)

# New keys are compared with stored ones, so this text must not change. A missing line_id adds nothing to it.
_EVENT_KEY = _joined(
    *("event_id", "type", "user_id", "client_id", "session_id", "search_id", "item_id", "position", "position_group"),
    *("dwell_ms", "order_id", "quantity", "concat(revenue, chr(31) || line_id)"),
)
_REVENUE = "if(_is_unit_price, round(revenue * coalesce(quantity, 1), 6), revenue / sharers)"

EVENTS = Log(
    name="events",
    description="Something a user did.",
    fields=(
        Field("occurred_at", "time", is_required=True),
        Field("type", "text", "lower(type)", is_required=True),
        *_WHO,
        *(Field(name, "id") for name in ("event_id", "search_id", "item_id", "order_id", "line_id")),
        Field("currency", "text", description="An ISO 4217 code, or a sign that several currencies share, such as $."),
        Field("positions", "text", is_stored=False),
        Field("position", "integer", _POSITION, type="int", may_be_unknown=True),
        Field("dwell_ms", "number", "if(dwell_ms >= 0, dwell_ms, null)", prepared=_WITHOUT_MS, may_be_unknown=True),
        Field("quantity", "number", may_be_unknown=True),
        Field("revenue", "number", _REVENUE, "One revenue for a list of items is divided among them."),
    ),
    derived=(
        Derived("position_group", "string", "case when position >= 0 then position_group end"),
        Derived("unread_cells", "string", "null", "For an order line, a digest of each unread column's cell, as JSON."),
    ),
    checks=_position_checks(-1),  # trackers write -1 for an event that has no position
    numbered="positions",
    key=("fields_key", _EVENT_KEY),
    same_row="fields_key",
    recognised_by=(("coalesce(order_id, event_id, search_id)", "type, item_id"), (_VISITOR, "type, item_id")),
    name_limits={"event types": ("[type]", 1_000)},
)

_PREDICTION = "logged_us, has_zone, model, user_id, item_id, predicted, actual"

PREDICTIONS = Log(
    name="predictions",
    description="A predicted rating or score.",
    fields=(
        Field("predicted_at", "time", is_required=True),
        Field("predicted", "number", is_required=True),
        Field("actual", "number", is_required=True),
        Field("model", "text", "coalesce(model, 'default')"),
        Field("user_id", "id"),
        Field("item_id", "id"),
    ),
    is_traffic=False,
    same_row=f"{_PREDICTION}, row_number() over (partition by delivery_id, {_PREDICTION} order by row_id)",
    recognised_by=(("user_id", "item_id, model"), ("item_id", "predicted, actual")),
)

LOGS = {log.name: log for log in (SEARCHES, IMPRESSIONS, EVENTS, PREDICTIONS)}
