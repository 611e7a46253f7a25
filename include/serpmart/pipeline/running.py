"""A whole run, and the steps at its two ends."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from serpmart import audit, publish, warehouse
from serpmart.alerts import missing_text, notify_webhook
from serpmart.base.days import HOUR, day_end, day_range, day_start, format_days
from serpmart.base.errors import MirrorError, UsageError, format_count
from serpmart.base.loading import in_background
from serpmart.config.logs import LOGS
from serpmart.facts.results import Results
from serpmart.ingest import IngestReport, ingest
from serpmart.marts.queries import compile_queries
from serpmart.phrases import Phrases
from serpmart.pipeline import scratch
from serpmart.pipeline.building import audit_facts, audit_marts, build_facts, compute_metrics
from serpmart.pipeline.erasure import finish_forgetting
from serpmart.pipeline.outcome import Outcome, RunReport, format_blocked
from serpmart.pipeline.own_models.building import publish_own_models
from serpmart.pipeline.planning import open_chunk, plan
from serpmart.pipeline.progress import Progress
from serpmart.pipeline.publishing import publish_chunk
from serpmart.pipeline.reach import DayDependencies
from serpmart.pipeline.retention import drop_old_days
from serpmart.pipeline.state import first_day_with_facts, read_days
from serpmart.pipeline.tables import lake_tables
from serpmart.storage.ledger import Ledger
from serpmart.workspace import Workspace

_FEED_MEMORY = 7 * 24 * HOUR
_LEFT_OUT = {
    "rows_bot": ("page", "shown to bots"),
    "rows_typing": ("page", "shown while typing"),
    "rows_failed": ("page", "that failed"),
    "rows_duplicate": ("row", "logged again"),
    "rows_unreadable": ("row", "in part, for an unreadable cell"),
}


def _silently(*progress: object) -> None:
    pass


def run(
    workspace: Workspace,
    first: date | None = None,
    last: date | None = None,
    progress: Callable[[Progress], None] = _silently,
) -> RunReport:
    """Ingest, then build and publish the days from `first` to `last` or, without them, every day that changed."""
    last, warnings = last_ended_day(workspace, first, last) if first or last else (None, [])
    # On Spark, both threads would import PySpark, which can deadlock.
    loads = [partial(audit.warm_up, "duckdb")] if workspace.settings.engine == "duckdb" else []
    try:
        with in_background(*loads, compile_queries) as start_loading:

            def reading(step: str) -> None:
                start_loading()
                progress(Progress(step))

            def building(index: int, step: str, share: float) -> None:
                start_loading()
                done, days = sum(sizes[:index]), sum(sizes)
                progress(Progress(step, done, days, (done + share * sizes[index]) / days))

            ingested = ingest_logs(workspace, reading, first, last)
            with scratch.owning_chunks(workspace) as owner:
                chunks = plan(workspace, first, last, owner=owner)
                sizes = [len(open_chunk(workspace, chunk)[1].days) for chunk in chunks]
                outcomes = [build_chunk(workspace, chunk, partial(building, n)) for n, chunk in enumerate(chunks)]
        if chunks:
            progress(Progress("Finishing", sum(sizes), sum(sizes), 1))
        report = finish(workspace, ingested, outcomes, first, last)
    except Exception:
        with suppress(Exception):  # the first error is the one to show
            notify_webhook(workspace, failures=[Phrases(workspace.settings.alerts.language)("failure.run")])
        raise
    report.warnings += warnings
    return report


def last_ended_day(workspace: Workspace, first: date | None, last: date | None) -> tuple[date, list[str]]:
    """The last day of a range that has ended, with a warning where the range goes further. A wrong range is refused."""
    today, zone = _today(workspace), workspace.settings.timezone
    if first and last and first > last:
        raise UsageError(f"The first day, {first}, is after the last, {last}.")
    if first and first >= today:
        raise UsageError(f"No day from {first} on has ended: today is {today} in {zone}.")
    if last and last < today:
        return last, []
    return today - timedelta(days=1), [f"The days from {today} on have not ended, and are not built."]


def ingest_logs(
    workspace: Workspace,
    progress: Callable[[str], None] = _silently,
    first: date | None = None,
    last: date | None = None,
) -> dict[str, Any]:
    return ingest(workspace, progress, first, last).model_dump(mode="json")


def build_chunk(
    workspace: Workspace, chunk_id: str, progress: Callable[[str, float], None] = _silently
) -> dict[str, Any]:
    """Run every step for one chunk. `progress` gets each step, and the rough share of the work that comes before it."""
    build_facts(workspace, chunk_id, lambda share: progress("Building facts", share / 2))
    for name, share, step in (
        ("Auditing facts", 0.5, audit_facts),
        ("Computing metrics", 0.6, compute_metrics),
        ("Auditing marts", 0.8, audit_marts),
    ):
        progress(name, share)
        step(workspace, chunk_id)
    progress("Publishing", 0.85)
    return publish_chunk(workspace, chunk_id)


def finish(
    workspace: Workspace,
    ingested: dict[str, Any],
    outcomes: list[dict[str, Any]],
    first: date | None = None,
    last: date | None = None,
    missing: Sequence[tuple[date, str]] = (),
    restates: bool = False,
) -> RunReport:
    """Update what readers see, tell the webhook, and sum up the run.

    `missing` has each day and log that the run gave up waiting for. A run that `restates` also built changed days
    before `first`.
    """
    done = [Outcome(**outcome) for outcome in outcomes]
    report = RunReport.of(IngestReport(**ingested), done)
    report.missing = [missing_text(log, day) for day, log in missing]
    if last and not done:
        asked = format_days(day_range(first, last)) if first else f"any day up to {last}"
        report.failures.append(f"Nothing was built: there are no logs of {asked}.")
    elif first and last and not report.failures:
        report.empty = sorted({*report.empty, *day_range(first, last)} - {*report.published, *report.blocked})
    if (today := _today(workspace)) in report.published:
        report.warnings.append(f"{today} has not ended, so its figures are of part of a day.")

    report.warnings += finish_forgetting(workspace) + drop_old_days(workspace)
    _delete_unneeded_results(workspace)
    own = publish_own_models(workspace)
    report.failures += own.failures
    report.notices += own.notices
    report.warnings += own.mart_warnings
    notices = report.notices + _unreached_files(workspace, report)
    try:
        report.warnings += publish.refresh(workspace, lake_tables(workspace.settings))
    except MirrorError as error:
        report.failures.append(str(error))
        notices.append(str(error))
    report.warnings += notify_webhook(workspace, missing, notices)
    _add_earlier_blocks(workspace, report, None if restates else first, last)
    report.left_out = _left_out(workspace, report.published) if report.published else []
    return report


def _delete_unneeded_results(workspace: Workspace) -> None:
    """Stored stages must not outlive the raw rows that they came from."""
    ledger = Ledger(workspace)
    first = ledger.first_kept_day() or date.min
    days = {day for day in DayDependencies(workspace.settings, ledger.snapshot()).days_with_logs() if day >= first}
    today = _today(workspace)
    Results(workspace).keep_only(days, latest=max((day for day in days if day <= today), default=today))


def _unreached_files(workspace: Workspace, report: RunReport) -> list[str]:
    """A notice where a file could not be fetched. The webhook finds the other refusals in the ledger."""
    ledger = Ledger(workspace)
    if len(report.refused) <= len(ledger.refusals()) + len(ledger.reference_refusals()):
        return []
    return [Phrases(workspace.settings.alerts.language)("failure.fetch")]


def _add_earlier_blocks(workspace: Workspace, report: RunReport, first: date | None, last: date | None) -> None:
    """A day that is still blocked fails the run, unless the run could not have built it. Then it is a warning."""
    state = publish.Lake(workspace).state()
    first = max(first or date.min, first_day_with_facts(state) or date.min)
    for day, built in read_days(state).items():
        if built.blocked_by and day not in report.blocked:
            if first <= day <= (last or day):
                report.still_blocked[day] = built.blocked_by
            else:
                report.warnings += format_blocked({day: built.blocked_by}, ", outside this run, is still blocked")


def _left_out(workspace: Workspace, days: list[date]) -> list[str]:
    sums = ", ".join(f"sum({column})" for column in _LEFT_OUT)
    with warehouse.connect(workspace) as db:
        query = f"select {sums} from {audit.QUALITY_TABLE.name} where list_contains(?, metric_date)"
        (counts,) = db.execute(query, [days]).fetchall()
    return [
        f"{format_count(count, thing)} {why}"
        for count, (thing, why) in zip(counts, _LEFT_OUT.values(), strict=True)
        if count
    ]


def _today(workspace: Workspace) -> date:
    return datetime.now(workspace.settings.zone).date()


def expected_logs(reach: DayDependencies, start_us: int) -> set[str]:
    """The logs of the week before an instant."""
    pieces = reach.pieces_between(start_us - _FEED_MEMORY, start_us)
    return {piece.input for piece in pieces if LOGS[piece.input].is_traffic}


def missing_logs(workspace: Workspace, day: date) -> list[str]:
    """What a nightly run should wait for: each log of the past week, delivered at least to the middle of the day.

    Yesterday's file often spills a few rows past midnight, so a row on the day doesn't show that its logs are in.
    """
    zone = workspace.settings.zone
    reach = DayDependencies(workspace.settings, Ledger(workspace).snapshot())
    start, end = day_start(day, zone), day_end(day, zone)
    expected = expected_logs(reach, start)
    if not expected and not reach.pieces_of(day):
        expected = {"searches"}
    return [log for log in sorted(expected) if not reach.runs_past(log, (start + end) // 2)]
