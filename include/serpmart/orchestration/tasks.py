"""The tasks that the DAGs are wired from. Each calls a step of `serpmart.pipeline`."""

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
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from serpmart import pipeline
from serpmart.alerts import missing_text
from serpmart.config import Settings
from serpmart.days import spell_days
from serpmart.errors import DataError, SerpmartError
from serpmart.orchestration.deployment import export_mirror_connection, open_workspace
from serpmart.orchestration.late_files import as_one_ingest
from serpmart.orchestration.run_days import ONE_DAY, run_day
from serpmart.pipeline.planning import open_chunk
from serpmart.pipeline.tables import lake_tables
from serpmart.workspace import Workspace

DEFAULT_ARGS = {
    "owner": "serpmart",
    "retries": 2,
    "retry_delay": timedelta(minutes=1),
    "retry_policy": ExceptionRetryPolicy([RetryRule(SerpmartError, RetryAction.FAIL, reason="a person must mend it")]),
    # A chunk that is under way goes before one that isn't, so that scratch holds few chunks at a time.
    "weight_rule": "upstream",
}
# A backfill ignores the DAG's `max_active_runs`, but not this. One chunk's step uses every core already.
_PER_CHUNK: dict[str, Any] = {"max_active_tis_per_dag": 1, "map_index_template": "{{ days | default('') }}"}


def mart_assets(settings: Settings) -> list[Asset]:
    return [Asset(name, f"serpmart://warehouse/{name}") for name in lake_tables(settings) if name.startswith("mart_")]


@task(multiple_outputs=False)
def ingest() -> dict[str, Any]:
    """Store the inbox's new files."""
    return pipeline.ingest_logs(open_workspace())


@task.sensor(mode="reschedule", poke_interval=300)
def wait_for_logs() -> PokeReturnValue:
    """Wait for the day's logs, until `schedule.wait_hours` after the run was due. Only the nightly run waits."""
    workspace, context = open_workspace(), get_current_context()
    run, memory = context["dag_run"], context["task_state_store"]
    picked = run_day(run.run_type, run.logical_date, run.run_after, workspace.settings.zone)
    missing: list[str] = []
    # Each look is a process of its own, and starts without the XComs of the one before.
    late = cast(dict[str, Any], memory.get("late", {}))
    if run.run_type == "scheduled" and (late or pipeline.missing_logs(workspace, picked.day)):
        late = as_one_ingest(late, pipeline.ingest_logs(workspace))
        memory.set("late", late)
        missing = pipeline.missing_logs(workspace, picked.day)
    lacking = [missing_text(log, picked.day) for log in missing]
    print(f"This run evaluates {picked.day}.", *late.get("refused", []), *lacking, sep="\n")
    if missing and datetime.now(UTC) < run.run_after + timedelta(hours=workspace.settings.schedule.wait_hours):
        return PokeReturnValue(is_done=False)
    memory.delete("late")  # or a run that is cleared would report the same files again
    # Without its logs the day is left to a later run, but the earlier days are still restated.
    day = None if missing else str(picked.day)
    restate_through = str(picked.day - ONE_DAY if missing else picked.day) if picked.restates else None
    wanted = {"first": day, "last": day, "restate_through": restate_through, "late": late}
    return PokeReturnValue(is_done=True, xcom_value=wanted | {"missing": [[str(picked.day), log] for log in missing]})


@task(multiple_outputs=False)
def read_form() -> dict[str, Any]:
    """The days that the form asks for."""
    form = get_current_context()["params"]
    return {"first": form["first_day"], "last": form["last_day"], "restate_through": None, "missing": [], "late": {}}


@task
def plan(wanted: dict[str, Any]) -> list[str]:
    """Cut the days to build into chunks."""
    return pipeline.plan(open_workspace(), _day(wanted["first"]), _day(wanted["last"]), _day(wanted["restate_through"]))


@task(**_PER_CHUNK)
def build_facts(chunk: str) -> None:
    """Run the dbt models."""
    pipeline.build_facts(_open_labelled(chunk), chunk)


@task(**_PER_CHUNK)
def audit(chunk: str) -> None:
    """Check the facts. A day that fails is blocked, and the others go on."""
    pipeline.audit_facts(_open_labelled(chunk), chunk)


@task(**_PER_CHUNK)
def compute_metrics(chunk: str) -> None:
    """Compute the daily marts, and check them."""
    pipeline.compute_metrics(_open_labelled(chunk), chunk)
    pipeline.audit_marts(open_workspace(), chunk)


@task(**_PER_CHUNK)
def publish(chunk: str) -> None:
    """Publish the days that passed. Shown as skipped where none did."""
    _hand_on(pipeline.publish_chunk(_open_labelled(chunk), chunk))


@task(**_PER_CHUNK)
def build_and_publish(chunk: str) -> None:
    """Every step for one chunk, in one process. Shown as skipped where no day passed."""
    _hand_on(pipeline.build_chunk(_open_labelled(chunk), chunk))


# One at a time, so that the report written last is of the latest publish.
@task(trigger_rule="all_done", max_active_tis_per_dag=1)
def report(
    ingested: dict[str, Any] | None, wanted: dict[str, Any] | None, chunks: list[str] | None, publisher: str
) -> str:
    """Free scratch, update the mirror, write the report; then fail if anything was refused, blocked or missing."""
    from serpmart.report import write_report

    if ingested is None or wanted is None or chunks is None:
        raise AirflowFailException("Nothing was built: see the log of the task that failed.")
    workspace, instance = open_workspace(), get_current_context()["ti"]
    outcomes = {chunk: instance.xcom_pull(publisher, key="outcome", map_indexes=n) for n, chunk in enumerate(chunks)}
    unfinished = [chunk for chunk, outcome in outcomes.items() if outcome is None]
    for chunk in unfinished:
        pipeline.discard(workspace, chunk)
    export_mirror_connection(workspace)
    finished = [outcome for outcome in outcomes.values() if outcome is not None]
    read = as_one_ingest(ingested, wanted["late"])
    missing = [(date.fromisoformat(day), log) for day, log in wanted["missing"]]
    run = pipeline.finish(workspace, read, finished, _day(wanted["first"]), _day(wanted["last"]), missing)
    faults = [missing_text(log, day) for day, log in missing]
    faults += [f"Chunk {chunk} failed: see its tasks' logs." for chunk in unfinished]
    summary = "\n".join([run.summary(), *faults])
    print(summary)
    if workspace.warehouse.exists():
        print(f"Report     {write_report(workspace)}")
    if faults or not run.is_ok:
        raise DataError(summary)
    return summary


def _open_labelled(chunk: str) -> Workspace:
    """The workspace, once Airflow's pages have been told which days this task is for."""
    workspace = open_workspace()
    cast(dict[str, Any], get_current_context())["days"] = spell_days(open_chunk(workspace, chunk)[1].days)
    return workspace


def _hand_on(outcome: dict[str, Any]) -> None:
    get_current_context()["ti"].xcom_push("outcome", outcome)
    if not outcome["published"]:
        # A task that succeeds tells the marts' consumers that there is something new.
        raise AirflowSkipException("No day of this chunk was published.")


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None
