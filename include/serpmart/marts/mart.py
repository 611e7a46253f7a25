"""How a mart is declared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import wraps
from typing import TYPE_CHECKING, Protocol, TypeAlias

from serpmart.base.tables import Table
from serpmart.config import Settings
from serpmart.engines import Engine
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    Rows: TypeAlias = str | pd.DataFrame


@dataclass(frozen=True)
class DayContext:
    """The engine holds, by name, the facts and `run_` tables of `days`, the reference tables and the earlier marts."""

    engine: Engine
    workspace: Workspace
    days: Sequence[date]
    prepared: set[object] = field(default_factory=set, kw_only=True)

    @property
    def settings(self) -> Settings:
        return self.workspace.settings


def once(prepare: Callable[[DayContext], None]) -> Callable[[DayContext], None]:
    """For a function that names relations which several marts read: whichever comes first pays for them."""

    @wraps(prepare)
    def unless_done(context: DayContext) -> None:
        if prepare not in context.prepared:
            prepare(context)
            context.prepared.add(prepare)

    return unless_done


class Published(Protocol):
    """The lake as it will be once the publish under way is committed."""

    @property
    def days(self) -> list[date]:
        """Every published day, in order."""

    @property
    def first_day_with_facts(self) -> date | None:
        """Facts before it were dropped by the retention setting; None where none were."""

    def attach(self, table: str, first: date | None = None, last: date | None = None, name: str | None = None) -> None:
        """Give the engine a table's rows of these days, both inclusive, under its own name or another."""


@dataclass(frozen=True)
class SpanContext(DayContext):
    """`days` are those that this publish adds, restates or removes. The engine holds only what is attached."""

    published: Published
    # What the marts add here ends up in the run's summary.
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Restated:
    """Rows that replace all the rows of these days, or of the whole table where `days` is None."""

    days: Sequence[date] | None
    rows: "Rows"


@dataclass(frozen=True)
class DailyMart:
    """A mart whose day is a function of that day's facts. `build` gives a query, a small frame, or None for no rows."""

    table: Table
    build: Callable[[DayContext], "Rows | None"]


@dataclass(frozen=True)
class SpanningMart:
    """A mart that reads several published days. `build` gives None where these days change nothing in it.

    It may name a daily mart's table, to fill columns that depend on later days.
    """

    table: Table
    build: Callable[[SpanContext], Restated | None]


Mart = DailyMart | SpanningMart
