"""A workspace that the released commit made, and whose logs have left the inbox. Each surface is one case."""

import shutil
from collections import Counter
from datetime import date

import duckdb
import pyarrow as pa
import pytest
from deltalake import DeltaTable

from serpmart.pipeline.status import status
from serpmart.pipeline.tables import lake_tables
from serpmart.pipeline.verifying import verify
from tests.released import Released
from tests.support import Shop, at, event, search
from tests.warehouses import assert_same_warehouse

pytestmark = pytest.mark.slow

DAY = date(2026, 12, 1)
NO_CLIENT = "00000000-0000-0000-0000-000000000000"
FIGURES = "select surface, searches, ctr, coalesce(revenue, 0) from mart_search_daily where metric_date = '2026-12-01'"


def trial(day):
    return [
        search(f"t{day}-{n}", at("09:00:07", day), f"t{n}", surface="trial", experiment="ranker", variant=variant)
        for n, variant in enumerate(["control", "control", "new", "new"])
    ]


def deliver(shop):
    time = at("10:00:07")
    searches = [
        *(search(f"a{n}", time, f"a{n}", surface="app", user_agent="okhttp/4.12.0") for n in range(2)),
        *(search(f"z{n}", at("10:00", 1, 7 * n), None, surface="zero", client_id=NO_CLIENT) for n in range(1250)),
        *(search("same", at("10:00:07", 1, n), f"s{n}", surface="shared") for n in range(5)),
        *(search(name, time, name, surface=name) for name in ("lines", "receipt")),
        search("slot", time, "t0", surface="slot"),
        *trial(1),
    ]
    clicks = [("a0", "a0"), ("s0", "same"), ("s1", "same"), ("lines", "lines"), ("receipt", "receipt"), ("t0", "slot")]

    def purchase(user, event_id, revenue, clock="10:05:07"):
        return event("purchase", at(clock), user=user, event_id=event_id, order_id=f"o-{user}", revenue=revenue)

    events = [
        *(event("click", at("10:01:07"), user=user, search_id=search_id) for user, search_id in clicks),
        purchase("a0", "e1", 300),
        purchase("lines", "o-lines", 120),
        purchase("lines", "o-lines", 80),
        purchase("receipt", "e2", 500),
        purchase("receipt", "e3", 500, "10:09:07"),
        purchase("t0", "e4", 5000),
    ]
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    shop.deliver("items", [{"item_id": item, "category": "shoes"} for item in "ABC"], "2026-12-01/items.jsonl")
    shop.deliver("blocklist", [{"item_id": "B"}], "2026-12-01/list.jsonl")
    shop.deliver("judgments", [{"query": "shoes", "item_id": "A", "grade": 1}], "2026-12-01/labels.jsonl")
    ranked = [{"query": "shoes", "item_id": item, "rank": rank} for rank, item in enumerate("BA", 1)]
    shop.deliver("runs", ranked, "2026-12-01/dense.jsonl")


def read_tables(shop, columns=None):
    """Each table's columns and rows; or only these columns of these tables."""
    with duckdb.connect(shop.root / "warehouse.duckdb", read_only=True) as db:
        columns = columns or {name: db.table(name).columns for (name,) in db.sql("show tables").fetchall()}
        rows = {name: db.table(name).to_arrow_table().select(listed).to_pylist() for name, listed in columns.items()}
    return columns, {name: Counter(map(repr, found)) for name, found in rows.items()}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    shop, release = Shop(tmp_path_factory.mktemp("upgrade")), Released(tmp_path_factory.mktemp("release"))
    shop.configure()
    deliver(shop)
    release.serpmart("run", "-w", shop.root)
    for file in list(shop.root.glob("inbox/**/*.jsonl")):
        file.unlink()
    return shop


@pytest.fixture
def shop(released, tmp_path):
    return Shop(shutil.copytree(released.root, tmp_path / "shop"))


def test_it_opens_whole(released, shop):
    columns, rows = read_tables(released)
    assert "rows_bot" not in columns["mart_data_quality_daily"]

    found = status(shop.workspace)
    assert (found.published, found.waiting, found.damage) == ([DAY], [], [])
    report = shop.run()

    assert (report.is_ok, report.published) == (True, [])
    assert read_tables(shop, columns)[1] == rows
    assert verify(shop.workspace).repaired == verify(shop.workspace).lost == []
    for name, table in lake_tables(shop.workspace.settings).items():
        delta = pa.table(DeltaTable(shop.root / "lake" / name).scan().read_all())
        assert sorted(delta.column_names) == sorted(table.column_names)
        if table.is_public:
            assert list(shop.frame(f"from {name} limit 0").columns) == table.column_names
            assert len(delta) == rows.get(name, Counter()).total()


def test_a_backfill_gives_the_new_figures(released, shop):
    right = {
        ("app", 2, 1 / 2, 300),
        ("zero", 1250, 0, 0),
        ("shared", 5, 2 / 5, 0),
        ("lines", 1, 1, 120 + 80),
        ("receipt", 1, 1, 500),
    }
    assert not right & set(released.rows(FIGURES))

    assert shop.run(DAY, DAY).is_ok

    assert set(shop.rows(FIGURES)) == right | {("slot", 1, 1, 5000), ("trial", 4, 0, 0)}
    revenue = "select control_value from mart_experiment_daily where metric = 'revenue' and variant = 'new'"
    assert (released.rows(revenue), shop.rows(revenue)) == ([(0,)], [(5000 / 2,)])
    assert shop.rows("select ng_impressions from mart_exposure_daily where surface = 'shared'") == [(5,)]
    assert shop.rows("select distinct value from mart_attribute_daily") == [("shoes",)]
    reciprocal_rank = "select distinct value from mart_offline_daily where system = 'dense' and metric like 'mrr%'"
    assert shop.rows(reciprocal_rank) == [(1 / 2,)]


def test_a_later_night_needs_no_backfill_first(released, shop):
    shop.deliver("searches", trial(8))
    shop.deliver("events", [event("click", at("09:01:07", 8), user="t2")])

    report = shop.run()

    assert (report.is_ok, report.published) == (True, [date(2026, 12, 8)])
    assert set(shop.rows(FIGURES)) == set(released.rows(FIGURES))


def test_the_next_night_ends_as_one_clean_run(shop, tmp_path):
    """A click after midnight restates the released day from rows that the release stored."""
    clean = Shop(tmp_path / "clean")
    deliver(clean)
    for each in (shop, clean):
        each.deliver("searches", trial(2), "next.jsonl")
        each.deliver("events", [event("click", at("00:01:07", 2), user="a1", search_id="a1")], "next.jsonl")
        assert each.run().published == [DAY, date(2026, 12, 2)]

    assert ("app", 2, 1, 300) in shop.rows(FIGURES)
    assert_same_warehouse(shop.root, clean.root)
