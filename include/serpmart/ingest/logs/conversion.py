"""Turning a log's text into raw rows, or into reasons to reject them."""

from collections.abc import Callable, Collection
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.base.days import day_end, day_start
from serpmart.config.inputs import Inputs
from serpmart.config.logs import Field, Kind, Log
from serpmart.engines.duck import DuckEngine
from serpmart.engines.sql import identifier, literal
from serpmart.ingest.logs.folders import Folder
from serpmart.readers import parse
from serpmart.readers.content import FAULT
from serpmart.readers.layout import fetch_block, register_block
from serpmart.storage.raw import STORED_TYPES, raw_table

AMBIGUOUS_DATE = 'a date can be read day first or month first: set inputs.date_format to "%d/%m/%Y" or "%m/%d/%Y"'

_CARRIED = ("row_id", "delivery_id", "position_base", "position_group", "sharers", FAULT)
# DuckDB is slow to build a map, as it checks each row's keys. A list of entries has the same layout in Arrow.
_TYPES = DuckEngine.types | {"map": "struct(key varchar, value varchar)[]"}
_MAP = pa.map_(pa.string(), pa.string())

# How each kind is parsed, and what is wrong with text that gives no value.
_PARSERS: dict[Kind, tuple[Callable[[str], str], str | None]] = {
    "as_is": (str, None),
    "text": (parse.text, None),
    "id": (parse.id_text, "was rounded by a spreadsheet: save the column as text"),
    "integer": (parse.integer, "is not a whole number"),
    "number": (parse.number, "is not a number"),
    "boolean": (parse.boolean, "is not true or false"),
    "list": (parse.id_list, "is not a list"),
}


def raw_rows(db: duckdb.DuckDBPyConnection, log: Log, texts: pa.Table, folder: Folder, inputs: Inputs) -> pa.Table:
    """Return the raw table's columns, and `reason`, which is NULL for a row to store.

    `texts` has the log's fields, row_id, delivery_id, position_base, position_group, FAULT and, for events, sharers.
    """
    register_block(db, texts, "texts")
    rows = fetch_block(db, _query(log, texts, folder, inputs))
    for index, column in enumerate(raw_table(log).columns):
        if column.type == "map":
            rows = rows.set_column(
                index, column.name, pa.chunked_array([chunk.view(_MAP) for chunk in rows[index].chunks], _MAP)
            )
    return rows


def _query(log: Log, texts: pa.Table, folder: Folder, inputs: Inputs) -> str:
    date_format = folder.reading.date_format
    values = [identifier(name) for name in texts.column_names if name in _CARRIED]
    values.append(f"{getattr(folder.row_reading, 'first_page', 1)} as _first_page")
    values.append(f"{getattr(folder.row_reading, 'revenue_per', '') == 'unit'} as _is_unit_price")
    reasons, unknown = {}, {}
    for field in log.fields:
        parsed, is_unreadable = _parse(field, texts[field.name], date_format)
        values.append(parsed)
        if is_unreadable and field.may_be_unknown:
            unknown[field.name] = is_unreadable
        elif is_unreadable:
            reasons[is_unreadable] = f"{field.name} {_PARSERS[field.kind][1]}"
        if field.is_required and field.kind != "time":
            reasons[f"{identifier(field.name)} is null"] = f"{field.name} is missing"
    reasons |= {test: text.replace("<advice>", folder.advice_to_count_from_0(log)) for test, text in log.checks.items()}

    utc = ZoneInfo("UTC")
    is_plausible = f"moment.us between {day_start(inputs.earliest_day, utc)} and {day_end(inputs.latest_day, utc) - 1}"
    implausible = f"{log.time.name} is not between {inputs.earliest_day} and {inputs.latest_day}"
    reason = f"""coalesce(
        {FAULT},
        case when moment.us is null then {_why_no_time(log.time, date_format)}
            when not {is_plausible} then {literal(implausible)} end,
        case {" ".join(f"when {test} then {literal(text)}" for test, text in reasons.items())} end)"""
    logged_us, has_zone = "moment.us", "coalesce(moment.has_zone, true)"
    if folder.timezone:
        in_zone = f"epoch_us(timezone({literal(folder.timezone)}, make_timestamp(moment.us)))"
        logged_us, has_zone = f"if(moment.has_zone, moment.us, {in_zone})", "true"
    stored = {
        "logged_us": f"case when {is_plausible} then {logged_us} end",
        "has_zone": has_zone,
        "unreadable": _names_where(unknown),
        **{one.name: one.value for one in log.fields + log.derived if one.value},
    }
    table, (key, hashed) = raw_table(log), log.key or ("", "")
    # A number that is too large for its column belongs to a rejected row, so the cast may fail.
    types = {identifier(one.name): _TYPES[one.type] for one in table.columns if one.name != key}
    stored = {identifier(name): value for name, value in stored.items()}
    typed = ", ".join(f"try_cast({stored.get(name, name)} as {type}) as {name}" for name, type in types.items())
    # Five times as fast as md5_number_lower.
    digest = f"cast(cast(cast('0x' || left(md5({hashed}), 16) as ubigint) as hugeint) - {2**63} as bigint)"
    columns = ", ".join(f"{digest} as {name}" if name == key else identifier(name) for name in table.column_names)
    segments = _segments(folder.segments if log.name == "searches" else ())
    return f"""
        with
            parsed as (select {", ".join(values)} from texts),
            judged as (select *, {reason} as _reason, {segments} as _segments from parsed),
            typed as (select _reason, {typed} from judged)
        select {columns}, _reason as reason from typed"""


