"""The wheel, installed away from the checkout. Its dependencies are this environment's."""

import os
import re
import socket
import subprocess
import sys

import duckdb
import pytest

from serpmart.ingest.logs.mappings import MAPPINGS
from tests.support import REPOSITORY, cli, program


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", f"--target={folder / 'site'}"]
    subprocess.run([*install, *folder.glob("*.whl")], check=True, capture_output=True)
    return folder / "site"


@pytest.fixture(scope="module")
def demo(installed, tmp_path_factory):
    """`serpmart demo` from the wheel, beside someone's folder named demo, with its network calls recorded."""
    folder = tmp_path_factory.mktemp("elsewhere")
    (folder / "demo").mkdir()
    (folder / "demo" / "notes.txt").write_text("mine")
    trace = [program("strace"), "-f", "--seccomp-bpf", "-e", "trace=%network,execve", "-o", "trace.txt"]
    command = [*trace, installed / "bin" / "serpmart", "demo"]
    environment = os.environ | {"PYTHONPATH": str(installed)}
    with socket.create_server(("127.0.0.1", 0)) as real_shop:
        address = f"127.0.0.1:{real_shop.getsockname()[1]}"
        environment |= {"SERPMART_POSTGRES_URL": f"postgresql://{address}", "SERPMART_WEBHOOK_URL": f"http://{address}"}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return folder, done.stdout


@pytest.mark.slow
def test_the_demo_takes_14_days_through_the_wheels_dag(demo, installed):
    folder, printed = demo
    with duckdb.connect(folder / "demo-2" / "warehouse.duckdb", read_only=True) as db:
        days = db.sql("select metric_date, searches, ctr from mart_search_daily where surface = 'search'").fetchall()
    assert len(days) == 14
    for day, searches, ctr in days:
        assert re.search(rf"{day} +{searches:,} +{ctr:.1%}", printed)
    assert str(folder / "demo-2" / "warehouse.duckdb") in printed
    report = folder / "demo-2" / "reports" / "latest.html"
    assert str(report) in printed
    assert printed.endswith("serve -w demo-2\n         then open http://127.0.0.1:8050/\n")
    assert "ltr_ab" in report.read_text(encoding="utf-8")
    log = (folder / "demo-2" / ".serpmart" / "airflow" / "demo.log").read_text()
    assert str(installed / "serpmart" / "_shipped" / "dags") in log
    assert [path.name for path in (folder / "demo").iterdir()] == ["notes.txt"]


@pytest.mark.slow
def test_the_demo_prints_the_planted_verdicts(demo):
    assert re.search(r"ltr_ab +treatment +ctr \+\d.* better", demo[1])
    assert re.search(r"ltr_interleaving +treatment +preference \+0.* better", demo[1])


@pytest.mark.slow
def test_the_demo_connects_to_nothing_not_even_the_mirror_and_webhook_of_its_environment(demo):
    calls = (demo[0] / "trace.txt").read_text()
    assert '"dags", "test"' in calls  # the trace followed the demo into Airflow
    assert set(re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', calls)) <= {"127.0.0.1", "::1"}
    assert not re.findall(r"(?:connect|sendto|sendmm?sg)\(.*AF_INET.*", calls)


def test_the_wheel_carries_every_file_of_the_package_and_its_shipped_folders(installed):
    folders = ("dags", "dbt_project", "expectations", *(f"examples/{name}" for name in MAPPINGS))
    places = {name: f"serpmart/_shipped/{name}" for name in folders}
    for ours, theirs in (places | {"include/serpmart": "serpmart"}).items():
        listed = subprocess.check_output([program("git"), "ls-files"], cwd=REPOSITORY / ours, text=True).splitlines()
        assert listed
        assert not [name for name in listed if not (installed / theirs / name).exists()]


def test_the_demo_refuses_a_folder_that_holds_anything(tmp_path):
    (tmp_path / "serpmart.yml").write_text("timezone: Europe/Paris")
    done = cli("demo", tmp_path)
    assert (done.returncode, "overwrites nothing" in done.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["timezone: Europe/Paris"]
