"""A page's address, which holds all of its state."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from serpmart.base.periods import Period

# These stay in the address from one page to the next.
FILTERS = ("period", "against", "surface", "segment", "lang")


@dataclass(frozen=True)
class Address:
    """Links are relative and all pages are in one folder, so the app works under any prefix."""

    page: str
    values: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, page: str, values: Iterable[tuple[str, str]]) -> Self:
        return cls(page, tuple(dict(values).items()))

    def __getitem__(self, name: str) -> str:
        return dict(self.values).get(name, "")

    def __str__(self) -> str:
        return f"{self.page}?{urlencode(self.values)}" if self.values else self.page

    def changed(self, **changes: object) -> Self:
        """The same page with other values, from its first row. None removes a value."""
        values = dict(self.values) | {"start": None, "csv": None} | changes
        return self.of(self.page, ((name, str(value)) for name, value in values.items() if value is not None))

    def to(self, page: str, **values: object) -> Self:
        """Another page, with the same filters."""
        return self.of(page, (pair for pair in self.values if pair[0] in FILTERS)).changed(**values)

    def period(self, name: str) -> Period | None:
        return Period.parse(self[name]) if self[name] else None

    def with_dates_as_periods(self) -> Self:
        """Turn the two fields of a date form, such as `period_from` and `period_to`, into one period."""
        address = self
        for name in ("period", "against"):
            fields = (f"{name}_from", f"{name}_to")
            if days := sorted(Period.parse(self[field]).first for field in fields if self[field]):
                address = address.changed(**{name: Period(days[0], days[-1])}, **dict.fromkeys(fields))
        return address