def _parse(field: Field, cells: pa.ChunkedArray, date_format: str | None) -> tuple[str, str | None]:
    """Return the SQL that selects a field's value and text, and the condition that its cell is unreadable, if any."""
    column, text = identifier(field.name), identifier(f"{field.name} text")
    source, is_empty = f"texts.{column}", cells.null_count == len(cells)
    # Planning a whole parser costs as much as running it on 50,000 rows, and most columns need none.
    common = _common_value(cells, field.kind, source)
    if field.kind == "time":
        moment = common if common and not date_format else parse.time(source, date_format)
        is_unreadable = f"case when moment.us is null then not {parse.is_missing(text)} end"
        return (
            f"{source} as {text}, {moment} as moment",
            is_unreadable if field.may_be_unknown and not is_empty else None,
        )
    if is_empty:
        return f"cast(null as {DuckEngine.types[STORED_TYPES.get(field.kind, 'string')]}) as {column}", None
    if pa.types.is_list(cells.type):
        return column, None
    parser, fault = _PARSERS[field.kind]
    is_unreadable = f"case when {column} is null and {text} is not null then not {parse.is_missing(text)} end"
    may_fail = fault and (not common or field.kind == "list")
    return (
        f"{common or parser(field.prepared.format(cell=source))} as {column}, {source} as {text}",
        is_unreadable if may_fail else None,
    )


def _segments(names: Collection[str]) -> str:
    """The entries of the segments that have a value, NULL for none."""
    entries = ", ".join(
        f"{{key: {literal(name)}, value: cast({identifier(name)} as varchar)}}" for name in sorted(names)
    )
    entries = f"list_filter([{entries}], lambda entry: entry.value is not null)"
    has_any = " or ".join(f"{identifier(name)} is not null" for name in names)
    return f"case when {has_any} then {entries} end" if names else "null"


def _names_where(conditions: dict[str, str]) -> str:
    """The list of the names whose condition holds, NULL for none."""
    names = ", ".join(f"if({test}, {literal(name)}, null)" for name, test in conditions.items())
    is_any = " or ".join(conditions.values()) or "false"
    return f"cast(case when {is_any} then list_filter([{names}], lambda name: name is not null) end as varchar[])"


def _common_value(cells: pa.ChunkedArray, kind: Kind, column: str) -> str | None:
    """The SQL for a column whose cells all have the same common format, else None."""
    if cells.type == pa.string() and cells.null_count < len(cells):
        for pattern, value in parse.common_formats(kind, column).items():
            if all(not pc.match_substring_regex(chunk, pattern).false_count for chunk in cells.chunks):
                return value
    return None


def _why_no_time(time: Field, date_format: str | None) -> str:
    missing = f"{time.name} is missing" if time.is_required else None
    unreadable = f"{time.name} is not a time" + (f" in the format {date_format}" if date_format else "")
    text = identifier(f"{time.name} text")
    return f"""case
        when {parse.is_missing(text)} then {literal(missing)}
        when {literal(not date_format)} and {parse.is_ambiguous_date(text)} then {literal(AMBIGUOUS_DATE)}
        else {literal(None if time.may_be_unknown else unreadable)} end"""
