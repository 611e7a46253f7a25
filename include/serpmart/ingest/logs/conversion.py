"""The query that turns a log's text into raw rows, or into reasons to reject them."""

from collections.abc import Callable
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from serpmart.base.days import day_end, day_start
from serpmart.config.inputs import Inputs
from serpmart.engines.duck import DuckEngine
from serpmart.engines.sql import identifier, literal
from serpmart.ingest.logs.shapes import Kind, Shape
from serpmart.readers import parse
from serpmart.readers.content import FAULT
from serpmart.storage.raw import LOG_TABLES

AMBIGUOUS_DATE = 'a date can be read day first or month first: set inputs.date_format to "%d/%m/%Y" or "%m/%d/%Y"'

_CARRIED = ("row_id", "delivery_id", "position_base", "position_group", "sharers", FAULT)
# A bound such as 10000+, or a time-out, is unreadable but in the right column, however many rows have it.
_IN_PLACE = r"(?i)^\s*([<>≥≤~約]=?\s*[\d,.]+\D{0,3}|[\d,.]+\s*(\+|件?以上)|timed?[ _-]?out|タイムアウト)\s*$"

# How each kind is parsed, its SQL type, and what is wrong with text that gives no value.
_PARSERS: dict[Kind, tuple[Callable[[str], str], str, str | None]] = {
    "as_is": (str, "varchar", None),
    "text": (parse.text, "varchar", None),
    "id": (parse.id_text, "varchar", "was rounded by a spreadsheet: save the column as text"),
    "integer": (parse.integer, "bigint", "is not a whole number"),
    "number": (parse.number, "double", "is not a number"),
    "boolean": (parse.boolean, "boolean", "is not true or false"),
    "list": (parse.id_list, "varchar[]", "is not a list"),
}


def raw_rows(shape: Shape, texts: pa.Table, inputs: Inputs, date_format: str | None) -> str:
    """From `texts`, registered under that name: the raw table's columns, and two more.

    `reason` is NULL for a row to store. `misplaced` lists the unreadable columns whose text may be another column's.
    `texts` has the shape's columns, row_id, delivery_id, position_base, position_group, FAULT and, for events, sharers.
    """
    values, reasons, unknown = [], {}, {}
    for name, kind in shape.kinds.items():
        column, text = identifier(name), identifier(f"{name} text")
        # Planning a whole parser costs as much as running it on 50,000 rows, and most columns need none.
        common = _common_value(texts[name], kind, f"texts.{column}")
        if kind == "time":
            moment = common if common and not date_format else parse.time(f"texts.{column}", date_format)
            values.append(f"{column} as {text}, {moment} as moment")
            if name in shape.may_be_unknown and texts[name].null_count < len(texts):
                unknown[name] = f"case when moment.us is null then not {parse.is_missing(text)} end"
            continue
        parser, sql_type, fault = _PARSERS[kind]
        if texts[name].null_count == len(texts):
            values.append(f"cast(null as {sql_type}) as {column}")
        elif pa.types.is_list(texts[name].type):
            values.append(column)
        else:
            values.append(f"{common or parser(f'texts.{column}')} as {column}, texts.{column} as {text}")
            if fault and (not common or kind == "list"):
                is_unreadable = (
                    f"case when {column} is null and {text} is not null then not {parse.is_missing(text)} end"
                )
                if name in shape.may_be_unknown:
                    unknown[name] = is_unreadable
                else:
                    reasons[is_unreadable] = f"{name} {fault}"
        if name in shape.required:
            reasons[f"{column} is null"] = f"{name} is missing"

    utc = ZoneInfo("UTC")
    is_plausible = f"moment.us between {day_start(inputs.earliest_day, utc)} and {day_end(inputs.latest_day, utc) - 1}"
    implausible = f"{shape.time} is not between {inputs.earliest_day} and {inputs.latest_day}"
    cases = " ".join(f"when {test} then {literal(reason)}" for test, reason in (reasons | shape.checks).items())
    reason = f"""coalesce(
        {FAULT},
        case when moment.us is null then {_why_no_time(shape, date_format)}
            when not {is_plausible} then {literal(implausible)} end,
        case {cases} end)"""
    stored = {
        "logged_us": f"case when {is_plausible} then moment.us end",
        "has_zone": "coalesce(moment.has_zone, true)",
        "unreadable": _names_where(unknown),
    }
    misplaced = {
        name: f"{test} and not regexp_matches({identifier(f'{name} text')}, {literal(_IN_PLACE)})"
        for name, test in unknown.items()
    }
    carried = ", ".join(map(identifier, (name for name in texts.column_names if name in _CARRIED)))
    return f"""
        with
            parsed as (select {carried}, {", ".join(values)} from texts),
            judged as (select *, {reason} as _reason from parsed),
            typed as (
                select _reason, {_names_where(misplaced)} as _misplaced, {_typed_columns(shape, stored | shape.stored)}
                from judged
            )
        select {_with_key(shape)}, _reason as reason, _misplaced as misplaced from typed"""


def _names_where(conditions: dict[str, str]) -> str:
    """The list of the names whose condition holds, NULL for none."""
    names = ", ".join(f"if({test}, {literal(name)}, null)" for name, test in conditions.items())
    is_any = " or ".join(conditions.values()) or "false"
    return f"cast(case when {is_any} then list_filter([{names}], lambda name: name is not null) end as varchar[])"


def _common_value(cells: pa.ChunkedArray, kind: Kind, column: str) -> str | None:
    """The SQL for a column whose every cell has the same common spelling."""
    if cells.type == pa.string() and cells.null_count < len(cells):
        for pattern, value in parse.common_spellings(kind, column).items():
            if all(not pc.match_substring_regex(chunk, pattern).false_count for chunk in cells.chunks):
                return value
    return None


def _why_no_time(shape: Shape, date_format: str | None) -> str:
    missing = f"{shape.time} is missing" if shape.time in shape.required else None
    unreadable = f"{shape.time} is not a time" + (f" in the format {date_format}" if date_format else "")
    text = identifier(f"{shape.time} text")
    return f"""case
        when {parse.is_missing(text)} then {literal(missing)}
        when {literal(not date_format)} and {parse.is_ambiguous_date(text)} then {literal(AMBIGUOUS_DATE)}
        else {literal(None if shape.time in shape.may_be_unknown else unreadable)} end"""


def _typed_columns(shape: Shape, stored: dict[str, str]) -> str:
    # A number too large for its column belongs to a rejected row.
    return ", ".join(
        f"try_cast({stored.get(column.name, identifier(column.name))} as {DuckEngine.types[column.type]})"
        f" as {identifier(column.name)}"
        for column in LOG_TABLES[shape.input].columns
        if column.name != shape.key
    )


def _with_key(shape: Shape) -> str:
    joined = ", chr(31), ".join(shape.hashed)
    # Five times as fast as md5_number_lower.
    digest = f"cast(cast(cast('0x' || left(md5(concat({joined})), 16) as ubigint) as hugeint) - {2**63} as bigint)"
    names = LOG_TABLES[shape.input].column_names
    return ", ".join(f"{digest} as {name}" if name == shape.key else identifier(name) for name in names)
