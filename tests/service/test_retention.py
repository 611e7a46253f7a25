"""Retention over long and broken histories, against sets of users."""

import random
from datetime import date, timedelta

import pandas as pd
import pytest

from serpmart.engines.duck import DuckEngine, connect
from serpmart.marts.mart import SpanContext
from serpmart.pipeline.catalog import all_tables
from serpmart.pipeline.measure import PublishedTables, write_rows
from serpmart.service.retention_daily import marts

N_DAYS = [1, 7, 62, 70]


@pytest.mark.parametrize("seed", range(3))
def test_any_days_restated_in_a_history_with_a_gap(shop, tmp_path, seed):
    draw = random.Random(seed)
    shop.configure(breakdowns={"retention_days": N_DAYS})
    days = [date(2026, 1, 1) + timedelta(n) for n in range(140)]
    days.pop(draw.randrange(50))
    habits = {f"u{n}": chance for n, chance in enumerate([1, 0.99, 0.99, 0.9, 0.5, 0.5, 0.1])}
    users = {day: {user for user, chance in habits.items() if draw.random() < chance} for day in days}
    changed = sorted(draw.sample(days[60:], 2))

    engine, tables = DuckEngine(connect()), all_tables(shop.workspace.settings)
    given = {
        "state_user_day": [(day, "search", True, user) for day in days for user in users[day]],
        "mart_search_daily": [(day, "search", len(users[day]), None) for day in days],
    }
    for name, rows in given.items():
        frame = pd.DataFrame(rows, columns=["metric_date", "surface", "search_users", "user_id"])
        write_rows(engine, tables[name], frame.reindex(columns=tables[name].column_names), tmp_path / name, days)
    published = PublishedTables(
        engine, tables, lambda table, *_: [*(tmp_path / table.name).rglob("*.parquet")], days, None
    )
    (mart,) = marts(shop.workspace.settings)
    restated = mart.build(SpanContext(engine, shop.workspace, changed, published))

    assert restated.days == [day for day in days if any(0 <= (day - one).days <= 70 for one in changed)]
    assert len(restated.rows) == len(restated.days) * len(N_DAYS)
    for row in restated.rows.itertuples():
        cohort, *since = (users.get(row.metric_date - timedelta(back)) for back in range(row.n_days, -1, -1))
        expected = [cohort and len(cohort & since[-1]), len(set.intersection(*since)) if all(since) else None]
        assert [None if pd.isna(n) else n for n in (row.retained_users, row.continuing_users)] == expected
