import pytest

from serpmart import warehouse
from serpmart.explain.items import item_names, item_status
from tests.support import at, search

pytestmark = pytest.mark.slow


def test_each_item_has_its_description_and_the_reason_why_it_may_not_be_shown(shop):
    shop.configure(inputs={"items": {"columns": {"title": "label"}}})
    shop.deliver("searches", [search("s1", at("10:00", 2))])
    items = {
        "A": {"label": "[Sale] <b>帽子</b>", "link": "https://shop.example/a", "image_url": "javascript:alert(1)"},
        "waiting": {"indexed_at": None},
        "recalled": {},
        "cleared": {},
        "sold_out": {"stock": "0"},
        "red": {"parent_item_id": "family", "label": "Scarf"},
    }
    rows = [
        {"item_id": item, "label": None, "indexed_at": "2026-01-05T00:00:00"} | more for item, more in items.items()
    ]
    shop.deliver("items", [*rows, {"item_id": "dropped", "label": "Old"}], "2026-12-01/items.jsonl")
    shop.deliver("items", rows, "2026-12-02/items.jsonl")
    blocks = [{"item_id": "recalled"}, {"item_id": "stray"}, {"item_id": "cleared", "blocked_until": at("09:00", 2)}]
    shop.deliver("blocklist", blocks)
    assert shop.run().is_ok

    statuses = dict.fromkeys(("A", "cleared", "red", "family"), "live") | {"recalled": "blocked", "stray": "blocked"}
    statuses |= {"waiting": "not_indexed", "sold_out": "out_of_stock", "dropped": "removed", "B": "not_in_catalogue"}
    names = {"A": "[Sale] <b>帽子</b>", "family": "Scarf", "dropped": "Old", "waiting": "waiting", "B": "B"}
    with warehouse.connect(shop.workspace) as db:
        assert {item: item_status(db, item) for item in statuses} == statuses
        assert item_names(db, names) == names
    assert shop.rows("select url, image_url from dim_item where item_id = 'A'") == [("https://shop.example/a", None)]


def test_without_a_catalogue_nothing_is_said_to_be_missing_from_it(bad_morning):
    with warehouse.connect(bad_morning.workspace) as db:
        assert (item_status(db, "A"), item_status(db, "X")) == ("no_catalogue", "blocked")
