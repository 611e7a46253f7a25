"""Copied into a test's Airflow as its local settings. It breaks the task that a file named after the run asks for."""

import json
import os
import signal
from pathlib import Path

PRIVATE = "a shopper's row"


def task_policy(task):
    task.retries = 0
    task.on_execute_callback = [break_if_asked]


def break_if_asked(context):
    from serpmart.base.errors import UsageError
    from serpmart.orchestration import steps

    order = Path(__file__).with_name(f"{context['run_id']}.json")
    task_id, fault = json.loads(order.read_text()) if order.exists() else (None, None)
    if task_id != context["ti"].task_id:
        return

    def fail():
        if fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise UsageError("A planted mistake.") if fault == "mistake" else RuntimeError(PRIVATE)

    steps.checked_workspace = fail
