"""How a mart is declared, and what it can use while it is built."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from serpmart.base.tables import Table
from serpmart.config import Settings
from serpmart.engines import Engine
from serpmart.marts.queries import is_intermediate, queries, upstream
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.search_metric import Total
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    Rows: TypeAlias = str | pd.DataFrame


@dataclass(frozen=True)
class DayContext:
    """What a mart is built with. The engine holds the facts of `days`, the reference tables and earlier marts."""

    engine: Engine
    workspace: Workspace
    days: Sequence[date]
    # The intermediates that the engine holds now.
    built: set[str] = field(default_factory=set, kw_only=True)
    # Gives the engine a `stored` intermediate. Without it, those are built like tables.
    attach_stored: "Callable[[DayContext, str, Mapping[str, Any]], None] | None" = field(default=None, kw_only=True)

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    def sql(self, name: str, /, **variables: Any) -> str:
        """Render `<name>.sql`. The intermediates that it refers to are built now, with the same variables."""
        totals = [metric for metric in search_metrics(self.settings) if isinstance(metric, Total)]
        shared = {"settings": self.settings, "days": self.days, "has_rows": self.has_rows, "search_totals": totals}
        return queries()[name].template.render(shared | variables, ref=partial(self._ref, variables))

    def ref(self, name: str, /, **variables: Any) -> str:
        """Make a table or an intermediate ready to read, and return its name."""
        return self._ref(variables, name)

    def has_rows(self, relation: str) -> bool:
        return not self.engine.frame(f"select 1 as found from {relation} limit 1").empty

    def free_all_but(self, reads: Iterable[str]) -> None:
        """Free the intermediates that are not needed for these reads."""
        tables = {name for name in self.built if queries()[name].is_table}
        stored = {name for name in self.built if queries()[name].stored_columns}
        unneeded = self.built - upstream(reads, stop_at=tables | stored) - stored
        for name in unneeded & tables:
            self.engine.drop(name)
        self.built.difference_update(unneeded)

    def _ref(self, variables: Mapping[str, Any], name: str, **days: date) -> str:
        if not is_intermediate(name):
            return self._stored(name, **days)
        if name not in self.built:
            query = queries()[name]
            if query.stored_columns and self.attach_stored:
                self.attach_stored(self, name, variables)
            else:
                create = self.engine.cache if query.is_table or query.stored_columns else self.engine.view
                create(name, self.sql(name, **variables))
            self.built.add(name)
        return name

    def _stored(self, table: str) -> str:
        return table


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
    # Messages that marts add here are shown in the run's summary.
    warnings: list[str] = field(default_factory=list)
    # The days that this publish tried, and that failed their audit.
    blocked: Sequence[date] = ()

    def _stored(self, table: str, first: date | None = None, last: date | None = None) -> str:
        """Attach a table of the lake, whole or from `first` to `last`, and return the name that it gets."""
        name = f"{table}_{first or date.min:%Y%m%d}_{last or date.max:%Y%m%d}" if first or last else table
        self.published.attach(table, first, last, name)
        return name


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
    # The tables and `.sql` files that `build` uses.
    reads: Sequence[str] = ()


@dataclass(frozen=True)
class SpanningMart:
    """A mart that reads several published days. `build` gives None where these days change nothing in it.

    It may name a daily mart's table, to fill columns that depend on later days.
    """

    table: Table
    build: Callable[[SpanContext], Restated | None]
    # The tables and `.sql` files that `build` uses.
    reads: Sequence[str] = ()


Mart = DailyMart | SpanningMart


def sql_mart(table: Table, **variables: Any) -> DailyMart:
    """The daily mart whose query is `<table name>.sql`. The query gets `table` and these variables."""
    return DailyMart(table, lambda context: context.sql(table.name, table=table, **variables), [table.name])
