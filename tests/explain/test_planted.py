"""One shop of `benchmarks/alerts.py`, and every metric's explanation on it."""

import pytest

from benchmarks.alerts import Trial, judge_again
from serpmart import warehouse
from serpmart.explain import explain, wording
from serpmart.explain.metrics import splittable_metrics
from serpmart.phrases import Phrases
from serpmart.simulate import Simulation

pytestmark = pytest.mark.slow
TRIAL = Trial(seed=210, quiet_days=3)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return TRIAL.build(tmp_path_factory.mktemp("planted"))


@pytest.fixture
def db(workspace):
    with warehouse.connect(workspace) as db:
        yield db


def test_each_incident_is_caught_with_its_cause_and_the_quiet_days_are_quiet(workspace):
    judge_again(workspace)
    caught = [row["alert_fired"] and row["true_cause_first"] for row in TRIAL.incident_results(workspace)]
    assert caught == [True] * 5
    assert [row["alerts"] for row in TRIAL.quiet_results(workspace)] == [""] * 3


def test_every_split_of_every_metric_sums_to_the_change_in_the_daily_marts(workspace, db):
    days = [TRIAL.scenario.date(effect.days[0]) for effect in TRIAL.scenario.effects]
    daily = db.sql("""
        from mart_search_daily join (from mart_click_ranking_daily where k = 10) using (metric_date, surface, searches)
        where surface = 'search'""").df(date_as_object=True).set_index("metric_date")  # fmt: skip
    columns = {name: name.replace("_at_10", "") for name in splittable_metrics(workspace.settings)}
    names = [name for name, column in columns.items() if column in daily and daily[column].notna().all()]
    assert len(names) > 45
    for n, name in enumerate(names):
        found = explain(db, workspace.settings, name, days[n % 5])
        change = daily[columns[name]][found.day] - daily[columns[name]][found.against]
        sums = [sum(part.mix + part.rate for part in split.parts) for split in found.splits]
        assert sums == pytest.approx([change] * len(sums), rel=1e-9, abs=1e-9), name
        assert len(sums) >= 5
        for say in map(Phrases, ("en", "ja")):
            sentences = [wording.cause(say, cause, found) for cause in found.causes]
            sentences += [wording.companion(say, other) for other in found.companions]
            assert not [text for text in sentences if "{" in text or "None" in text or "nan" in text.split()]


@pytest.mark.parametrize(("incident", "companion"), [(1, "zero_hits"), (3, "latency"), (4, "tracking")])
def test_what_changed_with_it_is_named(workspace, db, incident, companion):
    day = TRIAL.scenario.date(TRIAL.scenario.effects[incident].days[0])
    assert [other.kind for other in explain(db, workspace.settings, "ctr", day).companions] == [companion]


def test_the_items_to_promote_are_truly_relevant(db):
    relevance = Simulation(TRIAL.scenario).relevance()
    relevance["place"] = relevance.groupby("query")["relevance"].rank(ascending=False)
    listed = db.sql("select query, item_to_promote as item_id from mart_query_opportunity where problem = 'bad_order'")
    places = listed.df().merge(relevance)["place"]
    assert len(places) >= 20
    assert (places <= 10).mean() >= 0.9
