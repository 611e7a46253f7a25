import pytest

from serpmart.base.errors import UsageError
from serpmart.pipeline.keeping import drop
from tests.support import at, search

pytestmark = pytest.mark.slow


def deliver_day(shop, day):
    rows = [search(f"s{day}-{n}", at("10:00", day), f"u{n}", items="A" * n, device="phone") for n in range(day + 1)]
    shop.deliver("searches", rows)


def test_a_removed_metric_or_segment_keeps_its_history_until_it_is_dropped(shop):
    shop.configure(metrics={"found": {"numerator": "not is_zero_hit"}}, segments=["device", "devise"])
    deliver_day(shop, 1)
    shop.run()
    with pytest.raises(UsageError, match=r"still in serpmart\.yml"):
        drop(shop.workspace, "found")

    shop.configure()
    deliver_day(shop, 3)
    summary = shop.run().summary()

    assert [f"serpmart drop {name}" in summary for name in ("found", "device", "devise")] == [True, True, False]
    assert shop.rows("select found from mart_search_daily order by metric_date") == [(1 / 2,), (3 / 4,)]
    by_device = "select searches from mart_segment_daily where segment_name = 'device' order by metric_date"
    assert shop.rows(by_device) == [(2,), (4,)]

    drop(shop.workspace, "found")

    assert "found" not in shop.frame("from mart_search_daily").columns
    assert shop.workspace.kept == ("device",)
    with pytest.raises(UsageError, match="not kept"):
        drop(shop.workspace, "found")
