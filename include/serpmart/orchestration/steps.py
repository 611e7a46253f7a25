"""What the DAGs' tasks do to a workspace. A step takes and returns JSON, and needs no Airflow."""

import traceback
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from serpmart import pipeline
from serpmart.alerts import missing_text, notify_webhook
from serpmart.base.days import format_days
from serpmart.base.errors import SerpmartError, UsageError, is_full_disk
from serpmart.ingest import IngestReport
from serpmart.orchestration import PROTOCOL, patience
from serpmart.orchestration.connections import export_connections, wanted_connections
from serpmart.orchestration.dag_files import schedule_text
from serpmart.orchestration.deployment import checked_workspace, open_workspace
from serpmart.orchestration.late_files import added, as_one_ingest
from serpmart.orchestration.run_days import ONE_DAY, RunDay, run_day
from serpmart.phrases import Phrases
from serpmart.pipeline.building import audit_results, blocked_days
from serpmart.pipeline.outcome import Outcome, format_blocked
from serpmart.pipeline.planning import open_chunk
from serpmart.workspace import Workspace

Json = dict[str, Any]
_STEPS: dict[str, Callable[..., Any]] = {}
_MAY_CONNECT = ("ingest", "check_logs", "finish")


class Run(BaseModel):
    dag_id: str
    run_id: str
    run_type: str
    logical_date: datetime | None
    run_after: datetime
    # The time and zone of DAGs that `serpmart dags` wrote. Those have Airflow's cron timetable, and not ours.
    cron_schedule: str | None

    def day(self, zone: ZoneInfo) -> RunDay:
        if self.cron_schedule and self.logical_date and self.run_type == "scheduled":
            cron_zone = ZoneInfo(self.cron_schedule.split()[1])
            return RunDay(self.logical_date.astimezone(cron_zone).date(), restates=True)
        return run_day(self.run_type, self.logical_date, self.run_after, zone)


class Wanted(BaseModel):
    """The days that a run builds."""

    first: date | None = None
    last: date | None = None
    restate_through: date | None = None
    is_waiting: bool = False
    # Each day and log that has not come, and what was ingested during the wait.
    missing: list[tuple[date, str]] = []
    late: Json = {}
    replayed: Json = {}
    warnings: list[str] = []


class Done(BaseModel):
    """What a run's tasks did before `report`."""

    ingested: Json
    wanted: Wanted
    outcomes: list[Outcome]
    # Each task that failed, and what the summary says of it.
    failures: list[tuple[str, str]]

    @property
    def read(self) -> Json:
        files = IngestReport(**as_one_ingest(self.ingested, self.wanted.late))
        return added(files, IngestReport(**self.wanted.replayed))


def answer(request: Json) -> Json:
    """Run the step that a task asks for. Returns its result, why it failed, or the connections to ask again with."""
    try:
        if request["protocol"] != PROTOCOL:
            raise UsageError("Another version of serpmart wrote these DAGs. Write them again with: serpmart dags")
        if request["step"] in _MAY_CONNECT:
            settings = checked_workspace().settings
            names = wanted_connections(settings, is_publishing=request["step"] == "finish")
            if names - request["connections"].keys():
                return {"connections": sorted(names)}
            export_connections(settings, request["connections"])
        return {"result": _STEPS[request["step"]](**request["arguments"])}
    except Exception as error:
        traceback.print_exc()
        return {"error": _reason(error), "is_lasting": isinstance(error, SerpmartError)}


def _reason(error: Exception) -> str:
    """Why a step failed. Another library's message may quote a row, so it stays in the task's log."""
    if isinstance(error, SerpmartError | OSError):
        return str(error)
    return "The disk is full, or failing." if is_full_disk(error) else f"{type(error).__name__}. See the task's log."


def _step(function: Callable[..., Any]) -> Callable[..., Any]:
    _STEPS[function.__name__] = function
    return function


@_step
def ingest(run: Json, form: Json | None) -> Json:
    """A run of chosen days fetches those days again. Any other fetches the recent ones."""
    workspace, days = checked_workspace(), Wanted(**form or {})
    if not form and not (picked := Run(**run).day(workspace.settings.zone)).restates:
        days = Wanted(first=picked.day, last=picked.day)
    return pipeline.ingest_logs(workspace, first=days.first, last=days.last)


