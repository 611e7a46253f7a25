"""What dim_metric calls additive adds up, however the searches are cut."""

import numpy as np
import pytest

pytestmark = pytest.mark.slow
DAY = ["metric_date", "surface"]


def assert_adds_up(fortnight, parts, whole, keys, at_least):
    additive = {name for (name,) in fortnight.rows("select metric from dim_metric where is_additive")}
    parts, whole = fortnight.frame(parts), fortnight.frame(whole).set_index(keys).sort_index()
    names = sorted(additive & set(parts) & set(whole))
    sums = parts.groupby(keys)[names].sum(min_count=1)
    assert len(names) >= at_least
    assert list(sums.index) == list(whole.index)
    for name in names:
        np.testing.assert_allclose(sums[name].astype(float), whole[name].astype(float), 1e-9, err_msg=name)


@pytest.mark.parametrize("segment", ["device", "category", "ranker", "sort", "query_band"])
def test_segments_sum_to_their_day(fortnight, segment):
    rows = f"from mart_segment_daily where segment_name = '{segment}'"
    assert_adds_up(fortnight, rows, "from mart_search_daily", DAY, at_least=24)
    for k in (1, 3, 5, 10, 20):
        at_k = rf"select metric_date, surface, columns('(.*)_at_{k}(_sum|)$') as '\1\2' {rows}"
        assert_adds_up(fortnight, at_k, f"from mart_click_ranking_daily where k = {k}", DAY, at_least=8)


@pytest.mark.parametrize("period", ["week", "month"])
def test_days_sum_to_their_period(fortnight, period):
    days = f"select * replace (date_trunc('{period}', metric_date)::date as metric_date) from mart_search_daily"
    assert_adds_up(fortnight, days, f"from mart_search_period where period = '{period}'", DAY, at_least=26)


@pytest.mark.parametrize(
    ("parts", "at_least"),
    [
        ("mart_query_daily", 24),
        ("mart_item_daily", 7),
        ("mart_position_daily", 7),
        ("mart_attribute_daily where attribute = 'seller'", 4),
    ],
)
def test_details_sum_to_their_day(fortnight, parts, at_least):
    whole = "select *, item_views as clicks from mart_search_daily"
    assert_adds_up(fortnight, f"from {parts}", whole, DAY, at_least)


def test_hours_sum_to_their_day(fortnight):
    assert_adds_up(fortnight, "from mart_system_hourly", "from mart_system_daily", ["metric_date"], at_least=2)


def test_users_and_sessions_are_not_called_additive(fortnight):
    named = "metric like '%users' or metric like '%sessions'"
    assert fortnight.rows(f"select distinct is_additive from dim_metric where {named} and family = 'service'") == [
        (False,)
    ]


def test_every_rate_has_its_two_parts_beside_it(fortnight):
    columns = set(fortnight.rows("select table_name, column_name from information_schema.columns"))
    rates = fortnight.rows("select marts, metric, numerator, denominator from dim_metric where numerator is not null")
    parts = {
        (mart, part)
        for marts, rate, *two in rates
        for mart in marts.split(", ")
        for part in two
        if (mart, rate) in columns
    }
    assert len(parts) > 100
    assert parts - columns == set()
