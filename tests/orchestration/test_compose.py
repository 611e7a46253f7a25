"""docker-compose.yml, without Docker: its own command and settings are run natively, on a real PostgreSQL."""

import json
import os
import shutil
import stat
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import psycopg
import pytest
from psycopg import sql

from serpmart.alerts import URL_VARIABLE
from tests.orchestration.server import Server
from tests.ports import reserved_port
from tests.support import REPOSITORY, WORKED_EXAMPLE, Shop, program
from tests.webhook import webhook


def write_env(path):
    subprocess.run([sys.executable, REPOSITORY / "docker" / "write_env.py", path], check=True)
    return path


def compose_config(env_file):
    command = [program("docker-compose"), "--env-file", env_file, "config", "--format=json"]
    bare = {"PATH": os.environ["PATH"]}  # the caller's variables would go before the file's
    return subprocess.run(command, cwd=REPOSITORY, env=bare, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    done = compose_config(write_env(tmp_path_factory.mktemp("compose") / ".env"))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@pytest.fixture(scope="module")
def environment(services, postgres):
    """The airflow service's variables, once each database service has been made as its image would make it."""
    variables = services["airflow"]["environment"]
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as db:
        for name in ("airflow-db", "marts-db"):
            given = services[name]["environment"]
            user, database = sql.Identifier(given["POSTGRES_USER"]), sql.Identifier(given["POSTGRES_DB"])
            db.execute(sql.SQL("create user {} superuser password {}").format(user, given["POSTGRES_PASSWORD"]))
            db.execute(sql.SQL("create database {} owner {}").format(database, user))
            native = f"@127.0.0.1:{postgres.port}/"
            variables = {key: value.replace(f"@{name}:5432/", native) for key, value in variables.items()}
    return variables


@pytest.fixture(scope="module")
def settings():
    """The nightly run has just fallen due, so that no second one does at any hour."""
    due = datetime.now(ZoneInfo("Asia/Tokyo")) - timedelta(minutes=1)
    return {"timezone": "Asia/Tokyo", "schedule": {"at": f"{due:%H:%M}", "wait_hours": 0}}


@pytest.fixture(scope="module")
def shop(tmp_path_factory, settings):
    """The worked example. Its logs end before yesterday."""
    shop = Shop(tmp_path_factory.mktemp("workspace"), **settings)
    shutil.copytree(WORKED_EXAMPLE / "inbox", shop.root / "inbox", dirs_exist_ok=True, copy_function=shutil.copyfile)
    return shop


@pytest.fixture(scope="module")
def hook():
    with webhook() as server:
        yield server


@pytest.fixture(scope="module")
def airflow(services, environment, shop, hook):
    port = reserved_port()
    command = [
        part.replace("0.0.0.0 --port 8080", f"127.0.0.1 --port {port}") for part in services["airflow"]["command"]
    ]
    assert "0.0.0.0" not in " ".join(command)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | environment | {"PATH": path, URL_VARIABLE: hook.url}
    with Server(shop.root, port, command, cwd=shop.root, env=variables) as server:
        yield server


@pytest.fixture(scope="module")
def night(airflow):
    ((run_id, state),) = airflow.ended_runs("serpmart_daily", "scheduled", 1).items()
    return run_id, state


@pytest.fixture
def pooled_url(postgres):
    """A new database behind PgBouncer."""
    with postgres.pooled(postgres.new_database()) as url:
        yield url


def test_ports_are_published_on_loopback_only(services):
    ports = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert ports == [("airflow", "127.0.0.1"), ("marts-db", "127.0.0.1")]


def test_each_install_has_its_own_passwords_and_there_is_no_default(tmp_path):
    first, second = (write_env(tmp_path / name) for name in ("first", "second"))
    assert stat.S_IMODE(first.stat().st_mode) == 0o600
    assert not [line for line in first.read_text().splitlines() if "PASSWORD" in line and line in second.read_text()]
    (tmp_path / "empty").touch()
    assert "make .env" in compose_config(tmp_path / "empty").stderr


@pytest.mark.slow
def test_a_night_without_its_logs_fails_at_once_and_says_what_is_missing(airflow, night, hook):
    run_id, state = night
    assert state == "failed"
    missing = f"No searches logged in the afternoon of {run_id.removeprefix('scheduled__')}"
    assert missing in airflow.log(run_id, "report")
    assert missing in hook.messages[0]["text"]
    assert airflow.tasks("serpmart_daily", run_id)["report"]["try_number"] == 1


@pytest.mark.slow
def test_the_dag_gives_the_worked_example_in_the_warehouse_and_the_mirror(night, shop, environment, postgres):
    reader = postgres.url("marts", "serpmart_reader", environment["SERPMART_POSTGRES_READER_PASSWORD"])
    with psycopg.connect(reader) as mirror:
        for table, expected in json.loads((WORKED_EXAMPLE / "expected.json").read_text()).items():
            columns = list(expected[0])
            query = "select " + ", ".join(f'"{name}"' for name in columns) + " from {} order by 1, 2, 3"
            expected.sort(key=lambda row: list(row.values())[:3])
            for rows in (shop.rows(query.format(table)), mirror.execute(query.format(f"serpmart.{table}")).fetchall()):
                found = [dict(zip(columns, (str(day), *rest), strict=True)) for day, *rest in rows]
                assert found == [pytest.approx(row, abs=1e-6) for row in expected]


@pytest.mark.slow
def test_airflow_keeps_its_runs_in_postgres(airflow, night, postgres):
    with psycopg.connect(postgres.url("airflow")) as db:
        assert night in db.execute("select run_id, state from dag_run").fetchall()
    assert not (airflow.home / "airflow.db").exists()


@pytest.mark.slow
def test_an_airflow_connection_names_the_mirror_and_no_password_is_logged(
    airflow, night, shop, settings, environment, pooled_url
):
    server = urlsplit(pooled_url)
    login = {"host": server.hostname, "port": server.port, "login": server.username, "password": server.password}
    airflow.call("POST", "connections", connection_id="bi", conn_type="postgres", schema=server.path[1:], **login)
    shop.configure(**settings, publish={"postgres": {"connection": "bi"}})

    # One day is built, and the new server is caught up with them all.
    ((day,),) = shop.rows("select min(metric_date) from mart_search_daily")
    airflow.backfill(day, day)
    assert list(airflow.ended_runs("serpmart_backfill", "manual", 1).values()) == ["success"]

    query = "select metric_date, surface, searches from {}mart_search_daily order by 1, 2"
    with psycopg.connect(pooled_url) as db:
        assert db.execute(query.format("serpmart.")).fetchall() == shop.rows(query.format(""))
    logs = "".join(log.read_text() for log in airflow.home.rglob("*.log"))
    secrets = [urlsplit(value).password or value for value in environment.values() if value]
    assert not [secret for secret in (server.password, *secrets) if secret in logs]
