"""The tasks of the DAGs. Each calls a step of `serpmart.pipeline`."""

from datetime import UTC, date, datetime, timedelta
from typing import Any, cast

from airflow.sdk import (
    Asset,
    ExceptionRetryPolicy,
    PokeReturnValue,
    RetryAction,
    RetryRule,
    get_current_context,
    task,
)
from airflow.sdk.exceptions import AirflowSkipException

from serpmart import pipeline
from serpmart.alerts import missing_text, notify_webhook
from serpmart.base.days import format_days
from serpmart.base.errors import SerpmartError
from serpmart.config import Settings
from serpmart.ingest import IngestReport
from serpmart.orchestration import patience
from serpmart.orchestration.deployment import checked_workspace, export_mirror_connection
from serpmart.orchestration.late_files import as_one_ingest
from serpmart.orchestration.run_days import ONE_DAY, run_day
from serpmart.orchestration.run_note import of_this_try
from serpmart.orchestration.tries import PresentTry, VerdictError, keeping_reason, notify_failures, reason
from serpmart.pipeline.building import audit_results, blocked_days
from serpmart.pipeline.outcome import format_blocked
from serpmart.pipeline.planning import open_chunk
from serpmart.pipeline.tables import lake_tables
from serpmart.workspace import Workspace

DEFAULT_ARGS = {
    "owner": "serpmart",
    "retries": 2,
    "retry_delay": timedelta(minutes=1),
    "retry_policy": ExceptionRetryPolicy([RetryRule(SerpmartError, RetryAction.FAIL, reason="a person must fix it")]),
    # A chunk that is under way goes before one that isn't, so that scratch holds few chunks at a time.
    "weight_rule": "upstream",
}
# A backfill ignores the DAG's `max_active_runs`, but not this. One chunk's step uses every core already.
_PER_CHUNK: dict[str, Any] = {"max_active_tis_per_dag": 1, "map_index_template": "{{ days | default('') }}"}
# A task that blocked a day fails, but the other days go on. The one success that this rule needs is `plan`.
_AFTER_AN_AUDIT: dict[str, Any] = _PER_CHUNK | {"trigger_rule": "all_done_min_one_success"}
_NO_DAYS: dict[str, Any] = {"first": None, "last": None, "restate_through": None, "missing": [], "late": {}}


def mart_assets(settings: Settings) -> list[Asset]:
    try:
        tables = lake_tables(settings)
    except SerpmartError:  # a wrong setting must fail a run, and not the DAG's file
        tables = lake_tables(Settings())
    return [Asset(name, f"serpmart://warehouse/{name}") for name in tables if name.startswith("mart_")]


@task(multiple_outputs=False)
@keeping_reason
def ingest() -> dict[str, Any]:
    """Store the inbox's new files."""
    return pipeline.ingest_logs(checked_workspace())


@task.sensor(mode="reschedule", poke_interval=300)
@keeping_reason
def wait_for_logs() -> PokeReturnValue:
    """Wait for the day's logs. Only the nightly run waits."""
    workspace, context = checked_workspace(), get_current_context()
    run, memory = context["dag_run"], context["task_state_store"]
    picked = run_day(run.run_type, run.logical_date, run.run_after, workspace.settings.zone)
    print(f"This run evaluates {picked.day}.")
    missing: list[str] = []
    # Each check runs in a new process, and starts without the XComs of the one before.
    late = cast(dict[str, Any], memory.get("late", {}))
    if run.run_type == "scheduled":
        if late or pipeline.missing_logs(workspace, picked.day):
            late = as_one_ingest(late, pipeline.ingest_logs(workspace))
            memory.set("late", late)
            missing = pipeline.missing_logs(workspace, picked.day)
        print(*late.get("refused", []), *(missing_text(log, picked.day) for log in missing), sep="\n")
        hours = (datetime.now(UTC) - run.run_after) / timedelta(hours=1)
        if not missing:
            patience.remember_wait(workspace, picked.day, hours)
        elif hours < patience.hours_to_wait(workspace, picked.day):
            if patience.is_unusually_late(workspace, hours):
                print(*notify_webhook(workspace, [(picked.day, log) for log in missing]), sep="\n")
            return PokeReturnValue(is_done=False)
    memory.delete("late")  # or a run that is cleared would report the same files again
    # Without its logs the day is left to a later run, but the earlier days are still restated.
    day = None if missing else str(picked.day)
    restate_through = str(picked.day - ONE_DAY if missing else picked.day) if picked.restates else None
    wanted = {"first": day, "last": day, "restate_through": restate_through, "late": late}
    return PokeReturnValue(is_done=True, xcom_value=wanted | {"missing": [[str(picked.day), log] for log in missing]})


@task(multiple_outputs=False)
@keeping_reason
def read_form() -> dict[str, Any]:
    """The days that the form asks for, as far as they have ended."""
    form = get_current_context()["params"]
    last, warnings = pipeline.last_ended_day(checked_workspace(), _day(form["first_day"]), _day(form["last_day"]))
    return _NO_DAYS | {"first": form["first_day"], "last": str(last), "warnings": warnings}


