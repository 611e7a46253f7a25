"""Click judgments as qrels."""

import json
import re
from datetime import timedelta
from urllib.parse import quote

import duckdb

from serpmart.base.errors import DataError

Grades = dict[str, dict[str, int]]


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
