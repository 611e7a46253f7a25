import shutil
from datetime import date

import pytest

from serpmart import pipeline
from serpmart.base.errors import DataError
from serpmart.pipeline.status import status
from tests.pipeline.privacy.scanning import files_holding
from tests.support import Shop, event, search
from tests.warehouses import differences, read_warehouse

pytestmark = pytest.mark.slow

SETTINGS = {"timezone": "Asia/Tokyo", "publish": {"grace_hours": 0}}
KEEPING = SETTINGS | {"privacy": {"keep_days": 7}}


def day(number):
    return date(2025, 3, number)


def searches_on(number, count=120):
    return [search(f"s{number}-{n}", f"{day(number)}T13:00", f"person-{number:02}-{n}") for n in range(count)]


def click_on(number, n=0):
    return event("click", f"{day(number)}T13:01", user=f"person-{number:02}-{n}")


def marts(shop):
    return {name: table for name, table in read_warehouse(shop.root).items() if name.startswith("mart_")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Sixteen days, and two rows from wrong clocks. Only the first day has a purchase. Some rejects have no time."""
    shop = Shop(tmp_path_factory.mktemp("retention"), **SETTINGS)
    shop.deliver("events", [click_on(1, n=7) | {"occurred_at": "never"}])
    shop.deliver("events", [click_on(1, n=8) | {"occurred_at": "2099-01-01T12:00", "position": -7}])
    pipeline.ingest_logs(shop.workspace)
    strays = [search("future", "2099-01-01T12:00"), search("past", "2025-09-01T12:00")]
    shop.deliver("searches", [*(row for number in range(1, 17) for row in searches_on(number)), *strays])
    unreadable = click_on(1) | {"position": -7}
    bought = click_on(1) | {"type": "purchase", "revenue": 5}
    shop.deliver("events", [*map(click_on, range(1, 17)), bought, unreadable])
    shop.deliver("events", [click_on(16) | {"occurred_at": "never", "user_id": "lately-rejected"}])
    assert shop.run().is_ok
    return shop


@pytest.fixture
def shop(built, tmp_path):
    return Shop(shutil.copytree(built.root, tmp_path / "shop"), **KEEPING)


def test_old_raw_rows_and_facts_go_and_the_marts_stay(shop, built):
    for rejected in ("person-01-0", "person-01-7", "person-01-8"):
        assert any("rejects" in name for name in files_holding(shop.root, [rejected]))

    shop.run()

    assert shop.rows("select min(search_date) from fct_serp") == [(day(10),)]
    assert files_holding(shop.root, [f"person-{number:02}" for number in range(1, 6)]) == []
    assert all(name.startswith(".serpmart/raw") for name in files_holding(shop.root, ["person-09"]))
    assert files_holding(shop.root, ["lately-rejected"])
    assert differences(marts(shop), marts(built)) == []
    found = status(shop.workspace)
    assert (found.first_day_with_facts, found.waiting, found.outdated) == (day(10), [], [])


def test_the_kept_days_are_built_as_before_and_the_dropped_ones_never(shop, built):
    (planned_earlier,) = pipeline.plan(shop.workspace, day(2), day(2))
    shop.run()
    with pytest.raises(DataError, match="Days before 2025-03-10 can't be built again"):
        shop.run(day(9), day(12))

    assert pipeline.build_chunk(shop.workspace, planned_earlier)["published"] == []
    # The inbox still has the old rows, and this setting has them read again.
    shop.configure(**KEEPING, inputs={"events": {"date_format": "%d/%m/%Y"}})
    report = shop.run(day(10), day(16))

    assert report.is_ok, report.summary()
    assert files_holding(shop.root, ["person-01"]) == []
    daily = "from mart_search_daily order by 1"
    assert shop.rows(daily) == built.rows(daily)


def test_a_late_file_for_dropped_days_is_refused(shop):
    shop.run()
    shop.deliver("events", [click_on(2, n=1), click_on(9, n=1)], "late.jsonl")
    shop.deliver("events", [click_on(2, n=2), click_on(16, n=2)], "mixed.jsonl")

    report = shop.run()

    (refusal,) = report.ingest.refused
    assert "late.jsonl was refused: it is for days before 2025-03-10" in refusal
    assert "mixed.jsonl: 1 of 2 rows were refused" in report.summary()
    clicks = dict(shop.rows("select metric_date, item_views from mart_search_daily"))
    assert (clicks[day(2)], clicks[day(9)], clicks[day(16)]) == (1, 1, 2)


def test_a_day_that_waits_to_be_built_is_not_dropped(shop):
    shop.deliver("events", [click_on(7, n=1)])

    report = pipeline.finish(shop.workspace, pipeline.ingest_logs(shop.workspace), [])

    found = status(shop.workspace)
    assert day(7) in found.waiting
    assert found.first_day_with_facts == found.waiting[0]
    assert "until serpmart run has built" in report.summary()
