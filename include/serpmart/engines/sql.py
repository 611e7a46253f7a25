"""Putting names and values into SQL so that they stay names and values, on either engine."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: str | Path | date | float | None) -> str:
    if value is None:
        return "null"
    if isinstance(value, date):
        return f"date '{value:%Y-%m-%d}'"
    if isinstance(value, str | Path):
        return "'" + str(value).replace("'", "''") + "'"
    return str(value).lower()


def is_in(expression: str, values: Iterable[str | date | float]) -> str:
    listed = ", ".join(map(literal, values))
    return f"{expression} in ({listed})" if listed else "false"


def divide(numerator: str, denominator: str) -> str:
    """NULL, never NaN or an error, where the denominator is 0."""
    return f"cast({numerator} as double) / nullif({denominator}, 0)"
