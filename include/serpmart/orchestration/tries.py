"""What the tasks of a run did in its present try.

Clearing a run leaves each task's XComs in place until that task starts again. So a task's state is read first.
"""

from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from serpmart.alerts import notify_webhook
from serpmart.base.days import format_days
from serpmart.base.errors import DataError, SerpmartError, is_full_disk
from serpmart.orchestration.deployment import open_workspace
from serpmart.orchestration.run_note import of_this_try
from serpmart.phrases import Phrases
from serpmart.pipeline.outcome import Outcome

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_NO_REASON = "See the task's log."


class VerdictError(DataError):
    """Fails a task that finished but found a problem. The summary and the webhook report the problem separately."""


def reason(error: Exception) -> str:
    """Why a step failed. Another library's message may quote a row, so it stays in the task's log."""
    if isinstance(error, SerpmartError | OSError):
        return str(error)
    return "The disk is full, or failing." if is_full_disk(error) else f"{type(error).__name__}. {_NO_REASON}"


def keeping_reason(step: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a task so that it saves the reason of its failure for the summary."""

    @wraps(step)
    def kept(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return step(*args, **kwargs)
        except (AirflowSkipException, VerdictError):
            raise
        except Exception as error:
            context = get_current_context()
            context["ti"].xcom_push(of_this_try("reason", context["dag_run"]), reason(error))
            raise

    return kept


def notify_failures(context: Any) -> None:
    """Notify the webhook that the last task failed. As its callback, this runs only once no retry is left."""
    if not isinstance(context.get("exception"), VerdictError):
        failures = [*context.get("notices", []), _notice(context["ti"], context["ti"].task_id)]
        print(*notify_webhook(open_workspace(), failures=failures), sep="\n")


def _notice(run: Any, task_id: str) -> str:
    phrases = Phrases(open_workspace().settings.alerts.language)
    return phrases("failure.task", task=task_id, dag=run.dag_id, run=run.run_id)


class PresentTry:
    """The run's tasks that have ended. A task outside the chunks has the index -1."""

    def __init__(self) -> None:
        context = get_current_context()
        self._task, self._run = context["ti"], context["dag_run"]
        ended: Any = self._task.get_task_breadcrumbs(self._run.dag_id, self._run.run_id)  # type: ignore[attr-defined]
        self._states = {(task["task_id"], task["map_index"]): task["state"] for task in ended}

    def succeeded(self, task_id: str, index: int = -1) -> bool:
        return self._states.get((task_id, index)) == "success"

    def blocked_a_day(self, task_id: str, index: int) -> bool:
        """Whether a task failed only because it blocked a day."""
        return self._states.get((task_id, index)) == "failed" and bool(self._pull(task_id, index, "has_blocked"))

    def outcomes(self, chunks: list[str], publisher: str) -> list[Outcome]:
        """An outcome for each chunk. If a task before the chunks failed, its outcome comes first."""
        found = [failed] if (failed := self._failed(-1, "")) else []
        planned = self._pull("plan", -1, "days") or {}
        for index, chunk in enumerate(chunks):
            days = format_days(map(date.fromisoformat, planned.get(chunk, [])))
            has_ended = self._states.get((publisher, index)) in ("success", "skipped")
            if failed := self._failed(index, f" for {days}"):
                found.append(failed)
            elif has_ended and (outcome := self._pull(publisher, index, f"outcome_{chunk}")):
                found.append(Outcome(**outcome))
            else:
                found.append(self.not_run(publisher, f" for {days}"))
        return found

    def not_run(self, task_id: str, where: str = "") -> Outcome:
        failure = f"{task_id}{where} did not run. Clear the whole run."
        return Outcome(failures=[failure], notices=[_notice(self._run, task_id)])

    def _failed(self, index: int, where: str) -> Outcome | None:
        red = [task_id for (task_id, at), state in self._states.items() if (at, state) == (index, "failed")]
        if not (failed := [task_id for task_id in red if not self.blocked_a_day(task_id, index)]):
            return None
        key = of_this_try("reason", self._run)
        return Outcome(
            failures=[f"{task_id}{where}: {self._pull(task_id, index, key) or _NO_REASON}" for task_id in failed],
            notices=[_notice(self._run, task_id) for task_id in failed],
        )

    def _pull(self, task_id: str, index: int, key: str) -> Any:
        return self._task.xcom_pull(task_id, key=key, map_indexes=None if index < 0 else index)
