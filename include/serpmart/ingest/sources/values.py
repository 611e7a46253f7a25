"""A database's values as Arrow, with the zones of its times."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from serpmart.ingest.sources.query import Query
from serpmart.readers.content import fold

_WALL_TIME = r"^(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?)$"
_NATIVE = (str, int, float, bool, datetime)


def to_arrow(values: Sequence[object]) -> pa.Array:
    """One column of a driver's values. Lists and objects become JSON."""
    if isinstance(next((value for value in values if value is not None), ""), _NATIVE):
        # Types may be mixed: MySQL's drivers return the time 0000-00-00 as text.
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(values)
    return pa.array(map(_text, values), pa.string())


def _text(value: object) -> str | None:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=_text, ensure_ascii=False)
    if isinstance(value, Decimal):
        text = f"{value:f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    if isinstance(value, bytes | memoryview):
        return _text_of_bytes(bytes(value))
    if isinstance(value, datetime):
        return value.isoformat(" ", "microseconds")
    return None if value is None else str(value)


def _text_of_bytes(value: bytes) -> str:
    if value in (b"\0", b"\1"):  # MySQL's BIT(1)
        return str(value[0])
    with suppress(UnicodeError):
        return value.decode()
    return value.hex()


def as_text(rows: pa.Table) -> pa.Table:
    return pa.Table.from_arrays([column.cast(pa.string()) for column in rows.columns], rows.column_names)


def with_zones(rows: pa.Table, query: Query, offsets: Mapping[str, str]) -> pa.Table:
    """Give each time without a zone the source's, or its column's offset. Those in the workspace's zone need none."""
    foreign_zone = query.zone.key if query.zone.key != query.settings.timezone else ""
    times = set(map(fold, query.time_columns))
    for number, (name, column) in enumerate(zip(rows.column_names, rows.columns, strict=True)):
        zone = offsets.get(name, foreign_zone)
        if pa.types.is_timestamp(column.type):
            if zone and not column.type.tz:
                column = pc.assume_timezone(column, zone, ambiguous="earliest", nonexistent="latest")
            column = column.cast(pa.timestamp(column.type.unit, UTC)) if column.type.tz else column
        elif zone and column.type == pa.string() and (name in offsets or fold(name) in times):
            column = pc.replace_substring_regex(column, _WALL_TIME, rf"\1{zone if name in offsets else f' {zone}'}")
        rows = rows.set_column(number, name, column)
    return rows
