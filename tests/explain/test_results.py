"""Typical results, what changed in them, periods and corrections, against the visits that made the logs."""

import json
from datetime import date
from statistics import mean

import pytest
from typer.testing import CliRunner

from serpmart import warehouse
from serpmart.alerts import URL_VARIABLE, notify_webhook
from serpmart.base.errors import UsageError
from serpmart.base.periods import Period
from serpmart.cli import app
from serpmart.config import Settings
from serpmart.explain import explain, shown, wording
from serpmart.explain.broken import broken_queries
from serpmart.explain.items import item_queries
from serpmart.explain.result_changes import compare_results, result_changes
from serpmart.explain.shown import Results, Shown, query_results
from serpmart.explain.work import corrections, synonyms, work_list
from serpmart.phrases import Phrases
from tests.explain.dress_shop import COMICS, DRESS, EMPTIED, RARE, RESTORED, RESTYLED, SEEDS, DressShop, planted_by
from tests.explain.shoe_shop import december
from tests.webhook import webhook

pytestmark = pytest.mark.slow
GOOD, BAD, ALL = (Period(december(first), december(last)) for first, last in ((1, 4), (8, 14), (1, 14)))


@pytest.fixture(scope="module")
def dresses(tmp_path_factory):
    return DressShop(tmp_path_factory.mktemp("dresses"))


@pytest.fixture
def db(dresses):
    with warehouse.connect(dresses.workspace) as db:
        yield db


def run(shop, *arguments):
    return CliRunner().invoke(app, [*arguments, "-w", str(shop.root)], catch_exceptions=False).output


def ctr(visits):
    return mean(bool(visit.clicked) for visit in visits)


@pytest.mark.parametrize("device", [None, "mobile"])
@pytest.mark.parametrize("query", [DRESS, RARE, EMPTIED, "iphone"])
def test_a_querys_results_are_those_of_its_searches(dresses, db, query, device):
    visits = [visit for visit in dresses.chosen(ALL, query, device) if visit.items]
    expected = {}
    for item in {item for visit in visits for item in visit.items}:
        places = [visit.items.index(item) + 1 for visit in visits if item in visit.items]
        clicks, sales = (sum(item in getattr(visit, name) for visit in visits) for name in ("clicked", "bought"))
        expected[item] = (len(places), pytest.approx(mean(places)), clicks, sales, 700 * sales)
    found = query_results(db, "search", query, ALL, device and ("device", device))
    figures = {i.item_id: (i.impressions, i.mean_position, i.clicks, i.conversions, i.revenue) for i in found.items}
    assert figures == expected
    assert (found.searches, found.clicks) == (len(visits), sum(len(visit.clicked) for visit in visits))
    assert found.is_complete


def test_only_the_commonest_queries_are_stored_and_the_facts_are_read_within_a_limit(db, monkeypatch):
    stored = db.sql("select distinct query from mart_query_item_daily where surface = 'search'").fetchall()
    assert {query for (query,) in stored} == {DRESS, EMPTIED, RESTORED, RESTYLED, "iphone"}
    monkeypatch.setattr(shown, "MOST_IMPRESSIONS_READ", 12_000)  # a day has 5,550
    found = query_results(db, "search", RARE, ALL)
    assert (found.days, found.is_complete, found.searches) == ([december(13), december(14)], False, 6)


def test_an_items_queries(db):
    found = item_queries(db, "search", "comic1", ALL)
    assert [(row["query"], row["impressions"], row["mean_position"]) for row in found] == [
        (DRESS, 10 * 300, 2),
        (RESTORED, 3 * 150, 2),
    ]


def test_what_entered_left_and_moved(dresses, db):
    found = result_changes(db, "search", DRESS, BAD, GOOD)
    assert [item.change for item in found.items] == ["entered"] * 5 + ["fell"] * 5 + ["left"] * 5
    assert [item.name for item in found.named] == [f"Volume {n}" for n in range(5)]
    before, after = (mean(len(visit.clicked) for visit in dresses.chosen(period, DRESS)) for period in (GOOD, BAD))
    # Both lists have ten places, so the items' effects are the whole change.
    assert sum(item.effect for item in found.items) == pytest.approx(after - before)
    assert found.other_effect == pytest.approx(0)
    assert not result_changes(db, "search", RESTYLED, BAD, GOOD).named


def listed(order, appeals):
    """10,000 searches of one list. A position is seen 1 ÷ position² as often as the first."""
    items = [Shown(item, 10_000, n, round(10_000 * appeals[item] / n**2), 0, 0) for n, item in enumerate(order, 1)]
    return Results(10_000, sum(item.clicks for item in items), [date.min], True, items)


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [
        ("Aabcd", "abcde", [("A", "left")]),
        ("Aabcd", "abcdA", [("A", "fell")]),
        ("abcdz", "zabcd", [("z", "rose")]),
        ("abcde", "zabcd", [("z", "entered")]),
        ("zabcd", "abcde", [("z", "left")]),
        ("abcde", "bacde", []),
    ],
)
def test_the_item_that_moved_is_named_and_not_those_that_made_way(before, after, named):
    appeals = dict.fromkeys("abcde", 0.3) | {"A": 0.8, "z": 0.02}
    found = compare_results("q", listed(before, appeals), listed(after, appeals))
    assert [(item.item_id, item.change) for item in found.named] == named


def test_planted_items_are_named_first_over_ten_seeds(dresses, db):
    right = 0
    for seed in SEEDS:
        found = explain(db, dresses.workspace.settings, "ctr", december(2), december(1), f"seed{seed}")
        named = [item.item_id for changes in found.results[:1] for item in changes.named]
        right += bool(named) and named[0] in planted_by(seed).values()
    print(f"named first in {right} of {len(SEEDS)}")
    assert right >= 9


