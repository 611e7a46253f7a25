"""A night builds only the stages and tables whose inputs changed."""

import shutil
from collections import Counter
from datetime import date
from unittest import mock

import pytest

from serpmart.facts import builder
from serpmart.pipeline import publishing
from tests.support import Shop, at, event, search
from tests.warehouses import assert_same_warehouse

pytestmark = pytest.mark.slow


def day_of_logs(day):
    """Each day's visitor logs in on the next."""
    searches = [
        search(f"s{day}", at("13:00:05", day), f"u{day}"),
        search(f"a{day}", at("20:00:05", day), None, client_id=f"c{day}"),
        search(f"l{day}", at("09:00:05", day), f"member{day - 1}", client_id=f"c{day - 1}"),
    ]
    return searches, [event("click", at("13:01:05", day), user=f"u{day}", search_id=f"s{day}")]


def deliver_days(shop, days):
    for day in days:
        searches, events = day_of_logs(day)
        shop.deliver("searches", searches, f"{day}.jsonl")
        shop.deliver("events", events, f"{day}.jsonl")


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("week"))
    deliver_days(shop, range(1, 8))
    assert shop.run().is_ok
    return shop


@pytest.fixture
def shop(week, tmp_path):
    return Shop(shutil.copytree(week.root, tmp_path / "shop"))


@pytest.fixture
def built(monkeypatch):
    """The days of the month that each stage was built for."""
    days, run = {}, builder.Builder._start

    def recording(self, stage, built_from):
        days.setdefault(stage.name, []).extend(day.day for day in built_from)
        return run(self, stage, built_from)

    monkeypatch.setattr(builder.Builder, "_start", recording)
    return days


def test_a_late_login_changes_the_user_and_no_impression(shop, built, tmp_path):
    deliver_days(shop, [8])

    assert shop.run().published == [date(2026, 12, 7), date(2026, 12, 8)]

    assert shop.rows("select user_id from fct_serp where search_id = 'a7'") == [("member7",)]
    assert built["searches"] == built["events"] == built["impression_facts"] == [8]
    assert built["page_facts"] == built["search_facts"] == [7, 8]
    assert min(built.get("sessions", [8])) >= 7
    clean = Shop(tmp_path / "clean")
    deliver_days(clean, range(1, 9))
    clean.run()
    assert_same_warehouse(shop.root, clean.root)


def test_a_late_click_publishes_its_own_day_alone(shop, built):
    shop.deliver("events", [event("click", at("13:02:05", 2), "B", "u2", search_id="s2")])

    assert shop.run().published == [date(2026, 12, 2)]

    assert "searches" not in built and "page_facts" not in built
    assert built["attribution"] == built["search_facts"] == built["impression_facts"] == [2]
    assert shop.rows("select clicks from fct_search where search_id = 's2'") == [(2,)]
    assert shop.run().published == []


def test_a_late_click_gives_its_page_to_the_next_days_purchase(shop, built):
    shop.deliver("events", [event("purchase", at("09:30:05", 3), "B", "u2", revenue=100)])
    shop.run()
    assert shop.rows("select attribution from fct_conversion") == [("none",)]

    shop.deliver("events", [event("click", at("13:02:05", 2), "B", "u2", search_id="s2")])
    shop.run()

    assert shop.rows("select attribution, search_date from fct_conversion") == [("last_touch", date(2026, 12, 2))]
    assert 4 not in built["attribution"]


def test_a_chunk_whose_facts_are_unchanged_only_judges_the_alerts_again(shop):
    shop.configure(resources={"chunk_searches": 9})
    shop.deliver("events", [event("click", at("13:02:05", 2), "B", "u2", search_id="s2")])
    with mock.patch.object(publishing, "write_rows", wraps=publishing.write_rows) as write_rows:
        shop.run()

    written = Counter(call.args[1].name for call in write_rows.call_args_list)
    assert written["mart_alert_daily"] > 1
    assert written["mart_search_period"] == written["dim_item"] == 1


def test_an_order_line_that_arrives_after_its_reloaded_receipt_still_counts_once(shop):
    line = {"user": "u1", "order_id": "o", "revenue": 100}
    for event_id, day in (("again", 7), ("first", 1)):
        shop.deliver("events", [event("purchase", at("14:00:05", day), event_id=event_id, **line)])
        shop.run()

    assert shop.rows("select event_id from fct_conversion") == [("first",)]


def test_damaged_stored_stages_are_built_again(shop):
    for file in (shop.root / ".serpmart" / "stages").glob("*/2026-12-07/*/*.parquet"):
        file.write_bytes(b"")
    deliver_days(shop, [8])

    assert shop.run().is_ok

    assert shop.rows("select sum(searches), sum(item_views) from mart_search_daily") == [(24, 8)]
