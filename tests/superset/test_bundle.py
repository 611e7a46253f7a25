"""The dashboard's SQL against the marts in PostgreSQL. `in_superset.py` draws it in a real Superset."""

from zipfile import ZipFile

import psycopg
import pytest
import yaml

from serpmart.pipeline.catalog import all_tables
from serpmart.publish.postgres import URL_VARIABLE, update_mirror
from serpmart.superset.bundle import Bundle
from tests.support import cli

ADDRESS = "postgresql://reader:XXXXXXXXXX@127.0.0.1/marts"


def of_kind(files, folder):
    return [content for name, content in files.items() if name.startswith(folder)]


def expressions(files, name):
    return {metric["metric_name"]: metric["expression"] for metric in files[f"datasets/marts/{name}.yaml"]["metrics"]}


@pytest.fixture(scope="module")
def mirror(fortnight, postgres):
    url = postgres.new_database()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(URL_VARIABLE, url)
        assert update_mirror(fortnight.workspace) == []
    with psycopg.connect(url, autocommit=True) as db:
        yield db


@pytest.mark.slow
def test_on_one_row_every_metric_gives_the_marts_own_value(fortnight, mirror):
    settings = fortnight.workspace.settings
    files, tables, compared = Bundle(settings, ADDRESS).files, all_tables(settings), 0
    for dataset in of_kind(files, "datasets"):
        name = dataset["table_name"]
        source = f"({dataset['sql']}) as latest" if dataset["sql"] else f"{dataset['schema']}.{name}"
        if saved := expressions(files, name):
            keys = ", ".join(
                f'"{key}"' for key in tables[name.replace("_latest", "_daily").replace("_titled", "_daily")].key
            )
            pairs = ", ".join(f'{sql}, max("{metric}")' for metric, sql in saved.items())
            for row in mirror.execute(f"select {pairs} from {source} group by {keys} order by {keys} limit 100"):
                ours, stored = (dict(zip(saved, row[start::2], strict=True)) for start in (0, 1))
                assert {key: value and float(value) for key, value in ours.items()} == pytest.approx(stored), name
                compared += 1
    assert compared > 1000


@pytest.mark.slow
def test_over_many_days_a_rate_is_a_ratio_of_sums_and_users_are_not_added(fortnight, mirror):
    saved = expressions(Bundle(fortnight.workspace.settings, ADDRESS).files, "mart_search_daily")
    chosen = ", ".join(saved[name] for name in ("ctr", "searches", "search_users", "revenue_share"))
    (by_facts,) = fortnight.rows("select avg((clicks > 0)::int), count(*) from fct_search")
    assert mirror.execute(f"select {chosen} from serpmart.mart_search_daily").fetchone() == pytest.approx(
        (*by_facts, None, None)
    )
    days = "(values (null, 1000), (1, 10), (9, 30)) as days (clicked_searches, searches)"
    assert mirror.execute(f"select {saved['ctr']} from {days}").fetchone() == (0.25,)


def test_the_command_writes_a_whole_bundle_with_the_workspaces_metrics_and_no_password(shop, tmp_path):
    shop.configure(
        metrics={"slow_rate": {"numerator": "latency_ms > 500", "name_ja": "遅延率"}}, report={"language": "ja"}
    )
    assert cli("superset", "-w", shop.root, "--server", "db:5433/shop", cwd=tmp_path).returncode == 0
    with ZipFile(tmp_path / "superset.zip") as archive:
        files = {name.partition("/")[2]: yaml.load(archive.read(name), yaml.CSafeLoader) for name in archive.namelist()}
    assert files["databases/marts.yaml"]["sqlalchemy_uri"] == "postgresql://serpmart_reader:XXXXXXXXXX@db:5433/shop"
    datasets, charts = ({item["uuid"]: item for item in of_kind(files, folder)} for folder in ("datasets", "charts"))
    nodes = of_kind(files, "dashboards")[0]["position"].values()
    assert sorted(node["meta"]["uuid"] for node in nodes if node != "v2" and node["type"] == "CHART") == sorted(charts)
    assert "遅延率" in [chart["slice_name"] for chart in charts.values()]
    for chart in charts.values():
        params, columns = chart["params"], datasets[chart["dataset_uuid"]]["columns"]
        used = {*params.get("groupby", []), *params.get("all_columns", []), params.get("x_axis", "metric_date")}
        used |= {test["subject"] for test in params["adhoc_filters"]}
        assert used <= {column["column_name"] for column in columns}, chart["slice_name"]
        assert chart["viz_type"] != "table" or params["allow_render_html"] is False


def test_an_address_with_a_password_is_refused_and_not_repeated(shop, tmp_path):
    done = cli("superset", "-w", shop.root, "--server", "postgresql://me:hunter2@db/marts", cwd=tmp_path)
    assert (done.returncode, list(tmp_path.glob("*.zip"))) == (2, [])
    assert "hunter2" not in done.stderr
