"""The `inputs` section of `serpmart.yml`."""

import codecs
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, create_model, model_validator

from serpmart.config.base import Section, ZoneName
from serpmart.config.logs import LOGS


def _codec(name: str) -> str:
    try:
        "".encode(name)
        codec = codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"'{name}' is not an encoding. Use a name such as cp932 or utf-16.") from None
    # What Windows calls Shift_JIS is cp932, which adds characters such as ① and ㈱.
    return {"shift_jis": "cp932", "utf-8-sig": "utf-8"}.get(codec, codec)


def _date_format(pattern: str) -> str:
    codes = {part[:1] for part in pattern.split("%")[1:]}
    has_date = {"Y", "y"} & codes and {"m", "b", "B"} & codes and "d" in codes
    if pattern and (not has_date or codes - set("YymbBdaAHIMSfpzZ")):
        raise ValueError(f"'{pattern}' is not a date format. Give a year, a month and a day, as in \"%d/%m/%Y\".")
    return pattern


_Encoding = Annotated[str, AfterValidator(_codec)]
_DateFormat = Annotated[str, AfterValidator(_date_format)]


class Reading(Section):
    """How the files of one inbox folder are read."""

    columns: dict[str, str] = {}
    """serpmart's name to yours, such as {user_id: member.id}."""
    ignored_columns: list[str] = []
    """Columns of your logs that mean nothing: they are not read, and don't tell two order lines apart."""
    encoding: _Encoding | None = None
    """As above, for this folder alone."""
    date_format: _DateFormat | None = None
    """As above, for this folder alone."""
    decimal: Literal[".", ","] | None = None
    """As above, for this folder alone."""
    extra_cells: Literal["drop", "reject"] | None = None
    """As above, for this folder alone."""
    separator: Literal[",", "\t", ";", "|"] | None = None
    """What separates the cells of this folder's CSV files, where their first row doesn't show it."""
    quoting: Literal["doubled", "backslash", "none"] | None = None
    """How this folder's CSV files write a quote within quotes, or none if a quote is plain text. Rarely needed."""
    header: list[str] | None = Field(None, min_length=1)
    """The names of the columns, in order, for CSV and TSV files that have no header."""


class LogReading(Reading):
    timezone: ZoneName | None = None
    """The zone of this folder's times that are logged without one, such as UTC, if it is not the workspace's."""


class SearchReading(LogReading):
    first_page: Literal[0, 1] = 1
    """The number that your logs give the first page."""


class PositionReading(LogReading):
    position_base: Literal[0, 1] = 1
    """The position that your logs give the top item."""


class _RevenueReading(LogReading):
    revenue_per: Literal["line", "unit"] = "line"
    """Whether revenue is the line's total, or the price of one unit, which is then multiplied by quantity."""


class EventReading(_RevenueReading, PositionReading):
    pass


class UbiReading(_RevenueReading, SearchReading):
    position_base: Literal[0, 1] | dict[str, Literal[0, 1]] = {}
    """The ordinal of the top item: 0, 1 or one for each application. By default, 0 on a day that logs any 0."""


class _Shared(Section):
    """The settings that hold for all folders."""

    inbox: str = "inbox"
    """The folder that holds the inputs' folders, or an fsspec URL such as s3://bucket/logs."""
    encoding: _Encoding = "utf-8"
    """The encoding of text files that are not UTF-8, such as cp932 (Shift_JIS) or utf-16."""
    date_format: _DateFormat | None = None
    """The strptime format of dates that could be read two ways, such as "%d/%m/%Y". A time of day may follow."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark in CSV files, for those whose numbers don't show it."""
    extra_cells: Literal["drop", "reject"] | None = None
    """For CSV rows that are longer than the header and end in empty cells: drop those cells, or reject the rows."""
    earliest_day: date = date(2000, 1, 2)
    """A row stamped before this day comes from a wrong clock, and is rejected."""
    latest_day: date = date(2049, 12, 31)
    """A row stamped after this day is rejected too."""
    unreadable_share: float = Field(0.05, ge=0, le=1)
    """A file is refused whole when more than this share of its rows, and more than 10, are unreadable."""


_READINGS = {"pages": SearchReading, "positions": PositionReading, None: LogReading}
_LOG_READINGS = {name: _READINGS[log.numbered] for name, log in LOGS.items()} | {"events": EventReading}
_LOG_SECTIONS: dict[str, Any] = {name: (kind, Field(default_factory=kind)) for name, kind in _LOG_READINGS.items()}
_Logs: Any = create_model("_Logs", __base__=Section, **_LOG_SECTIONS)


class Inputs(_Logs, _Shared):
    ubi: UbiReading = Field(default_factory=UbiReading)
    items: Reading = Field(default_factory=Reading)
    blocklist: Reading = Field(default_factory=Reading)
    judgments: Reading = Field(default_factory=Reading)
    runs: Reading = Field(default_factory=Reading)
    folders: dict[str, LogReading] = {}
    """The settings above, except `columns`, for each folder that a SELECT reads, as in {app: {header: [id, time]}}."""

    def reading(self, folder: str) -> Reading:
        """A folder's settings, with the shared ones filled in."""
        own = getattr(self, folder, None)
        own = own if isinstance(own, Reading) else self.folders.get(folder, Reading())
        shared = ("encoding", "date_format", "decimal", "extra_cells")
        return own.model_copy(update={name: getattr(own, name) or getattr(self, name) for name in shared})

    @model_validator(mode="after")
    def _refuse_reversed_days(self) -> Self:
        if self.earliest_day > self.latest_day:
            raise ValueError("earliest_day is after latest_day.")
        return self
