from datetime import timedelta

import pytest

from serpmart import warehouse
from serpmart.explain import explain, wording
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