@task
@keeping_reason
def plan(wanted: dict[str, Any]) -> list[str]:
    """Cut the days to build into chunks."""
    workspace = checked_workspace()
    chunks = pipeline.plan(workspace, _day(wanted["first"]), _day(wanted["last"]), _day(wanted["restate_through"]))
    days = {chunk: list(map(str, open_chunk(workspace, chunk)[1].days)) for chunk in chunks}
    get_current_context()["ti"].xcom_push("days", days)
    return chunks


@task(**_PER_CHUNK)
@keeping_reason
def build_facts(chunk: str) -> None:
    """Run the dbt models."""
    pipeline.build_facts(_open_labelled(chunk), chunk)


@task(**_PER_CHUNK)
@keeping_reason
def audit(chunk: str) -> None:
    """Check the facts. Where a day is blocked this task fails, and the other days go on."""
    pipeline.audit_facts(workspace := _open_labelled(chunk), chunk)
    _fail_where_blocked(workspace, chunk, "facts")


@task(**_AFTER_AN_AUDIT)
@keeping_reason
def compute_metrics(chunk: str) -> None:
    """Compute the daily marts, and check them. Where a day is blocked this task fails, and the other days go on."""
    _skip_after_a_fault()
    pipeline.compute_metrics(workspace := _open_labelled(chunk), chunk)
    pipeline.audit_marts(workspace, chunk)
    _fail_where_blocked(workspace, chunk, "marts")


@task(**_AFTER_AN_AUDIT)
@keeping_reason
def publish(chunk: str) -> None:
    """Publish the days that passed. Shown as skipped where none did."""
    _skip_after_a_fault()
    _save_outcome(chunk, pipeline.publish_chunk(_open_labelled(chunk), chunk))


@task(**_PER_CHUNK)
@keeping_reason
def build_and_publish(chunk: str) -> None:
    """Every step for one chunk, in one process. Shown as skipped where no day passed."""
    _save_outcome(chunk, pipeline.build_chunk(_open_labelled(chunk), chunk))


# One at a time, so that the report written last is of the latest publish.
@task(trigger_rule="all_done", max_active_tis_per_dag=1, on_failure_callback=notify_failures)
def report(
    ingested: dict[str, Any] | None, wanted: dict[str, Any] | None, chunks: list[str] | None, publisher: str
) -> str:
    """Free scratch, update the mirror, write the report; then fail if anything failed or is blocked or missing."""
    from serpmart.report import write_report

    present, context = PresentTry(), get_current_context()
    ingested = ingested if ingested and present.succeeded("ingest") else {}
    if wanted is None or chunks is None or not present.succeeded("plan"):
        wanted, chunks = _NO_DAYS, []
    outcomes = present.outcomes(chunks, publisher)
    if wanted is _NO_DAYS and not outcomes:
        outcomes = [present.not_run("plan")]
    read = as_one_ingest(ingested, wanted["late"])
    run = pipeline.RunReport.of(IngestReport(**read), outcomes)
    try:
        workspace = checked_workspace()
        for chunk in chunks:
            pipeline.discard(workspace, chunk)
        export_mirror_connection(workspace)
        run = pipeline.finish(
            workspace,
            read,
            [outcome.model_dump() for outcome in outcomes],
            _day(wanted["first"]),
            _day(wanted["last"]),
            [(date.fromisoformat(day), log) for day, log in wanted["missing"]],
            restates=bool(wanted["restate_through"]),
        )
        run.warnings += wanted.get("warnings", [])
        if workspace.warehouse.exists():
            print(f"Report     {write_report(workspace)}")
    except Exception as error:
        cast(dict[str, Any], context)["notices"] = run.notices  # for the callback
        if not any(failure.endswith(reason(error)) for failure in run.failures):
            run.failures.append(f"report: {reason(error)}")
        raise
    finally:
        print(summary := run.summary())
        context["ti"].xcom_push(of_this_try("summary", context["dag_run"]), summary)
    if not run.is_ok:
        raise VerdictError(summary)
    return summary


def _open_labelled(chunk: str) -> Workspace:
    """Open the workspace, and label this task with its chunk's days in Airflow's pages."""
    workspace = checked_workspace()
    cast(dict[str, Any], get_current_context())["days"] = format_days(open_chunk(workspace, chunk)[1].days)
    return workspace


def _fail_where_blocked(workspace: Workspace, chunk: str, stage: str) -> None:
    if blocked := blocked_days(audit_results(open_chunk(workspace, chunk)[1], [stage])):
        get_current_context()["ti"].xcom_push("has_blocked", True)
        raise VerdictError("\n".join(f"Blocked    {line}" for line in format_blocked(blocked)))


def _skip_after_a_fault() -> None:
    context, present = get_current_context(), PresentTry()
    index = cast(int, context["ti"].map_index)
    for earlier in context["task"].upstream_task_ids - {"plan"}:
        if not (present.succeeded(earlier, index) or present.blocked_a_day(earlier, index)):
            raise AirflowSkipException(f"{earlier} did not finish.")


def _save_outcome(chunk: str, outcome: dict[str, Any]) -> None:
    get_current_context()["ti"].xcom_push(f"outcome_{chunk}", outcome)
    print(*(f"Blocked    {line}" for line in format_blocked(outcome["blocked"])), sep="\n")
    if not outcome["published"]:
        # A task that succeeds tells the marts' consumers that there is something new.
        raise AirflowSkipException("No day of this chunk was published.")


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None
