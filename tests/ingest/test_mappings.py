"""The ready mappings, on one visit written to each tracker's published schema."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from serpmart.ingest.logs.mappings import add_mapping, find_mapping
from tests.ingest.stores import land, put, stored
from tests.support import Shop, cli

START = datetime(2026, 12, 1, 10, tzinfo=UTC)
ECOMMERCE = "com.snowplowanalytics.snowplow.ecommerce"


def segment():
    def call(second, event, **properties):
        when = (START + timedelta(seconds=second)).isoformat()
        who = {"userId": None, "anonymousId": "v1", "messageId": f"m{second}"}
        return {"type": "track", "event": event, "timestamp": when, **who, "properties": properties}

    def listed(ids):
        return [{"product_id": id, "position": n} for n, id in enumerate(ids, 1)]

    bought = [{"product_id": "B", "price": 19.99, "quantity": 3}, *[{"product_id": "Z", "price": 5}] * 2]
    return [
        {"type": "identify", "anonymousId": "v1", "messageId": "i", "timestamp": START.isoformat()},
        call(0, "Products Searched", query="red shoes", total_hits=3),
        call(1, "Product List Viewed", list_id="search_results", products=listed("ABC")),
        call(2, "Product List Viewed", list_id="hot_deals", products=listed("XY")),
        call(9, "Product Clicked", product_id="B", position=2, price=19.99),
        call(10, "Product Clicked", product_id="X", list_id="hot_deals"),
        call(20, "Product Added", product_id="B", quantity=3, price=19.99),
        *(call(second, "Order Completed", order_id="o", currency="USD", products=bought) for second in (60, 90)),
        call(900, "Order Refunded", order_id="o", total=10, currency="USD"),
    ]


def snowplow_events():
    """Each event's time, its own schema and data, and its entities."""

    def action(type, name=None):
        return f"{ECOMMERCE}/snowplow_ecommerce_action", {"type": type, "name": name}

    def product(id, price=1, **more):
        return f"{ECOMMERCE}/product", {"id": id, "category": "shoes", "price": price, "currency": "USD", **more}

    paid = {"transaction_id": "o", "currency": "USD"}
    order = [(f"{ECOMMERCE}/transaction", paid | {"revenue": 69.97}), product("B", 19.99, quantity=3)]
    return [
        (0, ("com.snowplowanalytics.snowplow/site_search", {"terms": ["red", "shoes"], "totalResults": 3}), []),
        (1, action("list_view", "Search results"), [product(id, position=n) for n, id in enumerate("ABC")]),
        (2, action("list_view", "Shop the look"), [product("X", position=1)]),
        (9, action("list_click", "Search results"), [product("B", position=1)]),
        (10, action("list_click", "Shop the look"), [product("X")]),
        (20, action("add_to_cart"), [product("B", 19.99, quantity=3)]),
        (60, action("transaction"), [*order, product("Z", 5, size="M"), product("Z", 5, size="L")]),
        (900, action("refund"), [(f"{ECOMMERCE}/refund", paid | {"refund_amount": 10})]),
    ]


def atomic(second):
    when = f"{START + timedelta(seconds=second):%Y-%m-%d %H:%M:%S}.000"
    return {"event_id": f"e{second}", "domain_userid": "v1", "derived_tstamp": when}


def snowplow():
    rows = []
    for second, (schema, data), entities in snowplow_events():
        rows.append(atomic(second) | {f"unstruct_event_{re.sub('[./]', '_', schema)}_1": data})
        for schema, data in entities:
            rows[-1].setdefault(f"contexts_{re.sub('[./]', '_', schema)}_1", []).append(data)
    return rows


def snowplow_tsv():
    def described(schema, data):
        return {"schema": f"iglu:{schema}/jsonschema/1-0-0", "data": data}

    lines = []
    for second, own, entities in snowplow_events():
        cells = [""] * 131
        cells[6], cells[15], cells[124] = atomic(second).values()
        cells[52] = json.dumps(described("com.snowplowanalytics.snowplow/contexts", [described(*e) for e in entities]))
        cells[58] = json.dumps(described("com.snowplowanalytics.snowplow/unstruct_event", described(*own)))
        lines.append("\t".join(cells) + "\n")
    return "".join(lines)


