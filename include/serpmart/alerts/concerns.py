"""All bad news that is not an alert. A day is normal, and the webhook silent, only with no alert and no concern."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any, Literal

from serpmart.alerts import wording
from serpmart.alerts.record import Record
from serpmart.base.tables import Language
from serpmart.config import Settings
from serpmart.experiments.verdict import Verdict
from serpmart.explain import latest_day
from serpmart.storage.ledger import Ledger
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_DAY = timedelta(days=1)
_INBOX_FOLDER = re.compile(r"(?:inbox/|^)(\w+)/")
_MOVED = (Verdict.WORSE, Verdict.HIGHER, Verdict.LOWER)
# No guardrail is judged in these cases. A sample ratio mismatch is an alert.
_UNJUDGED = (Verdict.NO_CONTROL, Verdict.UNDECLARED_SPLIT, Verdict.UNFAIR_TEAMS)


@dataclass(frozen=True)
class Concern:
    kind: Literal["failure", "stale", "refused", "experiment", "held"]
    text: str
    # Each thing that it stands for, named so that a rebuild which changes the text's figures keeps the name.
    causes: Sequence[tuple[object, ...]]
    day: date | None = None  # that is held back
    folder: str = ""  # of the inbox, with the refused files


def now(settings: Settings) -> datetime:
    return datetime.now(settings.zone)


def newest_day(db: "DuckDBPyConnection", today: date) -> date | None:
    """The latest day that has searches or is blocked.

    Today isn't over. A day with only a few rows is a stray, unless it is yesterday: then it is an outage.
    """
    rows = db.execute("select metric_date, status = 'blocked' from mart_day_status").fetchall()
    days = {day for day, is_blocked in rows if is_blocked}
    if searched := {row["metric_date"] for row in _rows(db, "mart_search_daily", "true")}:
        last_full_day = latest_day(db) or date.min
        days |= {day for day in searched if day <= last_full_day or day == today - _DAY}
    return max(days - {today} or days or {day for day, _ in rows}, default=None)


def read_concerns(
    workspace: Workspace, db: "DuckDBPyConnection | None", record: Record, language: Language, day: date | None = None
) -> list[Concern]:
    """Those of a day, by default the newest. A failed run and old logs say nothing about an earlier day."""
    settings = workspace.settings
    today = now(settings).date()
    newest = newest_day(db, today) if db else None
    day = day or newest
    found: list[Concern] = []
    held = [_missing(wanted, log, language) for wanted, log in record.missing]
    held += _failed_audits(db, language) if db else []
    if day and newest and day < newest:
        held = [concern for concern in held if concern.day and concern.day <= day]
    else:
        # A failure that lasts is new each day.
        found += [Concern("failure", text, [(today, text)]) for text in record.failures]
        found += _stale(settings, newest, language) if newest else []
    found += _refused(Ledger(workspace), language)
    found += _experiments(db, settings, day, language) if db and day else []
    return found + sorted(held, key=lambda concern: concern.day or date.min, reverse=True)


def _stale(settings: Settings, newest: date, language: str) -> Iterator[Concern]:
    """A day is due at the time of the nightly run that follows it."""
    moment = now(settings)
    if newest < moment.date() - _DAY * (1 if moment.time() >= settings.schedule.at else 2):
        yield Concern("stale", wording.stale_text(newest, moment.date(), language), [("stale", newest)])


def _refused(ledger: Ledger, language: str) -> Iterator[Concern]:
    """Counted by folder. A file's name and the cause are left out, as they can hold users' data."""
    by_folder = defaultdict(list)
    for message in [*ledger.refusals(), *ledger.reference_refusals()]:
        named = _INBOX_FOLDER.search(message)
        by_folder[named[1] if named else ""].append((message,))
    for folder, causes in sorted(by_folder.items()):
        yield Concern("refused", wording.refused_text(folder, len(causes), language), causes, folder=folder)


def _experiments(db: "DuckDBPyConnection", settings: Settings, day: date, language: str) -> Iterator[Concern]:
    """Variants that do harm and tests that can't be judged, as of the last published day."""
    is_last = """metric_date = (
        select max(metric_date) from mart_day_status where status = 'published' and metric_date <= ?)"""
    tests = _rows(db, "mart_experiment_daily", f"{is_last} and role <> 'secondary'", day)
    for row in sorted(tests, key=lambda row: row["role"] != "guardrail"):
        if row["verdict"] in (_MOVED if row["role"] == "guardrail" else (Verdict.WORSE,)):
            cause = tuple(row[name] for name in ("experiment", "start_date", "variant", "metric"))
            yield Concern("experiment", wording.harm_text(row, settings, language), [cause])
    rows = tests + _rows(db, "mart_interleaving_daily", is_last, day)
    for name, start, verdict in sorted({(row["experiment"], row["start_date"], row["verdict"]) for row in rows}):
        if verdict in _UNJUDGED:
            yield Concern("experiment", wording.unjudged_text(name, verdict, language), [(name, start, verdict)])


def _missing(day: date, log: str, language: str) -> Concern:
    return Concern("held", wording.missing_text(log, day, language), [(day, "", "unpublished", "inbox", log)], day)


def _failed_audits(db: "DuckDBPyConnection", language: str) -> Iterator[Concern]:
    """Of every day that is blocked now, however old: unlike an alert, it stays so until someone fixes it."""
    for check in _rows(db, "mart_data_quality_daily", "severity = 'block' and not passed"):
        cause = (check["metric_date"], "", "unpublished", check["table_name"], check["check_name"])
        yield Concern("held", wording.check_text(check, language), [cause], check["metric_date"])


def _rows(db: "DuckDBPyConnection", table: str, where: str, *values: date) -> list[dict[str, Any]]:
    """A table that was never published has no rows."""
    if (table,) not in db.execute("show tables").fetchall():
        return []
    result = db.execute(f"from {table} where {where} order by all", values)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
