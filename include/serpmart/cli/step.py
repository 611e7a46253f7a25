import json
import os
import sys
from threading import Event, Thread

from serpmart.base.errors import UsageError


def step() -> None:
    """Answer one request of a task in the DAGs that `serpmart dags` wrote."""
    if sys.stdin.isatty():
        raise UsageError("Only the DAGs call this, and without a terminal. Remove -t from their command.")
    if not (line := sys.stdin.buffer.readline()):
        raise UsageError("No request came on standard input. The command must pass it on: add -i, or remove ssh's -n.")
    request, answered = json.loads(line), Event()
    Thread(target=_stop_with_the_task, args=(answered,), daemon=True).start()
    # In one stream, no other output can cut the answer's line.
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)  # type: ignore[union-attr]
    os.environ["SERPMART_WORKSPACE"] = request["workspace"]

    from serpmart.orchestration.steps import answer

    text = json.dumps(answer(request))
    answered.set()
    print(f"\n{request['marker']}{text}")


def _stop_with_the_task(answered: Event) -> None:
    """Exit when the input closes. ssh and docker leave a command running, and it would meet the task's next try."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    if not answered.is_set():
        os._exit(1)
