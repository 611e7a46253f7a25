from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from serpmart.base.errors import UsageError
from serpmart.config import load_settings
from serpmart.pipeline.catalog import all_marts
from tests.explain.shoe_shop import PLACES, Day, ShoeShop, december
from tests.support import at, event, search

pytestmark = pytest.mark.slow


def statuses(shop, surface, metric):
    rows = shop.rows(f"""
        select day(metric_date), status from mart_alert_daily
        where kind = 'metric' and surface = '{surface}' and metric = '{metric}'""")
    return dict(rows)


def test_only_the_planted_faults_raise_alerts(bad_morning):
    found = bad_morning.rows("select day(metric_date), kind, surface, metric from mart_alert_daily where is_alert")
    assert set(found) == {
        (2, "blocked_item", "help", "ng_impressions"),
        (10, "blocked_item", "help", "ng_impressions"),
        (10, "sample_ratio", "", "srm_p_value"),
        (10, "offline", "", "ndcg@10"),
        (10, "metric", "search", "zero_hit_rate"),
        *product([10], ["metric"], ["search", "help"], ["searches", "ctr", "ndcg_at_10"]),
    }


def test_a_steady_history_is_what_is_expected(bad_morning):
    [row] = bad_morning.rows("""
        select value, expected, relative_change, baseline_days, against_date from mart_alert_daily
        where metric_date = '2026-12-10' and surface = 'search' and metric = 'zero_hit_rate'""")
    assert row[:3] == pytest.approx((170 / 570, 20 / 420, 170 / 570 * 420 / 20 - 1))
    assert row[3:] == (9, december(3))


def test_one_busy_user_raises_no_alert_where_as_many_searches_by_many_users_do(bad_morning):
    assert (
        bad_morning.rows("select ctr from mart_search_daily where surface = 'help' and searches = 500") == [(0.2,)] * 2
    )
    for metric in ("ctr", "searches"):
        found = statuses(bad_morning, "help", metric)
        assert (found[8], found[10]) == ("normal", "alert")


def test_conversions_wait_until_the_day_is_built_with_all_that_can_be_credited_to_it(shoe_shops):
    # On the second morning day 11's purchases are in, but day 10 has not been built with them.
    assert [statuses(shop, "search", "cvr")[10] for shop in shoe_shops] == ["pending", "pending", "alert"]


def test_an_offline_fall_is_judged_by_a_paired_t_test(bad_morning):
    before, after = (1 / np.log2(np.array(PLACES[day]) + 1) for day in (3, 10))
    [row] = bad_morning.rows(
        "select value, expected, z_score, against_date from mart_alert_daily where kind = 'offline'"
    )
    assert row[:3] == pytest.approx((after.mean(), before.mean(), ttest_rel(after, before).statistic))
    assert row[3] == december(3)


def test_late_history_restates_later_alerts_and_a_partial_day_waits(shoe_shops, tmp_path):
    shop = ShoeShop(tmp_path)
    shop.deliver_days(range(7, 13))
    shop.run()
    assert statuses(shop, "search", "zero_hit_rate")[10] == "too_little_history"
    shop.deliver_days(range(1, 7))
    shop.run()
    for query in ("from mart_alert_daily order by 1, 2, 3, 4, 5", "from mart_query_opportunity order by 3, 4"):
        pd.testing.assert_frame_equal(shop.frame(query), shoe_shops[2].frame(query))

    morning = at("09:00", day=13)
    shop.deliver("searches", [row for row in Day(13).searches if row["searched_at"] < morning])
    shop.deliver("events", [row for row in Day(13).events if row["occurred_at"] < morning])
    shop.run()
    assert statuses(shop, "search", "searches")[13] == "pending"
    shop.deliver("searches", [search("next", at("10:00", day=14))])
    shop.deliver("events", [event("click", at("10:01", day=14))])
    shop.run()
    assert statuses(shop, "search", "searches")[13] == "alert"


@pytest.mark.parametrize(("metrics", "rows"), [([], []), (["requests"], [("", 3)]), (["searches"], [("search", 3)])])
def test_any_choice_of_watched_metrics_is_built(shop, metrics, rows):
    shop.configure(alerts={"metrics": metrics})
    shop.deliver("searches", [search(f"s{n}", at("10:00", seconds=n), f"u{n}") for n in range(3)])
    assert shop.run().is_ok
    assert shop.rows("select surface, value from mart_alert_daily") == rows


@pytest.mark.parametrize(
    ("alerts", "message"),
    [
        ({"metrics": ["zero_hit_rat"]}, "Did you mean 'zero_hit_rate'"),
        ({"metrics": ["search_users"]}, "not a metric that can be watched"),
        ({"special_days": [{"first": "2026-12-02", "last": "2026-12-01"}]}, "is before the first"),
        ({"special_days": ["Christmas"]}, "alerts.special_days.0"),
    ],
)
def test_wrong_settings_are_refused(shop, alerts, message):
    shop.configure(alerts=alerts)
    with pytest.raises(UsageError, match=message):
        all_marts(load_settings(shop.root / "serpmart.yml"))
