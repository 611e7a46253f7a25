"""All bad news that is not an alert. A day is normal, and the webhook silent, only with no alert and no concern."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from serpmart.alerts.record import Record
from serpmart.alerts.wording import check_text, harm_text
from serpmart.config import Settings
from serpmart.experiments.verdict import HARMED, Verdict
from serpmart.explain import latest_day
from serpmart.explain.broken import BrokenQuery, broken_queries
from serpmart.explain.rows import Connection, read_rows
from serpmart.explain.wording import broken_text
from serpmart.phrases import Phrases
from serpmart.storage.ledger import Ledger
from serpmart.workspace import Workspace

_DAY = timedelta(days=1)
# An ended test has rows for weeks, as its users still buy. It is news only for this long.
_ENDED_NEWS = timedelta(days=7)
# No guardrail is judged in these cases. A sample ratio mismatch is an alert.
_UNJUDGED = (Verdict.NO_CONTROL, Verdict.UNDECLARED_SPLIT, Verdict.UNFAIR_TEAMS)


@dataclass(frozen=True)
class Concern:
    kind: Literal["failure", "stale", "refused", "experiment", "query", "held"]
    text: str
    # An identifier for each thing that it reports. These stay the same when a rebuild changes the text's figures.
    causes: Sequence[tuple[object, ...]]
    day: date | None = None  # that is held back
    folder: str = ""  # of the inbox, with the refused files
    query: BrokenQuery | None = None


def now(settings: Settings) -> datetime:
    return datetime.now(settings.zone)


def newest_day(db: Connection, today: date) -> date | None:
    """The latest day that has searches or is blocked.

    Today is skipped, as it is not over. So is a day with only a few rows, unless it is yesterday: that is an outage.
    """
    rows = db.execute("select metric_date, status = 'blocked' from mart_day_status").fetchall()
    days = {day for day, is_blocked in rows if is_blocked}
    if searched := {row["metric_date"] for row in read_rows(db, "select distinct metric_date from mart_search_daily")}:
        last_full_day = latest_day(db) or date.min
        days |= {day for day in searched if day <= last_full_day or day == today - _DAY}
    return max(days - {today} or days or {day for day, _ in rows}, default=None)


def read_concerns(
    workspace: Workspace, db: "Connection | None", record: Record, say: Phrases, day: date | None = None
) -> list[Concern]:
    """The concerns of a day, by default the newest. A failed run and old logs count only for the newest day."""
    settings = workspace.settings
    today = now(settings).date()
    newest = newest_day(db, today) if db else None
    day = day or newest
    found: list[Concern] = []
    held = list(_held_days(say, db, record))
    if day and newest and day < newest:
        held = [concern for concern in held if concern.day and concern.day <= day]
    else:
        # The date is in the identifier, so that a lasting failure is sent again each day.
        found += [Concern("failure", text, [(today, text)]) for text in record.failures]
        found += _stale(say, settings, newest) if newest else []
    found += _refused(say, Ledger(workspace))
    if db and day:
        found += _experiments(say, db, settings, day)
        found += [
            Concern("query", broken_text(say, one), [("query", one.surface, one.query)], query=one)
            for one in broken_queries(db, settings, day)
        ]
    return found + sorted(held, key=lambda concern: concern.day or date.min, reverse=True)


def _stale(say: Phrases, settings: Settings, newest: date) -> Iterator[Concern]:
    """A concern if a later day is overdue. A day is due at the time of the nightly run that follows it."""
    moment = now(settings)
    age = (moment.date() - newest).days
    if age > (1 if moment.time() >= settings.schedule.at else 2):
        yield Concern("stale", say("concern.stale", day=newest, today=moment.date(), n=age), [("stale", newest)])


def _refused(say: Phrases, ledger: Ledger) -> Iterator[Concern]:
    """A count of refused files for each folder. Names and reasons are left out, as they can hold users' data."""
    for folder, messages in sorted(ledger.refusals_by_folder().items()):
        causes = [(message,) for message in messages]
        effect = say("concern.not_blocked" if folder == "blocklist" else "concern.not_counted", n=len(causes))
        text = say("concern.refused", n=len(causes), folder=folder, effect=effect)
        yield Concern("refused", text, causes, folder=folder)


def _experiments(say: Phrases, db: Connection, settings: Settings, day: date) -> Iterator[Concern]:
    """Variants that do harm and tests that can't be judged, as of the last published day."""
    is_last = """metric_date = (
        select max(metric_date) from mart_day_status where status = 'published' and metric_date <= $day)"""
    tests = read_rows(db, f"from mart_experiment_daily where {is_last} and role <> 'secondary' order by all", day=day)
    decisions = read_rows(db, f"from mart_experiment_decision_daily where {is_last} and method = 'ab'", day=day)
    ended = {row["experiment"]: row["ended_on"] for row in decisions if row["ended_on"]}
    tests = [row for row in tests if day - ended.get(row["experiment"], day) <= _ENDED_NEWS]
    for row in sorted(tests, key=lambda row: row["role"] != "guardrail"):
        if row["verdict"] in (HARMED if row["role"] == "guardrail" else (Verdict.WORSE,)):
            cause = tuple(row[name] for name in ("experiment", "start_date", "variant", "metric"))
            ending = say("decision.ended") if row["experiment"] in ended else ""
            yield Concern("experiment", say.sentences(harm_text(say, row, settings), ending), [cause])
    rows = tests + read_rows(db, f"from mart_interleaving_daily where {is_last}", day=day)
    for name, start, verdict in sorted({(row["experiment"], row["start_date"], row["verdict"]) for row in rows}):
        if verdict in _UNJUDGED:
            yield Concern("experiment", say(f"concern.{verdict}", experiment=say.quote(name)), [(name, start, verdict)])


def _held_days(say: Phrases, db: "Connection | None", record: Record) -> Iterator[Concern]:
    """Days with a missing log or a failed audit. Old days count too, as they stay unpublished until they are fixed."""
    for day, log in record.missing:
        yield Concern("held", say("concern.missing", log=log, day=day), [(day, "", "unpublished", "inbox", log)], day)
    query = "from mart_data_quality_daily where severity = 'block' and not passed order by all"
    for check in read_rows(db, query) if db else ():
        cause = (check["metric_date"], "", "unpublished", check["table_name"], check["check_name"])
        yield Concern("held", check_text(say, check), [cause], check["metric_date"])
