"""Click judgments as qrels."""

import json
import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from urllib.parse import quote

import duckdb

from serpmart.base.errors import DataError
from serpmart.base.periods import Period
from serpmart.engines.duck import DuckEngine, connect
from serpmart.marts.mart import SpanContext, SpanningMart
from serpmart.offline import click_judgments
from serpmart.publish import Lake
from serpmart.workspace import Workspace

Grades = dict[str, dict[str, int]]


@dataclass(frozen=True)
class _ClickDays:
    """What the click model's marts read: the lake's click counts, and the marts that were fitted before."""

    engine: DuckEngine
    days: list[date]
    first_day_with_facts = None

    def attach(self, table: str, first: date | None = None, last: date | None = None, name: str | None = None) -> None:
        if name and name != table:
            self.engine.view(name, f"from {table}")


def fitted_on(workspace: Workspace, period: Period) -> duckdb.DuckDBPyConnection:
    """A database whose mart_click_judgments is fitted on the clicks of this period alone."""
    import pandas as pd

    counts, engine = click_judgments.CLICK_COUNTS, DuckEngine(connect())
    engine.attach(counts, Lake(workspace).files(counts, period.first, period.last))
    days = [
        day for (day,) in engine.db.execute(f"select distinct metric_date from {counts.name} order by 1").fetchall()
    ]
    if not days:
        raise DataError(f"No published day of {period} has both results and clicks.")
    offline = workspace.settings.offline.model_copy(update={"click_days": len(days)})
    workspace = replace(workspace, settings=workspace.settings.model_copy(update={"offline": offline}))
    context = SpanContext(engine, workspace, days, _ClickDays(engine, days))
    for mart in click_judgments.marts(workspace.settings):
        if isinstance(mart, SpanningMart) and (fitted := mart.build(context)):
            table = mart.table
            engine.put("fitted", pd.DataFrame(fitted.rows).reindex(columns=table.column_names))
            engine.cache(table.name, engine.typed(table.columns, "from fitted"))
    return engine.db


def click_qrels(db: duckdb.DuckDBPyConnection, surface: str) -> tuple[Grades, list[str]]:
    """Return the grades of the queries that have a relevant item, and notes for the user."""
    rows = db.execute(
        """
        select query, item_id, grade, is_bias_identified, first_date, metric_date
        from mart_click_judgments
        where surface = ? and grade is not null
        qualify max(grade) over (partition by query) > 0
        order by query, item_id""",
        [surface],
    ).fetchall()
    if not rows:
        surfaces = [
            name for (name,) in db.execute("select distinct surface from mart_click_judgments order by 1").fetchall()
        ]
        others = f" There are clicks on: {', '.join(surfaces)}." if surfaces and surface not in surfaces else ""
        raise DataError(f"The surface '{surface}' has too few clicks to grade any item.{others}")
    grades: Grades = {}
    for query, item, grade, *_ in rows:
        grades.setdefault(query, {})[item] = grade
    *_, first, last = rows[0]
    notes = [
        f"{len(rows):,} judgments of {len(grades):,} queries, from the clicks of {first} to {last}.",
        f"To score later days against them, save them in inbox/judgments/clicks/{last + timedelta(days=1)}/.",
    ]
    if unidentified := sum(not row[3] for row in rows):
        notes.append(f"For {unidentified:,} of them the logs can't tell position bias from relevance.")
    return grades, notes


def as_json(grades: Grades) -> str:
    return json.dumps(grades, ensure_ascii=False, indent=1) + "\n"


def as_trec(grades: Grades) -> str:
    return "".join(
        f"{_one_field(query)} 0 {_one_field(item)} {grade}\n"
        for query, items in grades.items()
        for item, grade in items.items()
    )


def _one_field(text: str) -> str:
    """Percent-encode the characters that would split a TREC field or start a comment."""
    return re.sub(r"[\s%]|^#", lambda match: quote(match[0]), text)
