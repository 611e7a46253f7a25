"""The tasks of the DAGs. Each calls a function of `steps`, and they share nothing but small XComs."""

from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any, cast

from airflow.sdk import Asset, PokeReturnValue, TriggerRule, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from .calls import StepError, call, command_of_this_dag
from .tries import PresentTry, fail_with_verdict, in_whole_run

if TYPE_CHECKING:
    from serpmart.config import Settings

DEFAULT_ARGS = {
    "owner": "serpmart",
    "retries": 2,
    "retry_delay": timedelta(minutes=1),
    # A chunk that is under way goes before one that isn't, so that scratch holds few chunks at a time.
    "weight_rule": "upstream",
}
# A backfill ignores the DAG's `max_active_runs`, but not this. One chunk's step uses every core already.
_PER_CHUNK: dict[str, Any] = {"max_active_tis_per_dag": 1, "map_index_template": "{{ days | default('') }}"}
# A task that blocked a day fails, but the other days go on. The one success that this rule needs is `plan`.
_AFTER_AN_AUDIT: dict[str, Any] = _PER_CHUNK | {"trigger_rule": "all_done_min_one_success"}


def mart_assets(settings: "Settings") -> list[Asset]:
    from serpmart.orchestration.deployment import mart_names

    return [Asset(name, f"serpmart://warehouse/{name}") for name in mart_names(settings)]


@task(multiple_outputs=False)
@in_whole_run
def ingest() -> dict[str, Any]:
    """Store the inbox's new files, and the sources' rows."""
    context = get_current_context()
    form = context["ti"].xcom_pull("read_form") if "read_form" in context["task"].upstream_task_ids else None
    return call("ingest", run=_this_run(), form=form)


@task.sensor(mode="reschedule", poke_interval=300)
@in_whole_run
def wait_for_logs() -> PokeReturnValue:
    """Wait for the day's logs. Only the nightly run waits."""
    # Each check runs in a new process, and starts without the XComs of the one before.
    memory = get_current_context()["task_state_store"]
    wanted = call("check_logs", run=_this_run(), late=memory.get("late", {}))
    if wanted["is_waiting"]:
        memory.set("late", wanted["late"])
        return PokeReturnValue(is_done=False)
    memory.delete("late")  # or a run that is cleared would report the same files again
    return PokeReturnValue(is_done=True, xcom_value=wanted)


@task(multiple_outputs=False)
@in_whole_run
def read_form() -> dict[str, Any]:
    """The days that the form asks for, as far as they have ended."""
    form = get_current_context()["params"]
    return call("read_form", first=form["first_day"], last=form["last_day"])


@task
@in_whole_run
def plan(wanted: dict[str, Any]) -> list[str]:
    """Cut the days to build into chunks."""
    days = dict(call("plan", wanted=wanted))
    get_current_context()["ti"].xcom_push("days", days)
    return list(days)


@task(**_PER_CHUNK)
@in_whole_run
def build_facts(chunk: str) -> None:
    """Run the dbt models."""
    _call_for("build_facts", chunk)


@task(**_PER_CHUNK)
@in_whole_run
def audit(chunk: str) -> None:
    """Check the facts. Where a day is blocked this task fails, and the other days go on."""
    if blocked := _call_for("audit", chunk):
        fail_with_verdict(blocked)


@task(**_AFTER_AN_AUDIT)
@in_whole_run
def compute_metrics(chunk: str) -> None:
    """Compute the daily marts, and check them. Where a day is blocked this task fails, and the other days go on."""
    _skip_after_a_fault()
    if blocked := _call_for("compute_metrics", chunk):
        fail_with_verdict(blocked)


@task(**_AFTER_AN_AUDIT)
@in_whole_run
def publish(chunk: str) -> None:
    """Publish the days that passed. Shown as skipped where none did."""
    _skip_after_a_fault()
    _save_outcome(chunk, _call_for("publish", chunk))


