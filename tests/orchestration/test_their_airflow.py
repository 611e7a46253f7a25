"""The DAGs of `serpmart dags`, for two workspaces, in an Airflow whose environment has no serpmart."""

import shlex
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import psutil
import psycopg
import pytest

from serpmart.orchestration.home import AirflowHome
from tests.orchestration.server import PATIENCE_SECONDS, Server, deliver, eventually, published
from tests.ports import reserved_port
from tests.support import REPOSITORY, Shop, cli, missing

pytestmark = pytest.mark.slow
PYTHON = REPOSITORY / ".tools" / "airflow" / "bin" / "python"
SERPMART = ["env", f"PYTHONPATH={REPOSITORY / 'include'}", sys.executable, "-m", "serpmart"]
COMMANDS = {
    "east": shlex.join(SERPMART),
    # As ssh does, this prints a greeting, joins its arguments for a shell, and keeps no variable or folder.
    "west": shlex.join(["sh", "-c", 'echo Welcome; cd /; exec env -i HOME="$HOME" /bin/sh -c "$*"', "ssh", *SERPMART]),
}
# A day apart, so that the two have different yesterdays at any hour.
ZONES = {"east": ZoneInfo("Pacific/Kiritimati"), "west": ZoneInfo("Pacific/Honolulu")}
DUE = datetime.now(UTC) - timedelta(minutes=1)
JUNE = [date(2026, 6, number) for number in range(1, 5)]


def yesterday(name):
    return DUE.astimezone(ZONES[name]).date() - timedelta(days=1)


def configure(shop, name, minutes_earlier=0, **more):
    at = DUE.astimezone(ZONES[name]) - timedelta(minutes=minutes_earlier)
    shop.configure(timezone=ZONES[name].key, schedule={"at": f"{at:%H:%M}"}, **more)


class TheirHome(AirflowHome):
    def environment(self):
        ours = ("PYTHONPATH", "SERPMART_", "AIRFLOW__SCHEDULER__MP_")
        variables = {name: value for name, value in super().environment().items() if not name.startswith(ours)}
        return variables | {"AIRFLOW__CORE__DAGS_FOLDER": str(self.workspace.root / "dags")}


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shops")
    shops = {name: Shop(folder / f'{name}; it\'s "$(true)" {{{{ ds }}}} 靴') for name in ZONES}
    for name, shop in shops.items():
        configure(shop, name)
        deliver(shop, [yesterday(name) + timedelta(days=offset) for offset in (-1, 0, 1)])
    return shops


@pytest.fixture(scope="module")
def airflow(tmp_path_factory, shops):
    if not PYTHON.exists():
        missing("an Airflow of its own in .tools/airflow")
    home = TheirHome(Shop(tmp_path_factory.mktemp("theirs")).workspace, port=reserved_port())
    assert subprocess.run([PYTHON, "-c", "import serpmart"], env=home.environment(), check=False).returncode
    for name, shop in shops.items():
        folder = home.workspace.root / "dags" / "search team"
        done = cli("dags", folder, "--command", COMMANDS[name], "-w", shop.root, "--name", name)
        assert done.returncode == 0, done.stderr
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", str(PYTHON))
        home.prepare()
        processes = [home.start(name, name) for name in ("api-server", "dag-processor")]
    server = Server(home.workspace.root, home.port, None)

    def is_ready():
        assert all(process.poll() is None for process in processes)
        with suppress(httpx.TransportError):
            server.log_in()
            server.client.get("/execution/health")  # slow the first time
            assert server.call("GET", "importErrors")["import_errors"] == []
            return server.call("GET", "dags")["total_entries"] == 4

    try:
        eventually(is_ready)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "executable", str(PYTHON))
            processes.append(home.start("scheduler", "scheduler", "--skip-serve-logs"))
        yield server
    finally:
        parents = [psutil.Process(process.pid) for process in processes if process.poll() is None]
        family = [member for parent in parents for member in (parent, *parent.children(recursive=True))]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        for process in processes:
            process.wait(PATIENCE_SECONDS)


@pytest.fixture(scope="module")
def nights(airflow, shops):
    """Each workspace's nightly run, and the days that it published."""
    runs = {name: airflow.ended_runs(f"serpmart_{name}_daily", "scheduled", 1) for name in shops}
    return {name: (airflow.ended(f"serpmart_{name}_daily", *runs[name]), published(shops[name])) for name in shops}


@pytest.fixture(scope="module")
def backfills(airflow, shops, nights, postgres):
    """West gets a source and a mirror from an Airflow connection, and a schedule that its DAGs don't have."""
    url = postgres.new_database()
    login = {"host": "127.0.0.1", "port": postgres.port, "login": "postgres", "password": postgres.password}
    airflow.call("POST", "connections", connection_id="bi", conn_type="postgres", schema=url.split("/")[-1], **login)
    source = {"bi": {"items": "select unnest(array['A', 'B', 'C']) as item_id, 'Shoe' as title"}}
    configure(shops["west"], "west", minutes_earlier=5, sources=source, publish={"postgres": {"connection": "bi"}})
    started = {}
    for name, (first, last) in {"east": JUNE[:2], "west": JUNE[1:3]}.items():
        deliver(shops[name], JUNE)
        form = {"first_day": str(first), "last_day": str(last)}
        started[name] = airflow.trigger(f"serpmart_{name}_backfill", conf=form)
    return {name: airflow.ended(f"serpmart_{name}_backfill", run_id) for name, run_id in started.items()}, url


@pytest.mark.parametrize("name", ZONES)
def test_a_nightly_run_publishes_yesterday_on_its_own_clock_and_the_earlier_day(airflow, nights, name):
    run, days = nights[name]
    assert run["state"] == "success"
    assert days == {yesterday(name) - timedelta(days=1), yesterday(name)}
    assert f"Published  {min(days)} to {max(days)}" in airflow.log(run["dag_run_id"], "report")
    events = airflow.call("GET", f"assets/events?source_dag_id={run['dag_id']}&limit=100")["asset_events"]
    assert f"{name}.mart_search_daily" in {event["name"] for event in events}


def test_a_backfill_publishes_exactly_its_days(shops, nights, backfills):
    assert [run["state"] for run in backfills[0].values()] == ["success"] * 2
    assert [sorted(published(shops[name]) - nights[name][1]) for name in ZONES] == [JUNE[:2], JUNE[1:3]]


def test_a_connection_reaches_the_command_and_no_log(airflow, backfills, postgres):
    assert backfills[0]["west"]["state"] == "success"  # a source without its URL would fail the run
    with psycopg.connect(backfills[1]) as mirror:
        assert mirror.execute("select count(*) from serpmart.mart_search_daily").fetchall() == [(4,)]
    assert postgres.password not in "".join(log.read_text() for log in airflow.home.rglob("*.log"))


def test_a_changed_schedule_is_named(airflow, backfills):
    logs = [airflow.log(run["dag_run_id"], "report") for run in backfills[0].values()]
    assert ["Run serpmart dags again." in log for log in logs] == [False, True]


def test_airflows_own_backfill_is_refused_as_its_days_depend_on_the_browser(airflow):
    form = {"dag_id": "serpmart_east_daily", "from_date": "2026-06-01T00:00:00Z", "to_date": "2026-06-02T00:00:00Z"}
    refusal = airflow.client.post("/api/v2/backfills", json=form)
    assert (refusal.is_client_error, "allow" in refusal.text) == (True, True)
