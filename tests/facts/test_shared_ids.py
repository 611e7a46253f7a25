"""Rows that look alike, and what tells them apart or makes them one."""

import pytest

from tests.support import Shop, at, event, search


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"), timezone="Asia/Tokyo", inputs={"searches": {"first_page": 0}})
    slots = [search("request", at("10:00"), items=None, surface=surface) for surface in ("top", "side")]
    pages = [search("paged", at("11:00", seconds=10 * page), items=None, page=page) for page in (0, 1)]
    shop.deliver("searches", [*slots, *pages, search("lone", at("12:00"), items=None)])
    places = [("request", {"surface": "top"}, "AB"), ("request", {"surface": "side"}, "CD")]
    places += [("paged", {"page": 0}, "EF"), ("paged", {"page": 1}, "GH"), ("lone", {"page": "/search"}, "IJ")]
    shop.deliver(
        "impressions",
        [
            {"search_id": search_id, "position": position, "item_id": item, **place}
            for search_id, place, items in places
            for position, item in enumerate(items, 1)
        ],
    )
    times = ("2026-12-01T12:02:00+09:00", "2026-12-01T12:02:00", "2026-12-01T03:02:00Z", "2026-12-01T12:02:00Z")
    purchases = [event("purchase", when, "I", search_id="lone", revenue=100) for when in times]
    shop.deliver("events", [event("click", at("10:01"), "D", search_id="request"), *purchases])
    ratings = [{"predicted_at": "2026-12-01", "predicted": p, "actual": a} for p, a in [(4, 4)] * 9 + [(1, 5)]]
    shop.deliver("predictions", ratings)
    shop.deliver("predictions", ratings[5:])
    assert shop.run().is_ok
    return shop


def test_an_impression_goes_to_the_surface_and_page_that_it_names(shop):
    assert shop.rows("select item_id, surface, position, is_clicked from fct_impression order by item_id") == [
        ("A", "top", 1, False),
        ("B", "top", 2, False),
        ("C", "side", 1, False),
        ("D", "side", 2, True),
        *((item, "search", position, False) for position, item in enumerate("EFGH", 1)),
        ("I", "search", 1, False),
        ("J", "search", 2, False),
    ]


def test_an_event_without_an_id_is_one_event_however_its_time_is_spelled(shop):
    assert shop.rows("select hour(occurred_at at time zone 'Asia/Tokyo') from fct_conversion order by 1") == [
        (12,),
        (21,),
    ]


def test_predictions_alike_by_chance_all_count_and_a_second_delivery_adds_none(shop):
    assert shop.rows("select predictions, mae from mart_prediction_daily") == [(10, pytest.approx(4 / 10))]
