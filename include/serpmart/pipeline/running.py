"""A whole run, and the steps at its two ends."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any

from serpmart import audit, publish
from serpmart.alerts import tell_webhook
from serpmart.days import HOUR, day_end, day_range, day_start, spell_days
from serpmart.facts import dbt
from serpmart.ingest import IngestReport, ingest
from serpmart.ledger import Ledger
from serpmart.loading import in_background
from serpmart.pipeline import scratch
from serpmart.pipeline.building import audit_facts, audit_marts, build_facts, compute_metrics
from serpmart.pipeline.erasure import finish_forgetting
from serpmart.pipeline.outcome import Outcome, RunReport, spell_warnings
from serpmart.pipeline.planning import open_chunk, plan
from serpmart.pipeline.publishing import publish_chunk
from serpmart.pipeline.reach import Reach
from serpmart.pipeline.retention import drop_old_days
from serpmart.pipeline.state import read_days
from serpmart.pipeline.tables import lake_tables
from serpmart.workspace import Workspace

Progress = Callable[[str], None]
_FEED_MEMORY = 7 * 24 * HOUR


def _silently(message: str) -> None:
    pass


def run(
    workspace: Workspace, first: date | None = None, last: date | None = None, progress: Progress = _silently
) -> RunReport:
    """Ingest, then build and publish the days from `first` to `last` or, without them, every day that changed."""
    # On Spark, both threads would import PySpark, which can deadlock.
    loads = [partial(load, "duckdb") for load in (dbt.manifest, audit.warm_up) if workspace.settings.engine == "duckdb"]
    with in_background(*loads) as start_loading:

        def working(message: str) -> None:
            start_loading()
            progress(message)

        ingested = ingest_logs(workspace, working)
        with scratch.owning_chunks(workspace) as owner:
            outcomes = [build_chunk(workspace, chunk, working) for chunk in plan(workspace, first, last, owner=owner)]
    return finish(workspace, ingested, outcomes, first, last)


def ingest_logs(workspace: Workspace, progress: Progress = _silently) -> dict[str, Any]:
    return ingest(workspace, progress).model_dump(mode="json")


def build_chunk(workspace: Workspace, chunk_id: str, progress: Progress = _silently) -> dict[str, Any]:
    days = spell_days(open_chunk(workspace, chunk_id)[1].days)
    for doing, step in (
        ("Building facts", build_facts),
        ("Auditing facts", audit_facts),
        ("Computing metrics", compute_metrics),
        ("Auditing marts", audit_marts),
    ):
        progress(f"{doing}: {days}")
        step(workspace, chunk_id)
    progress(f"Publishing: {days}")
    return publish_chunk(workspace, chunk_id)


def finish(
    workspace: Workspace,
    ingested: dict[str, Any],
    outcomes: list[dict[str, Any]],
    first: date | None = None,
    last: date | None = None,
    missing: Sequence[tuple[date, str]] = (),
) -> RunReport:
    """`missing` has each day and log that the run gave up waiting for."""
    done = [Outcome(**outcome) for outcome in outcomes]
    warnings = spell_warnings([warning for outcome in done for warning in outcome.warnings])
    warnings += dict.fromkeys(warning for outcome in done for warning in outcome.mart_warnings)
    warnings += finish_forgetting(workspace) + drop_old_days(workspace)
    warnings += publish.refresh(workspace, lake_tables(workspace.settings))
    warnings += tell_webhook(workspace, missing)
    published = sorted(day for outcome in done for day in outcome.published)
    blocked = {day: reasons for outcome in done for day, reasons in outcome.blocked.items()}
    empty = {day for outcome in done for day in outcome.emptied}
    if first and last:
        empty |= set(day_range(first, last)) - {*published, *blocked}
    known = read_days(publish.Lake(workspace).state())
    return RunReport(
        ingest=IngestReport(**ingested),
        published=published,
        blocked=blocked,
        empty=sorted(empty),
        still_blocked=[day for day, state in known.items() if state.blocked_by and day not in blocked],
        repeats=sum(outcome.repeats for outcome in done),
        warnings=warnings,
    )


def missing_logs(workspace: Workspace, day: date) -> list[str]:
    """What a nightly run should wait for: each log of the past week, delivered at least to the middle of the day.

    Yesterday's file often spills a few rows past midnight, so a row on the day doesn't show that its logs are in.
    """
    zone = workspace.settings.zone
    reach = Reach(workspace.settings, Ledger(workspace).snapshot())
    start, end = day_start(day, zone), day_end(day, zone)
    expected = {piece.input for piece in reach.pieces_between(start - _FEED_MEMORY, start)} - {"predictions"}
    if not expected and not reach.pieces_of(day):
        expected = {"searches"}
    return [log for log in sorted(expected) if not reach.runs_past(log, (start + end) // 2)]
