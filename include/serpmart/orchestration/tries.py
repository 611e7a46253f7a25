"""What the tasks of a run did in its present try.

Clearing a run leaves each task's XComs in place until that task starts again. So a task's state is read first.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import DagRunTriggerException

from .calls import LastingError, StepError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_NO_REASON = "See the task's log."
_LAST_TASKS = {"report", "notify"}
_STARTED = {"running", "success", "failed", "skipped"}


def in_whole_run(step: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a task so that the summary covers it: it never runs after `report`, and saves why it failed."""

    @wraps(step)
    def covered(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        _restart_an_ended_run()
        try:
            return step(*args, **kwargs)
        except StepError as error:
            get_current_context()["ti"].xcom_push(_of_this_try("reason"), str(error))
            raise

    return covered


def fail_with_verdict(text: str) -> None:
    """Fail a task that finished but found a problem. The summary and the webhook report that problem already."""
    get_current_context()["ti"].xcom_push("has_verdict", True)
    raise LastingError(text)


def _restart_an_ended_run() -> None:
    """Clear the whole run if this task was cleared without the last ones. They would keep their earlier result."""
    context: Any = get_current_context()
    run, later = context["dag_run"], sorted(_LAST_TASKS - {context["ti"].task_id})
    if not run.clear_number:
        return
    states = context["ti"].get_task_states(run.dag_id, task_ids=later, run_ids=[run.run_id])
    if _STARTED.intersection(states[run.run_id].values()):
        print("This task was cleared without the tasks after it, so the whole run starts again.")
        # This is how `TriggerDagRunOperator` clears a run. A task has no other way.
        raise DagRunTriggerException(
            trigger_dag_id=run.dag_id,
            dag_run_id=run.run_id,
            conf=None,
            reset_dag_run=True,
            skip_when_already_exists=False,
            wait_for_completion=False,
            allowed_states=[],
            failed_states=[],
            poke_interval=0,
            deferrable=False,
        )


def _of_this_try(name: str) -> str:
    """An XCom key that changes when the run is cleared."""
    run: Any = get_current_context()["dag_run"]
    return f"{name}_{run.clear_number}"


class PresentTry:
    """The run's tasks that have ended. A task outside the chunks has the index -1."""

    def __init__(self) -> None:
        context = get_current_context()
        self._task, run = context["ti"], context["dag_run"]
        ended: Any = self._task.get_task_breadcrumbs(run.dag_id, run.run_id)  # type: ignore[attr-defined]
        self._states = {(task["task_id"], task["map_index"]): task["state"] for task in ended}

    def succeeded(self, task_id: str, index: int = -1) -> bool:
        return self._states.get((task_id, index)) == "success"

    def gave_verdict(self, task_id: str, index: int = -1) -> bool:
        """Whether a task failed only because of what it found, such as a blocked day."""
        return self._states.get((task_id, index)) == "failed" and bool(self._pull(task_id, index, "has_verdict"))

    def broken(self) -> list[tuple[str, int]]:
        """The tasks that failed without a verdict."""
        return [task for task, state in self._states.items() if state == "failed" and not self.gave_verdict(*task)]

    def outcomes(self, chunks: list[str], publisher: str) -> tuple[list[dict[str, Any]], list[tuple[str, str]]]:
        """The outcome of each chunk that got to its end, and each other task that failed, with what to say of it."""
        days, broken = self._pull("plan", -1, "days") or {}, self.broken()
        outcomes, failures = [], []
        for index, chunk in [(-1, ""), *enumerate(chunks)]:
            where = f" for {days.get(chunk)}" if chunk else ""
            has_ended = self._states.get((publisher, index)) in ("success", "skipped")
            if failed := [task_id for task_id, at in broken if at == index]:
                failures += [(task_id, f"{task_id}{where}: {self._reason(task_id, index)}") for task_id in failed]
            elif has_ended and (outcome := self._pull(publisher, index, f"outcome_{chunk}")):
                outcomes.append(outcome)
            elif chunk or not self.succeeded("plan"):
                task_id = publisher if chunk else "plan"
                failures.append((task_id, f"{task_id}{where} did not run. Clear the run."))
        return outcomes, failures

    def _reason(self, task_id: str, index: int) -> str:
        return self._pull(task_id, index, _of_this_try("reason")) or _NO_REASON

    def _pull(self, task_id: str, index: int, key: str) -> Any:
        return self._task.xcom_pull(task_id, key=key, map_indexes=None if index < 0 else index)
