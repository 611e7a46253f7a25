"""Ads, recommendation slots, suggestions and refinements. The expected values are counted by hand."""

import numpy as np
import pytest

from serpmart.service.search_groups import split_filters
from serpmart.simulate import POSITION_BIAS, PromotedSlots, Scenario, Simulation, Suggestions, UnloggedRefinements
from tests.support import Shop, at, event, search

KINDS = ["Sponsored", None, "organic", "pinned"]


def click(search_id, when, item, user, **more):
    return event("click", when, item, user, search_id=search_id, **more)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("pages"), definitions={"recommendation_surfaces": ["shelf"]})
    ads, filters = {"surface": "ads", "items": "ABAC", "item_kinds": KINDS}, {"surface": "search"}
    suggested = {"surface": "suggestions", "items": ["red hat", "red shoes"]}
    shop.deliver(
        "searches",
        [
            search("a1", at("10:00"), "u1", **ads),
            # Of two copies of a page, the values decide which is kept, and not their order.
            search("a2", at("10:00"), "u2", **ads | {"item_kinds": ["unknown"]}),
            search("a2", at("10:00"), "u2", **ads | {"item_kinds": ["sponsored ", "", "false", "pinned"]}),
            search("a3", at("10:00"), "u3", surface="ads", items=None),
            # Carousels that load two seconds apart.
            search("r1", at("11:00", seconds=1), "u1", "boots", surface="similar", seed_item_id="X"),
            search("r2", at("11:00", seconds=3), "u1", "coats", surface="similar", seed_item_id="Y"),
            search("r2", at("11:00", seconds=3), "u1", "coats", surface="similar", seed_item_id="X"),
            search("r3", at("11:00", seconds=1), "u2", "boots", surface="shelf"),
            search("r4", at("11:00", seconds=3), "u2", "coats", surface="shelf"),
            search("g0", at("12:00", seconds=1), "u4", "r", **suggested),
            search("g1", at("12:00", seconds=2), "u4", "red", **suggested),
            search("s1", at("12:00", seconds=6), "u4", "red hat", surface="box"),
            search("s2", at("12:00", seconds=20), "u4", "blue hat", surface="box", items=""),
            search("g2", at("12:00", seconds=2), "u5", "red", **suggested),
            search("s3", at("12:00", seconds=6), "u5", "red shoes", surface="box", items=""),
            search("g3", at("12:00", seconds=2), "u6", "red", **suggested),
            search("s4", at("12:00", seconds=9), "u6", "red sock", surface="box"),
            # u7 sorts, filters and clicks. u8 filters and finds nothing. u9 asks for something else.
            search("f1", at("13:00"), "u7", **filters),
            search("f2", at("13:01"), "u7", sort="price", **filters),
            search("f3", at("13:02"), "u7", sort="price", filters={"size": "M", "colour": ["red", "blue"]}, **filters),
            search("f4", at("13:00"), "u8", **filters),
            search("f5", at("13:01"), "u8", filters="size=M", items="", **filters),
            search("f6", at("13:00"), "u9", **filters),
            search("f7", at("13:01"), "u9", "hats", filters="size=&seller=hat%40example.com", **filters),
        ],
    )
    shop.deliver(
        "impressions",
        [
            {"search_id": "a3", "position": 1, "item_id": "A", "item_kind": "sponsored"},
            {"search_id": "a3", "position": 2, "item_id": "A", "item_kind": "0"},
        ],
    )
    shop.deliver(
        "events",
        [
            click("a1", at("10:01"), "A", "u1", position=1),
            click("a2", at("10:01"), "A", "u2", position=3),
            click("a3", at("10:01"), "A", "u3", position=2),
            event("purchase", at("10:05"), "A", "u1", revenue=100),
            event("purchase", at("10:05"), "A", "u2", revenue=30),
            click("r1", at("11:01"), "A", "u1"),
            click("g1", at("12:00", seconds=5), "red hat", "u4"),
            click("g2", at("12:00", seconds=7), "red shoes", "u5"),
            click("s1", at("12:00", seconds=9), "A", "u4"),
            click("f3", at("13:03"), "A", "u7"),
        ],
    )
    assert shop.run().is_ok
    return shop


def test_an_item_that_is_shown_twice_counts_for_the_kind_that_was_clicked(shop):
    columns = "item_kind, impressions, clicked_impressions, conversions, revenue, page_share"
    assert shop.rows(f"select surface, {columns} from mart_item_kind_daily order by item_kind") == [
        ("ads", "organic", 5, 2, 1, 30, 0.5),
        ("ads", "pinned", 2, 0, 0, 0, 0.2),
        ("ads", "sponsored", 3, 1, 1, 100, 0.3),
    ]


