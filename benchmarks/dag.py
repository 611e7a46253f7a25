"""How long a workspace's logs take through `serpmart_daily`, under a scheduler that is already up.

python benchmarks/dag.py WORKSPACE

The workspace lends its settings and inbox to a new one, and isn't changed. The run builds every day in that inbox up
to yesterday, as `serpmart run` would, and also writes the report. It tells no mirror or webhook.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from serpmart import alerts
from serpmart.orchestration.home import LOOPBACK, AirflowHome
from serpmart.workspace import SETTINGS_FILE, Workspace

_RUNS = "dags/serpmart_daily/dagRuns"


@dataclass(frozen=True)
class Timing:
    """Seconds by Airflow's own record. What the tasks leave of the total is spent between them."""

    total: float
    tasks: dict[str, float]


def time_dag(source: Path) -> Timing:
    with tempfile.TemporaryDirectory(prefix="serpmart-") as folder, _airflow(_without_logs(source, folder)) as home:
        # Airflow begins with a nightly run, which finds no logs and starts the workers.
        _ended_run(home, "scheduled")
        shutil.copytree(source / "inbox", home.workspace.root / "inbox", dirs_exist_ok=True)
        with home.api() as api:
            api.post(_RUNS, json={"logical_date": None}).raise_for_status()
        run = _ended_run(home, "manual")
        if run["state"] != "success" or not home.workspace.warehouse.exists():
            raise home.failure("scheduler")
        with home.api() as api:
            tasks = api.get(f"{_RUNS}/{run['dag_run_id']}/taskInstances").json()["task_instances"]
    seconds: dict[str, float] = {}
    for task in sorted(tasks, key=lambda task: task["start_date"]):
        seconds[task["task_id"]] = seconds.get(task["task_id"], 0) + _seconds(task)
    return Timing(_seconds(run), seconds)


def _without_logs(source: Path, folder: str) -> Workspace:
    settings = Workspace.open(source).settings.model_dump(mode="json", exclude_unset=True)
    settings |= {"schedule": {"wait_hours": 0}, "publish": {"postgres": {"enabled": False}}}
    (Path(folder) / SETTINGS_FILE).write_text(yaml.safe_dump(settings))
    return Workspace.create(folder)


@contextmanager
def _airflow(workspace: Workspace) -> Iterator[AirflowHome]:
    with socket.create_server((LOOPBACK, 0)) as probe:
        home = AirflowHome(workspace, port=probe.getsockname()[1])
    command = [sys.executable, "-m", "serpmart", "airflow", "-w", str(workspace.root), "--port", str(home.port)]
    environment = os.environ | {alerts.URL_VARIABLE: ""}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("ready" in line for line in server.stdout or ()):
                raise SystemExit("Airflow didn't start.")
            yield home
        finally:
            server.terminate()
            server.communicate()


def _ended_run(home: AirflowHome, run_type: str) -> dict[str, Any]:
    wanted = {"run_type": run_type, "state": ["success", "failed"]}
    with home.api() as api:
        while not (runs := api.get(_RUNS, params=wanted).raise_for_status().json()["dag_runs"]):
            time.sleep(3)
    return runs[0]


def _seconds(record: dict[str, Any]) -> float:
    return (datetime.fromisoformat(record["end_date"]) - datetime.fromisoformat(record["start_date"])).total_seconds()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspace", type=Path)
    timing = time_dag(parser.parse_args().workspace)
    between = timing.total - sum(timing.tasks.values())
    for name, seconds in {**timing.tasks, "between tasks": between, "total": timing.total}.items():
        print(f"{name:24}{seconds:7.1f} s")


if __name__ == "__main__":
    main()
