"""How a task calls a step: in its own process, or through a command that runs serpmart elsewhere."""

import json
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, cast
from uuid import uuid4

from airflow.sdk import Connection, get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowNotFoundException

from . import PROTOCOL

# The DAG keeps its `Command` among its macros. Unlike a parameter, a macro can't be set by whoever triggers a run.
COMMAND_MACRO = "serpmart_command"
_CONNECTION_PARTS = ("conn_type", "host", "port", "schema", "login", "password")


class StepError(Exception):
    """A step failed, and may work on another try. The text holds no user's row."""


class LastingError(StepError, AirflowFailException):
    """A step failed, and a person must fix the cause. It is not tried again."""


@dataclass(frozen=True)
class Command:
    """Runs serpmart elsewhere. The request goes on standard input, so no shell and no list of processes sees it."""

    words: Sequence[str]
    workspace: str  # the path where serpmart runs
    schedule: str  # such as "02:00 Asia/Tokyo", when the DAGs were written

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        marker, answer = uuid4().hex, None
        sent = json.dumps(request | {"marker": marker, "workspace": self.workspace})
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        try:
            process = subprocess.Popen([*self.words, "step"], **pipes)
        except OSError as error:
            raise LastingError(f"This worker can't run {self.words[0]}: {error.strerror}.") from None
        # The input stays open. If this task is killed it closes, and the step then stops too.
        requests, output = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        with suppress(BrokenPipeError), process, ThreadPoolExecutor(1) as writer:
            # In a thread, as the command may print before it has read. If it has ended, its output says why.
            writer.submit(requests.write, f"{sent}\n".encode())
            writer.submit(requests.flush)
            for line in output:
                text = line.decode(errors="replace").rstrip()
                if text.startswith(marker):
                    answer = json.loads(text.removeprefix(marker))
                    requests.close()
                elif text and marker not in text:  # a terminal repeats the request, which can hold a password
                    print(text)
        status = process.wait()
        if answer is None:
            raise StepError(f"{self.words[0]} ended with status {status} and no answer. See the task's log.")
        return answer


def call(step: str, **arguments: Any) -> Any:
    """Run a function of `steps`, and return its result."""
    request = {"protocol": PROTOCOL, "step": step, "arguments": arguments, "connections": {}}
    answer = _answer(request)
    while names := answer.get("connections"):
        answer = _answer(request | {"connections": {name: _connection(name) for name in names}})
    if "error" in answer:
        raise (LastingError if answer["is_lasting"] else StepError)(answer["error"])
    return answer["result"]


def command_of_this_dag() -> Command | None:
    return (get_current_context()["dag"].user_defined_macros or {}).get(COMMAND_MACRO)


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    if command := command_of_this_dag():
        return command.answer(request)
    from serpmart.orchestration import steps

    return steps.answer(request)


def _connection(name: str) -> dict[str, Any] | None:
    try:
        found = Connection.get(name)
    except AirflowNotFoundException:
        return None
    return {part: getattr(found, part) for part in _CONNECTION_PARTS} | {"extra": found.extra_dejson}
