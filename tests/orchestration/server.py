"""A running `serpmart airflow`, and its REST API."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import httpx
import psutil

from serpmart.alerts import URL_VARIABLE
from tests.ports import reserved_port
from tests.support import event, search

# Only a hang should run into it, however slow and busy the machine is.
PATIENCE_SECONDS = 600
DAILY, BACKFILL = "serpmart_daily", "serpmart_backfill"


def eventually(look):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline, f"nothing came in {PATIENCE_SECONDS} s"
        time.sleep(1)
    return found


def deliver(shop, days):
    """A search at each end of every day, so that a day cut in another zone would count differently."""
    times = [f"{day}T{clock}" for day in days for clock in ("00:10:00", "23:50:00")]
    shop.deliver("searches", [search(when, when, user=when) for when in times])
    shop.deliver("events", [event("click", when, user=when, search_id=when) for when in times])


def published(shop):
    rows = shop.rows("select metric_date, searches from mart_search_daily")
    assert {searches for _, searches in rows} == {2}
    return {day for day, _ in rows}


def serving(shop, hook, **variables):
    port = reserved_port()
    command = [sys.executable, "-m", "serpmart", "airflow", "-w", shop.root, "--port", str(port)]
    return Server(shop.root, port, command, env=os.environ | variables | {URL_VARIABLE: hook.url})


def summary(run):
    """The lines of the summary in a run's note."""
    return re.findall(r"^`(.*)`$", run["note"], re.MULTILINE)


class Server:
    """Entering starts the command and waits for it to say that it is ready. `client` is logged in, `stranger` not."""

    def __init__(self, root, port, command, **options):
        self.home = root / ".serpmart" / "airflow"
        self.url = f"http://127.0.0.1:{port}"
        self.port = port
        self._command, self._options = command, options

    def __enter__(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True, **self._options)
        try:
            self.greeting = ""
            while "Ctrl-C" not in self.greeting:
                line = self.process.stdout.readline()
                assert line, f"Airflow didn't start: {self.greeting}"
                self.greeting += line
            self.log_in()
        except BaseException:
            self.stop()
            raise
        return self

    def log_in(self):
        self.password = json.loads((self.home / "password.json").read_text())["admin"]
        # On a busy machine, the server can close an idle connection just as it is used again.
        options = {"trust_env": False, "timeout": PATIENCE_SECONDS, "headers": {"Connection": "close"}}
        self.client, self.stranger = (httpx.Client(base_url=self.url, **options) for _ in range(2))
        token = self.call("POST", "/auth/token", username="admin", password=self.password)["access_token"]
        self.client.headers["Authorization"] = f"Bearer {token}"

    def __exit__(self, *_):
        self.client.close()
        self.stranger.close()
        self.stop()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait(PATIENCE_SECONDS)
        self.process.stdout.close()
        return self.process.returncode

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def call(self, method, path, **body):
        response = self.client.request(method, path if path.startswith("/") else f"/api/v2/{path}", json=body or None)
        assert response.is_success, response.text
        return response.json()

    def runs(self, dag, kind):
        return [run for run in self.call("GET", f"dags/{dag}/dagRuns")["dag_runs"] if run["run_type"] == kind]

    def ended_runs(self, dag, kind, count):
        """The state of each run of that kind by its id, once `count` of them have ended."""

        def look():
            ended = [run for run in self.runs(dag, kind) if run["state"] in ("success", "failed")]
            return len(ended) >= count and {run["dag_run_id"]: run["state"] for run in ended}

        return eventually(look)

    def trigger(self, dag, day=None, **body):
        return self.call("POST", f"dags/{dag}/dagRuns", logical_date=day and f"{day}T00:00:00Z", **body)["dag_run_id"]

    def backfill(self, first, last):
        return self.trigger(BACKFILL, conf={"first_day": str(first), "last_day": str(last)})

    def clear(self, dag, run_id):
        self.call("POST", f"dags/{dag}/dagRuns/{run_id}/clear", dry_run=False)

    def clear_task(self, dag, run_id, task, **more):
        """Have one task try again now."""
        body = {"dag_run_id": run_id, "task_ids": [task], "dry_run": False, "only_failed": False}
        self.call("POST", f"dags/{dag}/clearTaskInstances", **body, **more)

    def start_backfill(self, **form):
        """Through Airflow's own backfill, once the runs of any earlier one have ended."""
        self.close_backfills()
        self.call("POST", "backfills", dag_id=DAILY, **form)

    def close_backfills(self):
        """Airflow allows one at a time, and takes up to 30 seconds to notice that one has ended."""
        for one in self.call("GET", f"backfills?dag_id={DAILY}")["backfills"]:
            if not one["completed_at"]:
                self.client.put(f"/api/v2/backfills/{one['id']}/cancel")

    def ended(self, dag, run_id):
        def look():
            run = self.call("GET", f"dags/{dag}/dagRuns/{run_id}")
            return run["state"] in ("success", "failed") and run

        return eventually(look)

    def tasks(self, dag, run_id):
        found = self.call("GET", f"dags/{dag}/dagRuns/{run_id}/taskInstances")["task_instances"]
        return {task["task_id"]: task for task in found}

    def log(self, run_id, task):
        files = (self.home / "logs").glob(f"dag_id=*/run_id={run_id}/task_id={task}/**/*.log")
        return "".join(file.read_text() for file in files)
