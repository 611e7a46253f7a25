"""Options that several commands take."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from serpmart.base.errors import UsageError
from serpmart.base.periods import Period

WorkspaceFolder = Annotated[
    Path, typer.Option("--workspace", "-w", envvar="SERPMART_WORKSPACE", metavar="DIR", help="The workspace's folder.")
]


def day_option(flag: str, explanation: str) -> Any:
    return typer.Option(flag, parser=_parse_day, metavar="YYYY-MM-DD", help=explanation)


def _parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not a day such as 2026-12-01.") from None


def period_option(flag: str, explanation: str) -> Any:
    return typer.Option(flag, parser=_parse_period, metavar="PERIOD", help=explanation)


def _parse_period(text: str) -> Period:
    try:
        return Period.parse(text)
    except UsageError as error:
        raise typer.BadParameter(str(error)) from None