@task(**_PER_CHUNK)
@in_whole_run
def build_and_publish(chunk: str) -> None:
    """Every step for one chunk, in one process. Shown as skipped where no day passed."""
    _save_outcome(chunk, _call_for("build_and_publish", chunk))


def report(ingested: Any, wanted: Any, chunks: Any, publisher: str) -> Any:
    """Add the tasks that end a run, and return the first. Its state is the run's state."""
    reported, notified = _report(ingested, wanted, chunks, publisher), cast(Any, _notify())
    # A teardown doesn't count for the run's state. A callback would not run if `report` were killed.
    reported >> notified.as_teardown()
    notified.operator.trigger_rule = TriggerRule.ONE_FAILED
    return reported


# One at a time, so that the report written last is of the latest publish.
@task(task_id="report", trigger_rule="all_done", max_active_tis_per_dag=1)
@in_whole_run
def _report(
    ingested: dict[str, Any] | None, wanted: dict[str, Any] | None, chunks: list[str] | None, publisher: str
) -> str:
    """Free scratch, update the mirror, write the report; then fail if anything failed or is blocked or missing."""
    present = PresentTry()
    if wanted is None or chunks is None or not present.succeeded("plan"):
        wanted, chunks = {}, []
    outcomes, failures = present.outcomes(chunks, publisher)
    ingested = ingested if ingested and present.succeeded("ingest") else {}
    done = {"ingested": ingested, "wanted": wanted, "outcomes": outcomes, "failures": failures}
    try:
        ending = call("finish", run=_this_run(), chunks=chunks, done=done)
    except StepError as error:
        summary = f"Failed     report: {error}"  # all that is known if serpmart can't be reached
        with suppress(StepError):
            summary = call("summarize", done=done, error=str(error))
        _save_summary(summary)
        raise
    _save_summary(ending["summary"])
    if not ending["is_ok"]:
        fail_with_verdict(ending["summary"])
    return ending["summary"]


@task(task_id="notify")
def _notify() -> None:
    """Notify the webhook if `report` could not. Shown as skipped where there is no need."""
    present = PresentTry()
    if present.gave_verdict("report"):
        raise AirflowSkipException("report has notified the webhook.")
    call("notify", run=_this_run(), tasks=sorted({task_id for task_id, _ in present.broken()}))


def _this_run() -> dict[str, Any]:
    run: Any = get_current_context()["dag_run"]
    command = command_of_this_dag()
    return {
        "dag_id": run.dag_id,
        "run_id": run.run_id,
        "run_type": run.run_type.value,
        "logical_date": run.logical_date and run.logical_date.isoformat(),
        "run_after": run.run_after.isoformat(),
        "cron_schedule": command and command.schedule,
    }


def _call_for(step: str, chunk: str) -> Any:
    """Call a chunk's step, and label this task with the chunk's days in Airflow's pages."""
    context = cast(dict[str, Any], get_current_context())
    context["days"] = context["ti"].xcom_pull("plan", key="days")[chunk]
    return call(step, chunk=chunk)


def _skip_after_a_fault() -> None:
    context, present = get_current_context(), PresentTry()
    index = cast(int, context["ti"].map_index)
    for earlier in context["task"].upstream_task_ids - {"plan"}:
        if not (present.succeeded(earlier, index) or present.gave_verdict(earlier, index)):
            raise AirflowSkipException(f"{earlier} did not finish.")


def _save_outcome(chunk: str, outcome: dict[str, Any]) -> None:
    get_current_context()["ti"].xcom_push(f"outcome_{chunk}", outcome)
    if not outcome["published"]:
        # A task that succeeds tells the marts' consumers that there is something new.
        raise AirflowSkipException("No day of this chunk was published.")


def _save_summary(summary: str) -> None:
    print(summary)
    this_task = get_current_context()["ti"]
    this_task.xcom_push(f"summary_{this_task.try_number}", summary)