def test_only_organic_items_feed_the_click_model(shop):
    rows = shop.rows("select position, impressions, clicks from mart_position_bias where surface = 'ads' order by 1")
    assert rows == [(2, 3, 1), (3, 2, 1)]


def test_recommendations_are_never_typing_and_are_counted_by_seed(shop):
    assert shop.rows("select search_id from fct_serp where is_superseded") == [("g0",)]
    assert shop.rows("select seed_item_id, searches, ctr from mart_seed_daily order by 1") == [
        ("X", 2, 0.5),
        ("Y", 1, 0),
    ]


def test_an_accepted_suggestion_starts_the_next_search(shop):
    columns = "suggestion_lists, acceptance_rate, started_searches, started_ctr, zero_hit_started_searches"
    assert shop.rows(f"select {columns} from mart_suggestion_daily") == [(3, 2 / 3, 2, 0.5, 1)]


def test_suggestions_are_not_items(shop):
    tables = shop.rows("select table_name from information_schema.columns where column_name = 'item_id'")
    marts = [name for (name,) in tables if not name.startswith("fct_")]
    assert "mart_item_daily" in marts
    assert [name for name in marts if shop.rows(f"from {name} where item_id like 'red %'")] == []


def test_a_refinement_is_an_act_on_the_search_before_it(shop):
    abandoned = "select search_id from fct_search where surface = 'search' and is_abandoned order by 1"
    assert shop.rows(abandoned) == [("f5",), ("f6",), ("f7",)]
    days = "select searches, journeys, journey_success_rate from mart_search_daily where surface = 'search'"
    assert shop.rows(days) == [(7, 4, 0.25)]


def test_each_filter_has_its_use_and_zero_hits_unless_only_one_user_chose_it(shop):
    columns = "filter_name, filter_value, searches, filter_rate, zero_hit_rate"
    assert shop.rows(f"select {columns} from mart_filter_daily order by 1") == [
        ("(rare)", "(rare)", 2, 2 / 7, 0),
        ("size", "M", 2, 2 / 7, 0.5),
    ]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("a=1&a=2&b=x=y", {"a": "1|2", "b": "x=y"}),
        ("&colour=&size=%E5%A4%A7&off=50%", {"size": "大", "off": "50%"}),
        ("free_shipping", {"free_shipping": "(none)"}),
        ('["brand:Acme","sale"]', {"brand": "Acme", "sale": "(none)"}),
        ('{"price":[100,500],"在庫":true}', {"price": "100|500", "在庫": "true"}),
        ('[{"term":"a"}]', {'{"term": "a"}': "(none)"}),
        ("[unclosed", {"[unclosed": "(none)"}),
    ],
)
def test_filters_are_split_into_names_and_values(text, parts):
    assert split_filters(text) == parts


@pytest.mark.slow
def test_what_the_simulator_plants_is_found(tmp_path):
    days = range(3)
    effects = [PromotedSlots(days, (1, 7)), Suggestions(days, share=0.3, acceptance=0.6), UnloggedRefinements(days)]
    scenario = Scenario(seed=3, days=3, searches_per_day=25_000, effects=effects)
    shop, simulation = Shop(tmp_path, **scenario.settings()), Simulation(scenario)
    simulation.write(tmp_path / "inbox")
    assert shop.run().is_ok

    bias = shop.frame("from mart_position_bias where surface = 'search' and position <= 10 order by position")
    assert list(bias.position) == [2, 3, 4, 5, 6, 8, 9, 10]
    assert bias.is_identified.all()
    np.testing.assert_allclose(bias.examination, POSITION_BIAS[bias.position - 1] / POSITION_BIAS[1], rtol=0.1)

    ((accepted, started),) = shop.rows("""
        select sum(accepted_lists) / sum(suggestion_lists), sum(started_searches) / sum(accepted_lists)
        from mart_suggestion_daily""")
    assert (accepted, started) == (pytest.approx(0.6, abs=0.02), pytest.approx(1, abs=0.01))

    assert not simulation.frame("events").type.isin(["sort", "filter"]).any()
    ((refining, refinements),) = shop.rows("""
        select count(*) filter (coalesce(filters, sort) is not null), count(*) filter (is_refinement)
        from fct_search where surface = 'search'""")
    assert refinements == pytest.approx(refining, rel=0.02)
    seeded = "select sum(searches) from mart_seed_daily"
    assert shop.rows(seeded) == shop.rows("select sum(searches) from mart_search_daily where surface = 'recommend'")
