"""A summary: a table of one row a day, so that a check on a whole day is an expectation on one value."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pandas as pd

from serpmart.base.tables import Table
from serpmart.engines import Engine

# A figure that is a phrase has its Japanese beside it, as `<name>_ja`.
Figures = dict[str, Any]


class Summary:
    def __init__(self, engine: Engine, table: Table, days: Sequence[date]) -> None:
        self.engine = engine
        self.table = table
        # A count starts at 0, and any other figure as unknown.
        blank = {column.name: 0 if column.type == "bigint" else None for column in table.columns}
        self.days: dict[date, Figures] = {day: blank | {"metric_date": day} for day in days}

    def rows(self, query: str) -> list[Figures]:
        """A query's rows of the audited days, without their NULLs. The day is in `metric_date`."""
        found = self.engine.frame(query).to_dict("records")
        known = [{str(name): value for name, value in row.items() if not pd.isna(value)} for row in found]
        return [row for row in known if row.get("metric_date") in self.days]

    def add(self, query: str) -> None:
        """Add the columns of a query, which has one row a day, to the days' figures."""
        for row in self.rows(query):
            self.days[row["metric_date"]] |= row

    def note(self, day: date, count: str, faults: int, place: str, place_ja: str = "") -> None:
        """Add to a count of faults, and to `<count>_in`, the places where they are."""
        if faults:
            figures = self.days[day]
            figures[count] += int(faults)
            figures[f"{count}_in"] = "; ".join(filter(None, [figures[f"{count}_in"], place]))
            figures[f"{count}_in_ja"] = "、".join(filter(None, [figures.get(f"{count}_in_ja"), place_ja or place]))

    def reconcile(self, count: str, pairs: dict[tuple[str, str], tuple[str, str]]) -> None:
        """Note each pair of figures that differ. It is described in English and in Japanese."""
        for day, figures in self.days.items():
            for (english, japanese), names in pairs.items():
                one, other = (int(figures.get(name, 0)) for name in names)
                self.note(day, count, abs(one - other), f"{english}, {one} and {other}", f"{japanese}が{one}と{other}")

    def store(self) -> None:
        """Create the summary's table in the engine."""
        self.engine.put("summary_rows", pd.DataFrame(self.days.values(), columns=self.table.column_names))
        self.engine.cache(self.table.name, self.engine.typed(self.table.columns, "select * from summary_rows"))
