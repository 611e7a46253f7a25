"""What differs between databases: how a session is set up, and how a day's bounds are written."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Any

from serpmart.base.urls import SNOWFLAKE_WITHOUT_TELEMETRY
from serpmart.config.sources import fill_placeholders
from serpmart.ingest.sources.query import Query

_MYSQL_TIMESTAMP = 7


@dataclass(frozen=True)
class Dialect:
    """A bound is text, on the database's clock. The database reads it as the type of the column beside it."""

    connect_args: dict[str, Any] = field(default_factory=dict)  # the URL can override them
    setup: tuple[str, ...] = ()  # run before each query; may use {zone} and {offset}
    takes_offset: bool = False  # in a bound; a column without a zone ignores it
    offset_type: object = None  # the driver's code for instants that it returns at the session's {offset}
    has_arrow_batches: bool = False  # its cursor has `get_result_batches`

    def statements(self, query: Query) -> list[str]:
        """The statements that set up the session, then the query itself."""
        start, end = query.span
        if self.offset_type:
            # On a day when the clocks change, instants and wall times end an hour apart. An overlap counts once.
            end = max(
                end,
                end.astimezone(timezone(start.utcoffset() or timedelta())),
                key=lambda moment: moment.replace(tzinfo=None),
            )
        values = {"start": self._bound(start), "end": self._bound(end), "day": f"'{query.day}'"}
        setup = [line.format(zone=query.zone.key, offset=session_offset(query)) for line in self.setup]
        return [*setup, fill_placeholders(query.text, values).rstrip("; \n")]

    def _bound(self, moment: datetime) -> str:
        return f"'{(moment if self.takes_offset else moment.replace(tzinfo=None)).isoformat(' ')}'"


def session_offset(query: Query) -> str:
    """The database's offset from UTC when the day starts, such as +09:00."""
    return query.span[0].isoformat()[-6:]


_MYSQL = Dialect(
    {"connect_timeout": 10, "read_timeout": 3600},
    # Many servers know no zone by name.
    ("set time_zone = '{offset}'", "start transaction read only"),
    offset_type=_MYSQL_TIMESTAMP,
)
DIALECTS = {
    "postgresql": Dialect(
        {"application_name": "serpmart", "connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000},
        ("set transaction read only", "set local time zone '{zone}'"),
        takes_offset=True,
    ),
    "mysql": _MYSQL,
    "mariadb": _MYSQL,
    "bigquery": Dialect(takes_offset=True),
    "snowflake": Dialect(
        SNOWFLAKE_WITHOUT_TELEMETRY,
        ("alter session set timezone = '{zone}'",),
        takes_offset=True,
        has_arrow_batches=True,
    ),
    "duckdb": Dialect(setup=("set timezone = '{zone}'",)),
}