def algolia():
    def event(second, type, ids, **more):
        when = int(START.timestamp() + second) * 1000
        return {"eventType": type, "userToken": "v1", "timestamp": when, "objectIDs": list(ids), **more}

    asked = {"queryID": "q", "query": "red shoes", "params": "query=red%20shoes&userToken=v1", "nbHits": 3, "page": 0}
    asked["timestamp"] = START.isoformat()
    details = [{"queryID": "q", "price": "19.99", "quantity": 3}, {"price": 5}, {"price": 5}]
    return [
        asked | {"hits": [{"objectID": id} for id in "ABC"], "hitsPerPage": 20},
        asked | {"queryID": "facets", "hits": [], "hitsPerPage": 0},
        {"events": [event(1, "view", "ABC"), event(9, "click", "B", queryID="q", positions=[2])]},
        event(20, "conversion", "B", eventSubtype="addToCart", queryID="q", objectData=details[:1], value=59.97),
        event(60, "conversion", "BZZ", eventSubtype="purchase", objectData=details, currency="USD"),
    ]


def visited(root, name, rows):
    shop = Shop(root, timezone="Asia/Tokyo")
    add_mapping(shop.workspace, find_mapping(name))
    put(shop, f"{name}/day", rows) if isinstance(rows, str) else shop.deliver(name, rows)
    return shop


@pytest.mark.parametrize("visit", [segment, snowplow, algolia])
def test_a_visit_gives_its_search_list_click_and_order(tmp_path, visit):
    shop = visited(tmp_path, visit.__name__, visit()[::-1])
    report = shop.run()
    assert report.is_ok and not report.ingest.warnings, report.summary()
    assert shop.rows("select user_id, query, total_hits from fct_serp") == [("v1", "red shoes", 3)]
    assert stored(shop, "searches", "moment") == ["2026-12-01 10:00:00Z"]
    shown = shop.rows("select position, item_id, is_clicked from fct_impression order by all")
    assert shown == [(1, "A", False), (2, "B", True), (3, "C", False)]
    assert shop.rows("select type, position from fct_interaction order by all") == [("add_to_cart", 2), ("click", 2)]
    bought = shop.rows("select item_id, revenue, attribution <> 'none' from fct_conversion order by all")
    assert bought == [("B", 59.97, True), ("Z", 5, False), ("Z", 5, False)]
    assert (("refund", 10) in stored(shop, "events", "type, revenue")) == (visit is not algolia)


def test_snowplows_tsv_gives_the_rows_of_its_json(tmp_path):
    found = []
    for form in (snowplow, snowplow_tsv):
        shop = visited(tmp_path / form.__name__, "snowplow", form())
        assert land(shop).rows_read == 1 + 3 + 6
        columns = "* exclude (row_id, delivery_id, file)"
        found.append([stored(shop, input, columns) for input in ("searches", "impressions", "events")])
    assert found[0] == found[1]


def test_init_adds_a_mapping_and_changes_nothing_of_the_users(tmp_path):
    wrong = cli("init", tmp_path / "new", "--from", "segmnt")
    assert wrong.returncode == 2 and "Did you mean 'segment'" in wrong.stderr and not (tmp_path / "new").exists()
    shop = Shop(tmp_path, inputs={"encoding": "cp932"})
    assert "Merge this into serpmart.yml" in cli("init", tmp_path, "--from", "snowplow").stdout
    assert shop.workspace.settings.inputs.encoding == "cp932" and (tmp_path / "inbox/snowplow").is_dir()
    (own := tmp_path / "selects/snowplow/events.sql").write_text("select 1")
    assert "was not changed" in add_mapping(shop.workspace, find_mapping("snowplow"))[0]
    assert own.read_text() == "select 1"
