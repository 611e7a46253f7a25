"""What the alerts and the verdict make of a release, of a stalled index and of events that stop early."""

import shutil

import duckdb
import pytest

from tests.explain.shoe_shop import december
from tests.report.pages import Page
from tests.support import Shop, at, event, search
from tests.webhook import set_clock

pytestmark = pytest.mark.slow
RELEASE, WIDER_RELEASE, STALL, CUT = 8, 9, 11, 12
# Of every four searches, how many the ranker v2 serves. Half of v1's have a click, and a tenth of v2's.
NEW_RANKER = {RELEASE: 2, WIDER_RELEASE: 3}


def deliver(shop, day, events_until=24):
    searches, clicks = [], []
    for n in range(960):
        is_new = n % 4 < NEW_RANKER.get(day, 0)
        ids = {"user": f"u{n}", "search_id": f"{day}-{n}"}
        searches.append(search(when=at("00:00", day, 90 * n), ranker="v2" if is_new else "v1", **ids))
        if n // 4 % 10 < (1 if is_new else 5) and 90 * n < 3600 * events_until:
            clicks.append(event("click", at("00:00", day, 90 * n + 5), **ids))
    shop.deliver("searches", searches)
    if clicks:
        shop.deliver("events", clicks)
    changes = [
        {"item_id": f"I{hour}", "price": day, "updated_at": at("00:30", day, 3600 * hour)}
        | {"indexed_at": None if day == STALL else at("00:31", day, 3600 * hour)}
        for hour in range(24)
    ]
    shop.deliver("items", changes)


@pytest.fixture(scope="module")
def mornings(tmp_path_factory):
    """After the day whose events stop at 16:00, and after the next, which has none."""
    folder = tmp_path_factory.mktemp("mornings")
    shop = Shop(folder / "shop")
    for day in range(1, CUT + 1):
        deliver(shop, day, 16 if day == CUT else 24)
    assert shop.run().is_ok
    first = Shop(folder / "first")
    shutil.copy(shop.workspace.warehouse, first.root)
    deliver(shop, CUT + 1, 0)
    assert list(shop.run().blocked) == [december(CUT + 1)]
    return first, shop


def statuses(shop, day):
    return dict(
        shop.rows(f"select metric, status from mart_alert_daily where kind = 'metric' and day(metric_date) = {day}")
    )


def test_a_bad_new_ranker_makes_the_day_worse_and_is_named(mornings, tmp_path):
    page = Page.of(mornings[0], tmp_path, december(RELEASE))
    assert page.headline == "Worse than usual"
    assert "Main cause: the new ranker “v2” (50.0% → 10.0%)." in page.text("verdict")


def test_more_traffic_for_a_worse_ranker_is_not_the_users_doing(mornings, tmp_path):
    shop = Shop(tmp_path / "shop")
    shutil.copy(mornings[0].workspace.warehouse, shop.root)
    with duckdb.connect(shop.workspace.warehouse) as db:
        db.execute("update mart_alert_daily set against_date = ?", [december(RELEASE)])
    page = Page.of(shop, tmp_path, december(WIDER_RELEASE))
    assert page.headline == "Worse than usual"
    assert "the share of ranker “v2” in the traffic (50.0% → 75.0%)" in page.text("verdict")


def test_a_stalled_index_raises_an_alert(mornings, tmp_path):
    shop = mornings[0]
    rows = shop.rows("select changed_items, unindexed_items from mart_system_daily order by metric_date")
    assert rows == [(23, 23 * (day == STALL)) for day in range(1, CUT + 1)]
    page = Page.of(shop, tmp_path, december(STALL))
    assert page.headline == "Worse than usual"
    assert "Share of changes not indexed rose to 100" in page.text("verdict")


def test_clicks_wait_for_late_events_but_only_until_the_next_day_is_there(mornings, tmp_path, monkeypatch):
    set_clock(monkeypatch, "2026-11-30T08:00")
    first, second = (statuses(shop, CUT) for shop in mornings)
    assert [first[metric] for metric in ("ctr", "searches", "zero_hit_rate")] == ["pending", "normal", "normal"]
    assert Page.of(mornings[0], tmp_path).headline == "The day's logs stop early"
    assert second["ctr"] == "alert"
