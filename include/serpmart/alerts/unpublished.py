"""Days that have no figures, and why. Without word of them, a webhook's silence would pass for a good morning."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from serpmart.alerts.wording import check_text, missing_text

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Holdup:
    day: date
    cause: tuple[str, str]  # stays the same where a rebuild changes the text's figures
    text: str


def failed_audits(db: "DuckDBPyConnection", language: str) -> list[Holdup]:
    """Of every day that is blocked now, however old: unlike an alert, it stays so until someone mends it."""
    result = db.execute("from mart_data_quality_daily where severity = 'block' and not passed")
    names = [column[0] for column in result.description]
    checks = [dict(zip(names, row, strict=True)) for row in result.fetchall()]
    return [
        Holdup(check["metric_date"], (check["table_name"], check["check_name"]), check_text(check, language))
        for check in checks
    ]


def is_published(db: "DuckDBPyConnection", day: str) -> bool:
    return bool(db.execute("from mart_day_status where metric_date = ? and status = 'published'", [day]).fetchall())


def vain_waits(missing: Iterable[tuple[str, str]], language: str) -> list[Holdup]:
    """From days, in ISO form, each with a log that never came."""
    days = ((date.fromisoformat(day), log) for day, log in missing)
    return [Holdup(day, ("inbox", log), missing_text(log, day, language)) for day, log in days]
