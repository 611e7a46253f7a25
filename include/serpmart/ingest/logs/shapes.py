"""Each log's columns, how they are stored, and what rejects a row."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from serpmart.config import Settings
from serpmart.config.inputs import Reading, UbiReading
from serpmart.engines.sql import identifier, literal
from serpmart.readers.wanted import Wanted
from serpmart.storage.raw import LOG_TABLES

MAX_LIST_ITEMS = 10_000
MAX_POSITION = 1_000_000
MAX_PAGE = 100_000

Kind = Literal["id", "text", "as_is", "time", "integer", "number", "boolean", "list"]
_WHO: dict[str, Kind] = {"user_id": "id", "client_id": "id", "session_id": "id"}


@dataclass(frozen=True)
class Shape:
    """In the SQL here, a name stands for its parsed value."""

    input: str
    required: tuple[str, ...]
    kinds: dict[str, Kind]
    stored: dict[str, str] = field(default_factory=dict)  # raw columns that are not the parsed column of that name
    checks: dict[str, str] = field(default_factory=dict)  # a condition that rejects a row, and the reason
    key: str | None = None  # the raw column that is a hash of others
    hashed: tuple[str, ...] = ()  # SQL over the raw columns
    # Columns whose unreadable cell is unknown. In the others it rejects the row, since unknown would be taken for a
    # value: page 1, a search that didn't fail, another user or no revenue.
    may_be_unknown: tuple[str, ...] = ()

    @property
    def time(self) -> str:
        return next(name for name, kind in self.kinds.items() if kind == "time")

    def wanted(self) -> Wanted:
        def of(*kinds: Kind) -> list[str]:
            return [name for name, kind in self.kinds.items() if kind in kinds]

        optional = [name for name in self.kinds if name not in self.required]
        return Wanted(self.required, optional, numbers=of("integer", "number"), lists=of("list"))


def shape(input: str, settings: Settings, reading: Reading, extra_segments: Collection[str] = ()) -> Shape:
    if input == "searches":
        segments = list(dict.fromkeys([*settings.segments, *extra_segments]))
        folder = "ubi" if isinstance(reading, UbiReading) else input
        return _searches(segments, getattr(reading, "first_page", 1), folder)
    if input == "predictions":
        return _predictions()
    return _events() if input == "events" else _impressions()


def _searches(segments: list[str], first_page: int, folder: str) -> Shape:
    kinds: dict[str, Kind] = {
        "search_id": "id",
        "searched_at": "time",
        **_WHO,
        "query": "as_is",
        **dict.fromkeys(("item_ids", "teams"), "list"),
        **dict.fromkeys(("total_hits", "page", "page_size", "offset"), "integer"),
        **dict.fromkeys(("filters", "sort", "surface", "user_agent", "ranker"), "text"),
        **dict.fromkeys(("experiment", "experiments", "variant"), "text"),
        "latency_ms": "number",
        "is_failed": "boolean",
    }
    kinds |= {name: "text" for name in segments if name.lower() not in kinds}
    entries = ", ".join(f"({literal(name)}, cast({identifier(name)} as varchar))" for name in sorted(segments))
    entries = f"list_filter([{entries}], lambda entry: entry[2] is not null)"
    in_segment = " or ".join(f"{identifier(name)} is not null" for name in segments)
    arms = "experiments_json(cast(json_array(coalesce(experiment, experiments), variant) as varchar))"
    in_experiment = "coalesce(experiment, experiments, variant) is not null"
    in_one = "not regexp_matches(experiment || variant, '[|[{]')"
    page_length = 'coalesce(nullif(page_size, 0), nullif(len(item_ids), 0), "offset")'
    stored = {
        "query_raw": "nullif(query, '')",
        # Printable ASCII with single spaces and no capitals is already in normal form.
        "query": """case when regexp_full_match(query, '[!-@\\[-~]+( [!-@\\[-~]+)*') then query
            when query <> '' then nullif(normal_query(query), '') end""",
        "item_count": "len(item_ids)",
        "list_key": "case when item_ids is not null then cast(hash(item_ids) >> 1 as bigint) end",
        "total_hits": "case when total_hits >= 0 then total_hits end",
        "page": f"""coalesce(page + {1 - first_page},
            case when "offset" > 0 then greatest("offset" // {page_length} + 1, 2) end, 1)""",
        "page_size": "nullif(page_size, 0)",
        "page_offset": '"offset"',
        "filters": "case when filters is not null then normal_filters(filters) end",
        "surface": "coalesce(surface, 'search')",
        "latency_ms": "case when latency_ms >= 0 then latency_ms end",
        "is_failed": "coalesce(is_failed, false)",
        "experiments": f"""case when {in_one} then map([experiment], [variant])
            when {in_experiment} then try_cast(cast(nullif({arms}, '{{}}') as json) as map(varchar, varchar)) end""",
        "teams": "case when len(teams) > 0 then teams end",
        "segments": f"case when {in_segment} then map_from_entries({entries}) end" if segments else "null",
    }
    checks = {
        f"len(item_ids) > {MAX_LIST_ITEMS}": f"item_ids has over {MAX_LIST_ITEMS:,} items",
        "list_position(item_ids, null) > 0": "item_ids has an empty or rounded id",
        "prefix(item_ids[1], '{')": "item_ids holds objects: map it to the ids within, as in {item_ids: results.*.id}",
        "len(teams) > 0 and len(teams) is distinct from len(item_ids)": "teams and item_ids differ in length",
        f"page = 0 and {first_page} = 1": f"page is 0: if pages count from 0, set inputs.{folder}.first_page to 0",
        f"page not between 0 and {MAX_PAGE}": f"page is not between 1 and {MAX_PAGE:,}",
        f"page_size not between 0 and {MAX_LIST_ITEMS}": f"page_size is not between 0 and {MAX_LIST_ITEMS:,}",
        f'"offset" not between 0 and {MAX_POSITION}': f"offset is not between 0 and {MAX_POSITION:,}",
        f"case when {in_one} then false when {in_experiment} then {arms} is null end": (
            "experiment and variant don't pair up one to one"
        ),
    }
    hashed = ("search_id", "surface", "page", "query", "logged_us")
    unknown = ("item_ids", "teams", "total_hits", "page_size", "latency_ms")
    return Shape("searches", ("search_id", "searched_at"), kinds, stored, checks, "serp_id", hashed, unknown)


def _position_checks(lowest: int) -> dict[str, str]:
    return {
        "position = 0 and position_base = 1": "position is 0: if positions count from 0, set position_base to 0",
        f"position not between {lowest} and {MAX_POSITION}": f"position is not between 1 and {MAX_POSITION:,}",
    }


# Where the base is unknown, the position is left as it was logged.
_POSITION = "case when position >= 0 then position + (1 - coalesce(position_base, 1)) end"


def _impressions() -> Shape:
    kinds: dict[str, Kind] = {
        "search_id": "id",
        "position": "integer",
        "item_id": "id",
        "shown_at": "time",
        "is_viewed": "boolean",
        **dict.fromkeys(("team", "surface", "page"), "text"),  # in some logs a page is an address, and is ignored
        "propensity": "number",
    }
    checks = _position_checks(0) | {"propensity <= 0 or propensity > 1": "propensity is not above 0 and at most 1"}
    required, unknown = ("search_id", "position", "item_id"), ("shown_at", "is_viewed", "propensity")
    return Shape("impressions", required, kinds, {"position": _POSITION}, checks, may_be_unknown=unknown)


def _events() -> Shape:
    kinds: dict[str, Kind] = {
        "occurred_at": "time",
        "type": "text",
        **_WHO,
        **dict.fromkeys(("event_id", "search_id", "item_id", "order_id", "line_id"), "id"),
        **dict.fromkeys(("currency", "positions"), "text"),
        "position": "integer",
        **dict.fromkeys(("dwell_ms", "quantity", "revenue"), "number"),
    }
    stored = {
        "type": "lower(type)",
        "revenue": "revenue / sharers",
        "position": _POSITION,
        "position_group": "case when position >= 0 then position_group end",
        "dwell_ms": "case when dwell_ms >= 0 then dwell_ms end",
    }
    names = LOG_TABLES["events"].column_names
    # Stored keys are compared with new ones, so a row without a line_id adds nothing to the hashed text.
    hashed = (*names[names.index("event_id") : names.index("revenue")], "concat(revenue, chr(31) || line_id)")
    checks = _position_checks(-1)  # trackers write -1 for an event that has no position
    unknown = ("position", "dwell_ms", "quantity")
    return Shape("events", ("occurred_at", "type"), kinds, stored, checks, "fields_key", hashed, unknown)


def _predictions() -> Shape:
    kinds: dict[str, Kind] = {
        "predicted_at": "time",
        "predicted": "number",
        "actual": "number",
        "model": "text",
        "user_id": "id",
        "item_id": "id",
    }
    stored = {"model": "coalesce(model, 'default')"}
    return Shape("predictions", ("predicted_at", "predicted", "actual"), kinds, stored)
