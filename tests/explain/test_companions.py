from datetime import timedelta

import duckdb
import pytest

from serpmart import warehouse
from serpmart.base.periods import Period
from serpmart.explain import explain, wording
from serpmart.explain.companions import may_blame_latency
from serpmart.explain.scope import Scope
from serpmart.phrases import Phrases
from tests.fortnight import AB_TEST, SLOW_HOUR, STALL

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("effect", "companion"),
    [(SLOW_HOUR, ("slow_hours", "14:00")), (STALL, ("index_lag", "")), (AB_TEST, ("ranker_share", "ltr"))],
)
def test_what_began_on_a_day_is_named(fortnight, effect, companion):
    day = fortnight.date_of(effect)
    with warehouse.connect(fortnight.workspace) as db:
        found = explain(db, fortnight.workspace.settings, "ctr", day, day - timedelta(days=1))
    assert companion in [(other.kind, other.subject) for other in found.companions]


def test_a_slow_hour_is_the_cause_of_its_days_latency(fortnight):
    day = fortnight.date_of(SLOW_HOUR)
    with warehouse.connect(fortnight.workspace) as db:
        found = explain(db, fortnight.workspace.settings, "mean_latency_ms", day, day - timedelta(days=1))
    assert wording.cause(Phrases("en"), found.causes[0], found).startswith("Responses were slow at 14:00")


def test_one_slow_day_is_not_blamed_for_its_week():
    db = duckdb.connect()
    db.execute("""
        create table mart_search_daily as
        select date '2026-11-30' + n::int as metric_date, 'search' as surface,
            if(n = 9 or n >= 14, 900, 100) as mean_latency_ms
        from range(21) as days (n)""")
    weeks = [Scope("search", Period.parse(week), Period.parse("2026-W49")) for week in ("2026-W50", "2026-W51")]
    assert [may_blame_latency(db, week) for week in weeks] == [False, True]
