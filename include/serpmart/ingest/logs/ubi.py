"""OpenSearch User Behavior Insights, 1.0 to 1.3: its queries and events as searches, impressions and events."""

from collections.abc import Mapping, Sequence

from serpmart.config.inputs import UbiReading
from serpmart.engines.sql import identifier, literal
from serpmart.readers import parse
from serpmart.readers.wanted import FAULT, Wanted

FACET_REQUEST = "a facet request (size 0), not a search"
SEGMENTS = ("application",)
# UBI's fields that describe an event or its page. They don't distinguish two lines of an order.
DESCRIPTIVE = (
    *("message", "message_type", "page_id"),
    *(f"event_attributes.{name}" for name in ("position", "page_id", "browser", "ip", "object.description")),
    *(f"event_attributes.object.{name}" for name in ("object_id_field", "object_id_type", "internal_id")),
)

_BULK_ACTIONS = ("index", "create", "delete")
_OF_QUERIES = ("total_hits", "filters", "sort", "surface", "latency_ms", "ranker", "experiment", "variant", "teams")
_OF_PAGES = ("page", "page_size", "offset", "item_kinds", "seed_item_id")
_OF_EVENTS = ("event_id", "line_id", "dwell_ms", "quantity", "revenue", "currency")
_PATHS = {
    **{
        name: f"query_attributes.{name}"
        for name in (*_OF_QUERIES, *_OF_PAGES, "experiments", "user_agent", "is_failed")
    },
    **{name: f"event_attributes.{name}" for name in _OF_EVENTS},
    **{f"bulk_{action}": action for action in _BULK_ACTIONS},
    "search_id": "query_id",
    "query": "user_query",
    "query_text": "user_query.text",
    "request": "query",
    "item_ids": "query_response_hit_ids",
    "object_ids": "query_response_object_ids",
    # The plug-in sends Data Prepper its Java objects as they are.
    "response_ids": "queryResponse.queryResponseHitIds",
    "type": "action_name",
    "event_attributes": "event_attributes",
    "item_id": "event_attributes.object.object_id",
    "position": "event_attributes.position.ordinal",
    "item_kind": "event_attributes.item_kind",
    "order_id": "event_attributes.object.transaction_id",
    "dwell_seconds": "event_attributes.dwell_time",
    "inner_session_id": "event_attributes.session_id",
}


def wanted(segments: Sequence[str]) -> Wanted:
    optional = ("user_id", "client_id", "session_id", *SEGMENTS, *_PATHS)
    paths = _PATHS | {name: f"query_attributes.{name}" for name in segments if name not in optional}
    return Wanted(["timestamp"], list(dict.fromkeys([*optional, *paths])), paths=paths, has_mixed_rows=True)


def sources(texts: str, reading: UbiReading) -> Mapping[str, str]:
    """For each input, the query that takes its rows from `texts`, a query with the wanted columns."""
    is_bulk_action = " or ".join(f"bulk_{action} is not null" for action in _BULK_ACTIONS)
    base = _position_base(reading.position_base)
    rows = f"""
        select
            * replace (coalesce(nullif(session_id, ''), inner_session_id) as session_id),
            {base} as position_base,
            case when {base} is null then coalesce(nullif(application, ''), 'ubi') end as position_group,
            case
                when type is null and event_attributes is null then 'searches'
                when lower(type) = 'impression' and search_id <> '' and item_id <> '' and position <> ''
                    then 'impressions'
                else 'events'
            end as _input
        from ({texts})
        where timestamp is not null or not ({is_bulk_action})"""

    def requested(key: str) -> str:
        return f"try_cast(try(json_extract_string(request, '$.{key}')) as int)"

    # OpenSearch leaves `size` out of the request where it is 10.
    size = f"coalesce({requested('size')}, case when {requested('from')} > 0 then 10 end)"
    # The request says which results were served, whichever number the application gives its first page.
    is_placed = f"{requested('from')} is not null or (page = '0' and request <> '')"
    offset = identifier("offset")
    return {
        "searches": f"""
            select
                * replace (
                    coalesce(item_ids, object_ids, response_ids) as item_ids,
                    coalesce(query_text, query) as query,
                    if({is_placed}, null, page) as page,
                    coalesce(cast({size} as varchar), page_size) as page_size,
                    coalesce(cast({requested("from")} as varchar), {offset}) as {offset},
                    coalesce({FAULT}, case when {size} = 0 then {literal(FACET_REQUEST)} end) as {FAULT}
                ),
                timestamp as searched_at
            from ({rows}) where _input = 'searches'""",
        "impressions": f"""
            select *, timestamp as shown_at, 'true' as is_viewed,
                cast(null as varchar) as team, cast(null as varchar) as propensity
            from ({rows}) where _input = 'impressions'""",
        # On other events than an exit, dwell_time is the time spent on the page before the event.
        "events": f"""
            select
                * replace (
                    regexp_replace(lower(type), '^.+_(filter|sort)$', '\\1') as type,
                    coalesce(dwell_ms, case when lower(type) in ('page_exit', 'dwell')
                        then cast(1000 * {parse.number("dwell_seconds")} as varchar) end) as dwell_ms
                ),
                timestamp as occurred_at
            from ({rows}) where _input = 'events'""",
    }


def _position_base(base: int | Mapping[str, int]) -> str:
    if isinstance(base, int):
        return str(base)
    cases = "".join(f"when application = {literal(name)} then {first} " for name, first in base.items())
    return f"case {cases}end" if cases else "cast(null as int)"
