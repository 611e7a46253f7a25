import shutil

import psycopg
import pytest
from typer.testing import CliRunner

from serpmart.base.errors import UsageError
from serpmart.cli import app
from serpmart.pipeline.tables import lake_tables
from serpmart.workspace import FORMAT_VERSION
from tests.support import Shop, at, cli, event, search
from tests.warehouses import differences, read_warehouse


def snapshot(root):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in [root, *root.rglob("*")]}


def deliver_day(shop, day):
    shop.deliver("searches", [search(f"s{day}", at("10:00", day))])
    shop.deliver("events", [event("click", at("10:01", day))])


@pytest.mark.parametrize(
    "command",
    ["run", "status", "sql select", "report", "retract searches/part-0.jsonl", "forget u1", "airflow", "init"],
)
def test_a_workspace_of_a_newer_format_is_refused_untouched(shop, command):
    deliver_day(shop, 1)
    (shop.workspace.state / "format").write_text(str(FORMAT_VERSION + 1))
    (shop.root / "serpmart.yml").write_text("a_newer_setting: true")
    (shop.root / "inbox" / "ubi").rmdir()
    before = snapshot(shop.root)

    with pytest.raises(UsageError, match="Upgrade serpmart; nothing was changed"):
        CliRunner().invoke(
            app, [*command.split(), *["-w"] * (command != "init"), str(shop.root)], catch_exceptions=False
        )

    assert snapshot(shop.root) == before


@pytest.mark.slow
def test_a_moved_workspace_works_after_one_run_that_builds_nothing(shop, tmp_path):
    deliver_day(shop, 1)
    shop.run()
    before = read_warehouse(shop.root)
    moved = Shop(shutil.copytree(shop.root, tmp_path / "another place"))
    shutil.rmtree(shop.root)

    done = cli("run", "-w", moved.root)

    assert (done.returncode, "nothing new" in done.stdout) == (0, True), done.stdout + done.stderr
    assert differences(read_warehouse(moved.root), before) == []


@pytest.mark.slow
def test_runs_keep_a_mirror_of_every_mart_through_an_outage(shop, postgres, monkeypatch):
    url = postgres.new_database()
    monkeypatch.setenv("SERPMART_POSTGRES_URL", url)
    monkeypatch.setenv("SERPMART_POSTGRES_READER_PASSWORD", "only-reads")
    shop.configure(publish={"postgres": {"reader_role": "analyst"}})

    def run(code=0):
        done = CliRunner().invoke(app, ["run", "-w", str(shop.root)], catch_exceptions=False)
        assert (done.exit_code, postgres.password in done.output) == (code, False)
        return done.output

    deliver_day(shop, 1)
    assert "PostgreSQL" not in run()
    with psycopg.connect(url) as db:
        db.execute("create view mine as select sum(searches) from serpmart.mart_search_daily")
    deliver_day(shop, 2)
    postgres.stop()
    try:
        assert "The PostgreSQL mirror was not updated" in run(1)
    finally:
        postgres.start()
    assert shop.rows("select sum(searches) from mart_search_daily") == [(2,)]

    assert "nothing new" in run()

    with psycopg.connect(url) as db:
        assert db.execute("select * from mine").fetchall() == [(2,)]
    with psycopg.connect(url, user="analyst", password="only-reads") as db:
        for name, table in lake_tables(shop.workspace.settings).items():
            if name.startswith(("mart_", "dim_")):
                counts = ", ".join(f'count("{column}")' for column in table.column_names)
                assert db.execute(f"select {counts} from serpmart.{name}").fetchall() == shop.rows(
                    f"select {counts} from {name}"
                )
                comment = db.execute(f"select col_description('serpmart.{name}'::regclass, 1)").fetchall()
                assert comment == [(table.columns[0].description,)]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            db.execute("delete from serpmart.mart_search_daily")