@_step
def check_logs(run: Json, late: Json) -> Json:
    """Look once for the logs of a run's day. `late` is what the earlier looks ingested."""
    workspace, this = checked_workspace(), Run(**run)
    picked = this.day(workspace.settings.zone)
    print(f"This run evaluates {picked.day}.")
    missing: list[tuple[date, str]] = []
    if this.run_type == "scheduled":
        if late or pipeline.missing_logs(workspace, picked.day):
            late = as_one_ingest(late, pipeline.ingest_logs(workspace, first=picked.day, last=picked.day))
            missing = [(picked.day, log) for log in pipeline.missing_logs(workspace, picked.day)]
        print(*late.get("refused", []), *(missing_text(log, day) for day, log in missing), sep="\n")
        hours = (datetime.now(UTC) - this.run_after) / timedelta(hours=1)
        if not missing:
            patience.remember_wait(workspace, picked.day, hours)
        elif hours < patience.hours_to_wait(workspace, picked.day):
            if patience.is_unusually_late(workspace, hours):
                print(*notify_webhook(workspace, missing), sep="\n")
            return Wanted(is_waiting=True, late=late).model_dump(mode="json")
    replayed = pipeline.replay_systems(workspace) if picked.restates else {}
    # Without its logs the day is left to a later run, but the earlier days are still restated.
    day = None if missing else picked.day
    through = (day or picked.day - ONE_DAY) if picked.restates else None
    wanted = Wanted(first=day, last=day, restate_through=through, missing=missing, late=late, replayed=replayed)
    return wanted.model_dump(mode="json")


@_step
def read_form(first: str, last: str) -> Json:
    start = date.fromisoformat(first)
    end, warnings = pipeline.last_ended_day(checked_workspace(), start, date.fromisoformat(last))
    return Wanted(first=start, last=end, warnings=warnings).model_dump(mode="json")


@_step
def plan(wanted: Json) -> list[tuple[str, str]]:
    """Each chunk's id, with its days as text."""
    workspace, days = checked_workspace(), Wanted(**wanted)
    chunks = pipeline.plan(workspace, days.first, days.last, days.restate_through)
    return [(chunk, format_days(open_chunk(workspace, chunk)[1].days)) for chunk in chunks]


@_step
def build_facts(chunk: str) -> None:
    pipeline.build_facts(checked_workspace(), chunk)


@_step
def audit(chunk: str) -> str:
    pipeline.audit_facts(workspace := checked_workspace(), chunk)
    return _blocked_in(workspace, chunk, "facts")


@_step
def compute_metrics(chunk: str) -> str:
    pipeline.compute_metrics(workspace := checked_workspace(), chunk)
    pipeline.audit_marts(workspace, chunk)
    return _blocked_in(workspace, chunk, "marts")


@_step
def publish(chunk: str) -> Json:
    outcome = pipeline.publish_chunk(checked_workspace(), chunk)
    print(_blocked_lines(outcome["blocked"]))
    return outcome


@_step
def build_and_publish(chunk: str) -> Json:
    outcome = pipeline.build_chunk(checked_workspace(), chunk)
    print(_blocked_lines(outcome["blocked"]))
    return outcome


@_step
def finish(run: Json, chunks: list[str], done: Json) -> Json:
    from serpmart.report import write_period_reports, write_report

    workspace, before = checked_workspace(), Done(**done)
    for chunk in chunks:
        pipeline.discard(workspace, chunk)
    failed = [Outcome(failures=[text], notices=[_notice(Run(**run), task)]) for task, text in before.failures]
    outcomes, days = [outcome.model_dump() for outcome in (*failed, *before.outcomes)], before.wanted
    report = pipeline.finish(
        workspace, before.read, outcomes, days.first, days.last, days.missing, restates=bool(days.restate_through)
    )
    report.warnings += days.warnings
    if run["cron_schedule"] not in (None, wanted := schedule_text(workspace.settings)):
        report.warnings.append(f"The DAGs run at {run['cron_schedule']}, not at {wanted}. Run serpmart dags again.")
    if workspace.warehouse.exists():
        for path in (write_report(workspace), *write_period_reports(workspace)):
            print(f"Report     {path}")
    return {"summary": report.summary(), "is_ok": report.is_ok}


@_step
def summarize(done: Json, error: str) -> str:
    """The summary of a run whose `finish` failed. It needs no workspace."""
    before = Done(**done)
    report = pipeline.RunReport.of(IngestReport(**before.read), before.outcomes)
    report.failures = [text for _, text in before.failures]
    if not any(failure.endswith(error) for failure in report.failures):
        report.failures.append(f"report: {error}")
    return report.summary()


@_step
def notify(run: Json, tasks: list[str]) -> None:
    print(*notify_webhook(open_workspace(), failures=[_notice(Run(**run), task) for task in tasks]), sep="\n")


def _notice(run: Run, task_id: str) -> str:
    phrases = Phrases(open_workspace().settings.alerts.language)
    return phrases("failure.task", task=task_id, dag=run.dag_id, run=run.run_id)


def _blocked_in(workspace: Workspace, chunk: str, stage: str) -> str:
    return _blocked_lines(blocked_days(audit_results(open_chunk(workspace, chunk)[1], [stage])))


def _blocked_lines(blocked: dict[date, list[str]]) -> str:
    return "\n".join(f"Blocked    {line}" for line in format_blocked(blocked))
