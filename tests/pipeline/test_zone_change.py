"""Each UTC day has one search at 10:00 and two at 20:00. In Tokyo the two belong to the next day."""

import shutil
from datetime import date

import pytest

from serpmart import pipeline
from serpmart.base.errors import DataError, UsageError
from serpmart.publish import Lake
from serpmart.publish.manifest import Manifest
from tests.support import Shop, at, event, search

pytestmark = pytest.mark.slow

IN_UTC, IN_TOKYO = [(1, 3), (2, 3), (3, 3)], [(1, 1), (2, 3), (3, 3), (4, 2)]
BLOCKS_DAY_2 = """
table: fct_search
expectations:
  - type: expect_column_values_to_not_be_in_set
    kwargs: {column: search_id, value_set: [s2-0]}
    severity: block
"""


def searches_by_day(shop):
    return shop.rows("select day(metric_date), searches from mart_search_daily order by 1")


def block_day_2(shop):
    (shop.root / "expectations").mkdir()
    (shop.root / "expectations/own.yml").write_text(BLOCKS_DAY_2)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("zones"))
    for day in (1, 2, 3):
        times = [at(clock, day) + "Z" for clock in ("10:00", "20:00", "20:00")]
        shop.deliver("searches", [search(f"s{day}-{n}", time, user=f"u{n}") for n, time in enumerate(times)])
        shop.deliver("events", [event("click", at("20:01", day) + "Z", search_id=f"s{day}-1")])
    shop.run()
    return shop


@pytest.fixture
def shop(built, tmp_path):
    return Shop(shutil.copytree(built.root, tmp_path / "shop"))


def test_a_run_of_one_day_moves_all_days_in_one_publish(shop):
    shop.configure(timezone="Asia/Tokyo", resources={"chunk_searches": 6})
    chunks = pipeline.plan(shop.workspace, date(2026, 12, 2), date(2026, 12, 2))
    assert len(chunks) > 1

    for chunk in reversed(chunks):
        assert searches_by_day(shop) == IN_UTC
        pipeline.build_chunk(shop.workspace, chunk)

    assert searches_by_day(shop) == IN_TOKYO


@pytest.mark.parametrize("has_recorded_zone", [True, False])
def test_no_search_moves_to_or_from_a_blocked_day(shop, has_recorded_zone):
    if not has_recorded_zone:
        manifest = Manifest.read(shop.workspace.lake)
        del manifest.state["timezone"]
        manifest.write(shop.workspace.lake)
    block_day_2(shop)
    shop.configure(timezone="Asia/Tokyo")

    with pytest.raises(DataError, match="to or from 2026-12-02, which the audit blocks"):
        shop.run()

    assert searches_by_day(shop) == IN_UTC


def test_a_blocked_day_does_not_stop_a_change_that_moves_no_search(shop):
    block_day_2(shop)
    shop.configure(timezone="Europe/Paris")

    assert list(shop.run().blocked) == [date(2026, 12, 2)]
    assert searches_by_day(shop) == IN_UTC
    assert Lake(shop.workspace).state()["timezone"] == "Europe/Paris"


def test_the_zone_cannot_change_beside_a_dropped_day(shop):
    with Lake(shop.workspace).publishing(Manifest.read(shop.workspace.lake).declared()) as publish:
        publish.state["first_day_with_facts"] = "2026-12-02"
    shop.configure(timezone="Asia/Tokyo")

    with pytest.raises(UsageError, match="Set it back to UTC"):
        shop.run()


def test_a_day_planned_in_the_old_zone_is_not_published_after_the_change(shop):
    (late,) = pipeline.plan(shop.workspace, date(2026, 12, 3), date(2026, 12, 3))
    shop.configure(timezone="Asia/Tokyo")
    shop.run()

    with pytest.raises(DataError, match="timezone was changed"):
        pipeline.build_chunk(shop.workspace, late)
    assert searches_by_day(shop) == IN_TOKYO
