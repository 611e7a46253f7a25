"""Each task of each DAG fails in turn under the real scheduler, on a first try or on a re-run of a green run."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import cycle
from pathlib import Path

import pytest

from tests.orchestration.faults import PRIVATE
from tests.orchestration.server import BACKFILL, DAILY, deliver, published, serving, summary
from tests.support import Shop
from tests.webhook import webhook

pytestmark = [pytest.mark.slow, pytest.mark.faults]
STEPS = [f"chunk.{step}" for step in ("build_facts", "audit", "compute_metrics", "publish")]
# In the order in which they run, so that on a re-run all later tasks still hold the green try's XComs.
TASKS = {
    DAILY: ["ingest", "wait_for_logs", "plan", *STEPS, "report"],
    BACKFILL: ["read_form", "ingest", "plan", "build_and_publish", "report"],
}
REASONS = {"mistake": "A planted mistake.", "bug": "RuntimeError. See the task's log.", "kill": "See the task's log."}
# Every task fails in one kind of try. In the other kind, those do that leave the run in a state of their own.
LANES = {
    (DAILY, "again"): TASKS[DAILY],
    (DAILY, "first"): ["ingest", "chunk.audit"],
    (BACKFILL, "first"): TASKS[BACKFILL],
    (BACKFILL, "again"): ["build_and_publish"],
}
CASES = [(dag, task, attempt) for (dag, attempt), tasks in LANES.items() for task in tasks]
FAULTS = dict(zip(CASES, cycle(REASONS), strict=False))
FAULTS |= {(DAILY, "report", "again"): "kill", (BACKFILL, "report", "first"): "bug"}
# These are cleared without the tasks after them. The first two are in a green run, which must not stay green.
CLEARED_ALONE = [(DAILY, "ingest", "again"), (BACKFILL, "build_and_publish", "again"), (DAILY, "report", "again")]


def run_id_of(dag, task, attempt):
    return f"{dag}-{task if attempt == 'first' else attempt}"


DAYS = {run_id: date(2026, 6, n) for n, run_id in enumerate(dict.fromkeys(run_id_of(*case) for case in CASES), 1)}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("faults"), schedule={"wait_hours": 0})


@pytest.fixture(scope="module")
def hook():
    with webhook() as server:
        yield server


@pytest.fixture(scope="module")
def airflow(shop, hook):
    config = shop.workspace.state / "airflow" / "config"
    config.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("faults.py"), config / "airflow_local_settings.py")
    with serving(shop, hook) as server:
        server.ended_runs(DAILY, "scheduled", 1)
        deliver(shop, DAYS.values())
        yield server


@pytest.fixture(scope="module")
def runs(airflow):
    """The run as it ended, for each case."""
    ended = {}

    def plant(case):
        (airflow.home / "config" / f"{run_id_of(*case)}.json").write_text(json.dumps([case[1], FAULTS[case]]))

    def start(dag, run_id):
        day = str(DAYS[run_id])
        form = {"day": day} if dag == DAILY else {"conf": {"first_day": day, "last_day": day}}
        airflow.trigger(dag, dag_run_id=run_id, note="Mine.", **form)
        return airflow.ended(dag, run_id)

    def try_each(dag, attempt):
        if attempt == "again":
            green = start(dag, run_id_of(dag, None, attempt))
            assert green["state"] == "success", green["note"]
        for case in [(dag, task, attempt) for task in LANES[dag, attempt]]:
            plant(case)
            if case in CLEARED_ALONE:
                airflow.clear_task(dag, run_id_of(*case), case[1])
            elif attempt == "again":
                airflow.clear(dag, run_id_of(*case))
            ended[case] = (start if attempt == "first" else airflow.ended)(dag, run_id_of(*case))

    with ThreadPoolExecutor(4) as pool:
        for lane in [pool.submit(try_each, dag, attempt) for dag, attempt in LANES]:
            lane.result()
    return ended


def test_the_cases_are_every_task(airflow):
    for dag, names in TASKS.items():
        assert {task["task_id"] for task in airflow.call("GET", f"dags/{dag}/tasks")["tasks"]} == {*names, "notify"}


@pytest.mark.parametrize(("dag", "task", "attempt"), CASES)
def test_the_run_fails_and_its_summary_is_true(runs, shop, hook, dag, task, attempt):
    run, fault = runs[dag, task, attempt], FAULTS[dag, task, attempt]
    lines, day = summary(run), DAYS[run["dag_run_id"]]
    assert run["state"] == "failed"
    assert run["note"].endswith("Mine.")
    assert PRIVATE not in run["note"] + str(hook.messages)
    assert (day in published(shop)) == (task == "report" or attempt == "again")
    told = "".join(message["text"] for message in hook.messages).replace("\u200b", "")
    assert f"The task {task} of {dag} failed, in the run {run['dag_run_id']}." in told
    if (task, fault) == ("report", "kill"):
        assert lines == ["No summary: the task report did not finish. See the tasks' logs."]
        return
    where = f" for {day}" if task in (*STEPS, "build_and_publish") else ""
    assert lines[0] == f"Failed {task}{where}: {REASONS[fault]}"
    claims = [line for line in lines[1:] if line.startswith(("Failed", "Published", "No logs"))]
    assert claims == [f"Published {day}"] * (task == "report")
