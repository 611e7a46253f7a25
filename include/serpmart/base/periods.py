"""A period: one day, an ISO week, a month, or any range of days."""

import re
import unicodedata
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil
from typing import Literal, Self

from serpmart.base.days import day_range
from serpmart.base.errors import UsageError

Kind = Literal["day", "week", "month", "range"]
MOST_DAYS = 3660
_YEARS = range(1900, 3000)
_FORMS = "a day (2026-12-01), a range (2026-12-01..2026-12-07), an ISO week (2026-W49) or a month (2026-12)"


@dataclass(frozen=True, order=True)
class Period:
    """The days from `first` to `last`, both included. `str` gives the shortest text that `parse` reads back."""

    first: date
    last: date

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise UsageError(f"The period {self} ends before it starts. Write {self.last}..{self.first}.")
        if self.length > MOST_DAYS:
            raise UsageError(f"The period {self} has {self.length:,} days. The limit is {MOST_DAYS:,}.")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a period. Each end of a range may be a day, a week or a month."""
        start, separator, end = unicodedata.normalize("NFKC", text).partition("..")
        try:
            return cls(cls._parse_one(start).first, cls._parse_one(end if separator else start).last)
        except ValueError:
            raise UsageError(f"{text[:60]!r} is not a period. Give {_FORMS}.") from None

    @classmethod
    def _parse_one(cls, text: str) -> Self:
        found = re.fullmatch(r"(\d{4})-(?:W(\d\d?)|(\d\d?)(?:-(\d\d?))?)", text.strip().upper())
        if not found or int(found[1]) not in _YEARS:
            raise ValueError(text)
        year, week, month, day = found.groups()
        if week:
            return cls.week_of(date.fromisocalendar(int(year), int(week), 1))
        first = date(int(year), int(month), int(day or 1))
        return cls.day(first) if day else cls.month_of(first)

    @classmethod
    def day(cls, day: date) -> Self:
        return cls(day, day)

    @classmethod
    def week_of(cls, day: date) -> Self:
        """The week from Monday to Sunday that has this day."""
        monday = day - timedelta(days=day.weekday())
        return cls(monday, monday + timedelta(days=6))

    @classmethod
    def month_of(cls, day: date) -> Self:
        return cls(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))

    @classmethod
    def of(cls, value: Self | date | str) -> Self:
        """A period from any of the forms that a Python caller may give."""
        if isinstance(value, str):
            return cls.parse(value)
        return cls.day(value) if isinstance(value, date) else value

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def days(self) -> list[date]:
        return day_range(self.first, self.last)

    @property
    def kind(self) -> Kind:
        if self.length == 1:
            return "day"
        if self.length == 7 and self.first.weekday() == 0:
            return "week"
        is_month = self.first.day == 1 and self.last == Period.month_of(self.first).last
        return "month" if is_month else "range"

    def previous(self) -> Self:
        """The default to compare with: the month before, or else the nearest earlier days on the same weekdays."""
        if self.kind == "month":
            return self.month_of(self.first - timedelta(days=1))
        back = timedelta(weeks=ceil(self.length / 7))
        return type(self)(self.first - back, self.last - back)

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def __str__(self) -> str:
        if self.first == self.last:
            return str(self.first)
        if self.kind == "week":
            return f"{self.first:%G-W%V}"
        return f"{self.first:%Y-%m}" if self.kind == "month" else f"{self.first}..{self.last}"
