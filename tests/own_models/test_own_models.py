"""A workspace's own dbt models. The tests of one workspace build on each other."""

import json
import subprocess
import sys
from datetime import UTC, date, datetime

import psycopg
import pytest
from deltalake import DeltaTable

from serpmart.alerts import URL_VARIABLE as WEBHOOK
from serpmart.config import Settings
from serpmart.ingest.removal import forgetting
from serpmart.pipeline.own_models.command import run_dbt
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import URL_VARIABLE
from tests.support import Shop, at, cli, search
from tests.webhook import webhook

pytestmark = pytest.mark.slow
FILES = {
    "macros/shout.sql": "{% macro shout(text) %}upper({{ text }}){% endmacro %}",
    "seeds/teams.csv": "query,team\nshoes,footwear\nhat,headwear\n",
    "models/stg_people.sql": "select search_date, user_id, query, searched_at from {{ ref('fct_search') }}",
    # The id has another name, so only a new build can remove a user.
    "models/people.sql": """
        select user_id as who, {{ shout('team') }} as team, count(*) as searches, min(searched_at) as first_at
        from {{ ref('stg_people') }} join {{ ref('teams') }} using (query) group by all""",
    "models/running_total.sql": """{{ config(materialized='table') }}
        select metric_date, sum(searches) over (order by metric_date) as total from {{ ref('mart_search_daily') }}""",
    "models/busiest.sql": "select max(searches) as most from {{ ref('people') }}",
    "models/schema.yml": """
models:
  - name: people
    description: Searches by person.
    columns:
      - {name: who, description: The user., data_tests: [unique]}
""",
}
PEOPLE = "select who, team, searches from {}people order by 1, 2"


def write(shop, files):
    for name, text in files.items():
        (shop.root / name).parent.mkdir(exist_ok=True)
        (shop.root / name).write_text(text)


def tables(shop):
    return {name for (name,) in shop.rows("show tables")} - lake_tables(Settings()).keys()


@pytest.fixture(scope="module")
def services(postgres):
    with webhook() as hook, pytest.MonkeyPatch.context() as patch:
        patch.setenv(URL_VARIABLE, url := postgres.new_database())
        patch.setenv(WEBHOOK, hook.url)
        patch.setenv("DBT_TARGET", "of_another_project")
        with psycopg.connect(url, autocommit=True) as mirror:
            yield mirror, hook


@pytest.fixture(scope="module")
def shop(tmp_path_factory, services):
    """The second day is built before the first."""
    shop = Shop(tmp_path_factory.mktemp("own") / "it's a shop", timezone="Asia/Tokyo")
    write(shop, FILES)
    shop.deliver("searches", [search("c", at("10:00", 2), "ann"), search("d", at("11:00", 2), "cy", "hat")])
    assert shop.run().is_ok
    shop.deliver("searches", [search("a", at("10:00"), "ann"), search("b", at("11:00"), "bob")])
    assert shop.run().is_ok
    return shop


def test_a_model_is_in_the_warehouse_the_lake_and_the_mirror(shop, services):
    mirror, _ = services
    expected = [("ann", "FOOTWEAR", 2), ("bob", "FOOTWEAR", 1), ("cy", "HEADWEAR", 1)]
    assert shop.rows(PEOPLE.format("")) == mirror.execute(PEOPLE.format("serpmart.")).fetchall() == expected
    assert shop.rows("from running_total order by 1") == [(date(2026, 12, 1), 2), (date(2026, 12, 2), 4)]
    assert shop.rows("select min(first_at) from people") == [(datetime(2026, 12, 1, 1, tzinfo=UTC),)]
    assert DeltaTable(shop.root / "lake" / "busiest").to_pyarrow_table().to_pylist() == [{"most": 2}]
    assert tables(shop) == {"people", "running_total", "busiest"}
    assert mirror.execute("select obj_description('serpmart.people'::regclass)").fetchall() == [
        ("Searches by person.",)
    ]