@pytest.mark.parametrize("language", ["en", "ja"])
def test_explain_names_the_items_by_title(dresses, db, language):
    found = explain(db, dresses.workspace.settings, "ctr", BAD, GOOD, query=DRESS)
    assert "Volume 0" in wording.cause(Phrases(language), found.causes[0], found)
    assert "Volume 4" in run(
        dresses, "explain", "ctr", "--date", str(BAD), "--against", str(GOOD), "--language", language
    )


def test_items_are_named_too_when_so_many_queries_fall_that_none_is_the_cause(dresses, db):
    found = explain(db, dresses.workspace.settings, "ctr", december(5))
    assert found.causes[0].dimension is None
    assert "Volume 0" in wording.cause(Phrases("en"), found.causes[0], found)


@pytest.mark.parametrize(("query", "device"), [(None, None), (DRESS, None), (None, "mobile"), (DRESS, "mobile")])
def test_a_period_is_a_ratio_of_sums_and_every_split_adds_up(dresses, query, device):
    options = ["--query", f" {query} "] * bool(query) + ["--segment", f"device={device}"] * bool(device)
    found = json.loads(run(dresses, "explain", "ctr", "--date", "2026-W50", "--format", "json", *options))
    assert found["periods"] == ["2026-W50", "2026-W49"]
    before, after = (ctr(dresses.chosen(Period(december(a), december(b)), query, device)) for a, b in ((1, 6), (7, 13)))
    assert (found["before"], found["after"]) == pytest.approx((before, after))
    assert [one["mix"] + one["rate"] for one in found["splits"]] == pytest.approx(
        [after - before] * len(found["splits"])
    )
    dimensions = {split["dimension"] for split in found["splits"]}
    assert ("query" in dimensions, "device" in dimensions) == (not query, not device)


def test_totals_are_compared_over_as_many_days_or_say_that_they_are_not(dresses):
    unfinished = run(dresses, "explain", "searches", "--date", "2026-W51")
    assert "653 in 2026-W51, against 653 in 2026-12-07" in unfinished
    assert "have 7 and 6 days" in run(dresses, "explain", "searches", "--date", "2026-W50")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ctr", "--date", "2026-12", "--against", "2026-W49"], "overlap"),
        (["ctr", "--date", "2026-11"], "No searches are published for 2026-11"),
        (["ctr", "--segment", "mobile"], "NAME=VALUE"),
        (["ctr", "--segment", "country=JP"], "not a segment"),
        (["ctr", "--segment", "device=mobil"], "Did you mean 'mobile'"),
        (["ctr", "--query", "it's unknown"], "no search on 'search' with the query"),
        (["ndcg_at_10", "--query", DRESS], "within one query or segment"),
        (["impression_ctr", "--query", "iphnoe"], "impressions is 0"),
    ],
)
def test_a_mistake_is_named(dresses, arguments, message):
    with pytest.raises(UsageError, match=message):
        run(dresses, "explain", *arguments)


def test_a_query_is_listed_for_as_long_as_it_is_broken(dresses, db):
    def broken(day, settings=dresses.workspace.settings):
        return {one.query: one for one in broken_queries(db, settings, december(day), "search")}

    assert (set(broken(4)), set(broken(7))) == (set(), {DRESS, EMPTIED, RESTORED})
    assert set(broken(8)) == set(broken(14)) == {DRESS, EMPTIED}
    dress, since = broken(14)[DRESS], Period(december(5), december(14))
    assert (dress.since, dress.against) == (since.first, GOOD)
    assert (dress.before, dress.after) == pytest.approx([ctr(dresses.chosen(days, DRESS)) for days in (GOOD, since)])
    assert {item.item_id for item in dress.changes.named} == set(COMICS)
    assert set(broken(14, Settings(alerts={"accepted_queries": ["Sandals"]}))) == {DRESS}


def test_the_webhook_names_the_items_once(dresses, monkeypatch):
    with webhook() as hook:
        monkeypatch.setenv(URL_VARIABLE, hook.url)
        for _ in range(2):
            notify_webhook(dresses.workspace)
    (text,) = (message["text"] for message in hook.messages)
    assert f"for the query “{DRESS}”: “Volume 0” entered at position 1" in text
    assert "100.0% of its searches now find nothing" in text


def test_a_correction_is_listed_though_users_recover_by_themselves(dresses, db):
    (found,) = corrections(db, ALL, "search")
    clicked = sum(bool(visit.clicked) for visit in dresses.chosen(ALL, "iphone"))
    assert list(found.values()) == ["iphnoe", "iphone", 280, 280, 280, clicked]
    assert run(dresses, "synonyms") == "iphnoe => iphnoe, iphone\n"


def test_a_synonym_stays_one_term():
    assert synonyms([{"query": "#a,b=>c\\", "correction": "d\ne"}]) == "\\#a\\,b\\=>c\\\\ => \\#a\\,b\\=>c\\\\, d e\n"


def test_the_work_list_is_of_the_period_that_was_asked_for(dresses, db):
    def zero_hits(period):
        rows = work_list(db, dresses.workspace.settings, period, "search")
        return {row["query"]: (row["first_date"], row["searches"]) for row in rows}.get(EMPTIED)

    assert zero_hits(Period.day(december(4))) is None
    assert zero_hits(Period.day(december(9))) == (december(3), 7 * 60)
    assert zero_hits(Period.day(december(14))) == (december(8), 7 * 60)
    assert zero_hits(ALL) == (december(1), 14 * 60)
