"""What the simulator planted shows in the right mart, on the right day and on no other."""

import pytest

from tests.fortnight import LEAK, POPULARITY, SLOW_HOUR, STALL

pytestmark = pytest.mark.slow


def standing_out(fortnight, value, rows, factor):
    """The days on which a value is more than `factor` times its median."""
    query = f"select metric_date from {rows} qualify {value} > {factor} * median({value}) over ()"
    return [day for (day,) in fortnight.rows(query)]


def test_a_leak_of_a_blocked_item(fortnight):
    leaked = fortnight.simulation.frame("truth").ng_impressions.sum()
    day = fortnight.date_of(LEAK)
    assert leaked > 0
    by_day = "select metric_date, sum(ng_impressions) from mart_exposure_daily where ng_rate > 0 group by all"
    by_item = "select metric_date, item_id, sum(ng_impressions) from mart_blocked_item_daily group by all"
    assert fortnight.rows(by_day) == [(day, leaked)]
    assert fortnight.rows(by_item) == [(day, fortnight.simulation.leaked_item, leaked)]


def test_a_slow_hour(fortnight):
    slow = (
        "from mart_system_hourly where surface = 'search' qualify latency_p50_ms > 4 * median(latency_p50_ms) over ()"
    )
    assert fortnight.rows(f"select metric_date, hour {slow}") == [(fortnight.date_of(SLOW_HOUR), SLOW_HOUR.hour)]
    assert standing_out(fortnight, "latency_p99_ms", "mart_system_daily", 2) == [fortnight.date_of(SLOW_HOUR)]


def test_an_indexing_stall(fortnight):
    assert standing_out(fortnight, "index_lag_p95_seconds", "mart_system_daily", 10) == [fortnight.date_of(STALL)]


def test_a_shift_toward_popular_items(fortnight):
    days = fortnight.frame("from mart_exposure_daily where surface = 'search'").set_index("metric_date")
    day = fortnight.date_of(POPULARITY)
    others = days.drop(day)
    for name, sign in {"impression_gini": 1, "catalog_coverage": -1, "novelty": -1}.items():
        assert sign * (days[name][day] - others[name].mean()) > 3 * others[name].std(), name


def test_the_day_on_which_the_clocks_go_back(fortnight):
    day = "metric_date = '2026-11-01'"
    assert fortnight.rows(f"select period_seconds from mart_system_daily where {day}") == [(25 * 3600,)]
    hours = fortnight.rows(
        f"select hour from mart_system_hourly where {day} and surface = 'search' order by hour_start"
    )
    assert [hour for (hour,) in hours] == [0, 1, *range(1, 24)]