def test_the_docs_lead_from_the_logs_to_every_mart_and_to_the_model(shop):
    assert run_dbt(shop.workspace, ["docs", "generate"])
    parents = json.loads((shop.root / "target" / "manifest.json").read_text())["parent_map"]
    found = {}

    def sources(node):
        if node not in found:
            found[node] = set().union(*map(sources, parents[node])) if parents[node] else {node.split(".")[-1]}
        return found[node]

    assert "raw_searches" in sources("model.workspace.people")
    marts = [name for name in lake_tables(Settings()) if name.startswith(("mart_", "fct_"))]
    assert not [name for name in marts if not {s for s in sources(f"model.serpmart.{name}") if s.startswith("raw_")}]
    assert "model.serpmart.state_click_counts" in parents["model.serpmart.mart_position_bias"]
    catalog = json.loads((shop.root / "target" / "catalog.json").read_text())["nodes"]
    assert list(catalog["model.workspace.busiest"]["columns"]) == ["most"]


def test_the_command_builds_a_draft_and_publishes_nothing(shop):
    write(shop, {"models/draft.sql": "select 40 + most as answer from {{ ref('busiest') }}"})
    shown = cli("dbt", "-w", shop.root, "--", "show", "--select", "draft")
    assert (shown.returncode, " 42 |" in shown.stdout) == (0, True), shown.stdout + shown.stderr
    assert run_dbt(shop.workspace, ["build"])
    (shop.root / "models" / "draft.sql").unlink()
    assert "draft" not in tables(shop)


def test_a_failed_test_holds_back_its_model_and_those_after_it_only(shop, services):
    wrong = {
        "models/unnamed.sql": "select count(*) from {{ ref('fct_search') }}",
        "models/typo.sql": "select qeury from {{ ref('fct_search') }}",
        "models/shares.sql": "select 1 / 0 as share",
        "tests/few.sql": "{{ config(severity='warn') }} from {{ ref('mart_search_daily') }}",
    }
    write(shop, wrong)
    shop.deliver("searches", [search(f"e{n}", at(f"1{n}:00", 3), "bob", "hat") for n in range(3)])

    report = shop.run()

    for name in wrong:
        (shop.root / name).unlink()
    assert len(report.failures) == 3
    for text in ("unique_people_who found 1 wrong row", "count_star()", "qeury"):
        assert text in " ".join(report.failures)
    for text in ("few found 3 wrong rows", "shares.share is NaN or infinite in 1 row", "busiest was not updated"):
        assert text in " ".join(report.warnings)
    assert shop.rows("select (select count(*) from people), (from busiest)") == [(3, 2)]
    assert shop.rows("select max(total) from running_total") == [(7,)]
    told = services[1].messages[-1]["text"]
    assert "dbt" in told and "qeury" not in told


def test_forget_reaches_a_model_even_while_it_is_broken(shop, services):
    write(shop, {"models/broken.sql": "from {{ ref('int_serps') }}"})
    forgetting.forget(shop.workspace, ["bob"], None)

    (failure,) = shop.run().failures

    assert "int_serps" in failure
    assert shop.rows("from people") == services[0].execute("select * from serpmart.people").fetchall() == []
    assert not list((shop.root / "lake" / "people").glob("*.parquet"))
    (shop.root / "models" / "broken.sql").unlink()
    assert shop.run().is_ok
    assert shop.rows(PEOPLE.format("")) == [("ann", "FOOTWEAR", 2), ("cy", "HEADWEAR", 1)]
    assert "shares" not in tables(shop)


def test_retention_reaches_models_of_facts_and_a_model_may_change_its_columns(shop, services):
    shop.configure(timezone="Asia/Tokyo", privacy={"keep_days": 30})
    shop.deliver("searches", [search("z", at("10:00", 32), "dee")])
    write(shop, {"models/busiest.sql": "select qeury from {{ ref('people') }}"})
    write(
        shop, {"models/running_total.sql": "select 'all' as total, count(*) as n from {{ ref('mart_search_daily') }}"}
    )

    shop.run()

    assert shop.rows(PEOPLE.format("")) == [("dee", "FOOTWEAR", 1)]
    assert shop.rows("from busiest") == []
    assert services[0].execute("select total, n from serpmart.running_total").fetchall() == [("all", 3)]


def test_without_models_their_tables_go_and_dbt_is_not_imported(shop, services):
    (shop.root / "models").rename(shop.root / "drafts")
    script = "import sys; from tests.support import Shop; Shop(sys.argv[1]).run(); print('dbt' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, shop.root], text=True) == "False\n"
    assert tables(shop) == set()
    assert services[0].execute("select * from serpmart.people").fetchall() == []
