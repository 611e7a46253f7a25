"""Writing DAG files, and both ends of the command that their tasks run."""

import json
import os
import subprocess
import sys

import pytest

from serpmart.base.errors import UsageError
from serpmart.base.resources import shipped
from serpmart.orchestration import PROTOCOL, steps
from serpmart.orchestration.dag_files import write_dags
from tests.orchestration.server import PATIENCE_SECONDS
from tests.released import Released
from tests.support import Shop, cli

# In a process of its own, as importing Airflow sets up logging and a home folder.
WITH_AIRFLOW = """
import json, runpy, sys
from airflow.sdk.definitions._internal.contextmanager import DagContext
from serpmart.orchestration.calls import Command

def wiring(folder):
    DagContext.current_autoregister_module_name = __name__
    DagContext.autoregistered_dags.clear()
    for name in ("daily", "backfill"):
        runpy.run_path(f"{folder}/serpmart_{name}.py")
    dags = [dag for dag, _ in DagContext.autoregistered_dags]
    return sorted(f"{d.dag_id} {task.task_id} {sorted(task.upstream_task_ids)}" for d in dags for task in d.tasks)

def failure(*words):
    try:
        Command(words, "/shop", "02:00 UTC").answer({"connections": "s3cr3t" * 50_000})
    except Exception as error:
        return f"{type(error).__name__}: {error}"

failures = [failure("no-such-program"), failure("sh", "-c", "echo Refused; exit 255"), failure("sh", "-c", "head -n 1")]
print(json.dumps([wiring(sys.argv[1]), wiring(sys.argv[2]), failures]))
"""


def request(shop, **changes):
    given = {"protocol": PROTOCOL, "step": "ingest", "connections": {}, "marker": "ANSWER"}
    given["arguments"] = {"run": {}, "form": {"first": "2026-12-01", "last": "2026-12-01"}}
    return given | {"workspace": str(shop.root)} | changes


@pytest.fixture(scope="module")
def with_airflow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with_airflow")
    variables = {"AIRFLOW_HOME": str(folder), "SERPMART_WORKSPACE": str(Shop(folder / "shop").root)}
    command = [sys.executable, "-c", WITH_AIRFLOW, Released(folder / "released").folder / "dags", shipped("dags")]
    *printed, last = subprocess.check_output(command, env=os.environ | variables, text=True).splitlines()
    return printed, *json.loads(last)


def test_copies_of_the_released_dag_files_get_todays_tasks(with_airflow):
    _, released, today, _ = with_airflow
    assert released == today
    assert "serpmart_daily notify ['report']" in released


def test_a_missing_program_is_final_and_a_lost_connection_is_tried_again(with_airflow):
    printed, *_, failures = with_airflow
    assert failures == [
        "LastingError: This worker can't run no-such-program: No such file or directory.",
        "StepError: sh ended with status 255 and no answer. See the task's log.",
        "StepError: sh ended with status 0 and no answer. See the task's log.",
    ]
    assert "Refused" in printed
    assert "s3cr3t" not in "".join(printed)


def test_a_step_stops_when_its_task_is_gone(shop):
    with shop.workspace.lock("ingest"):  # so that it would wait for ever
        done = cli("step", input=json.dumps(request(shop)) + "\n", timeout=PATIENCE_SECONDS)
    assert (done.returncode, "ANSWER" in done.stdout) == (1, False)


def test_a_command_that_drops_its_input_and_old_dags_are_named(shop):
    assert "add -i" in cli("step", input="").stderr
    refusal = steps.answer(request(shop, protocol=0))
    assert (refusal["is_lasting"], "serpmart dags" in refusal["error"]) == (True, True)


@pytest.mark.parametrize(
    ("command", "folders", "names", "advice"),
    [
        ("ssh host", ["a"], [], "must end by running serpmart"),
        ("ssh 'host serpmart", ["a"], [], "No closing quotation"),
        ("docker exec shop serpmart", ["a"], [], "add -i"),
        ("kubectl exec deploy/serpmart -- serpmart", ["a"], [], "add -i"),
        ("serpmart", ["jp/shop", "us/shop"], [], "Two workspaces would have the name shop"),
        ("serpmart", ["靴屋"], [], "--name"),
        ("serpmart", ["a"], ["../a"], "--name"),
        ("serpmart", ["a", "b"], ["a"], "once for each"),
    ],
)
def test_a_wrong_request_for_dags_writes_nothing(tmp_path, command, folders, names, advice):
    with pytest.raises(UsageError, match=advice):
        write_dags(tmp_path / "dags", command, [Shop(tmp_path / name).workspace for name in folders], names)
    assert not (tmp_path / "dags").exists()


def test_a_workspace_replaces_only_its_own_file(tmp_path):
    first, second = (Shop(tmp_path / name).workspace for name in ("jp/My Shop", "us/my-shop"))
    for command in ("docker exec -i shop serpmart", "docker compose exec -T shop serpmart"):
        (file,) = write_dags(tmp_path / "dags", command, [first], [])
    with pytest.raises(UsageError, match="is not of"):
        write_dags(tmp_path / "dags", "serpmart", [second], [])
    assert (file.name, "'compose'" in file.read_text()) == ("serpmart_my_shop_dags.py", True)
