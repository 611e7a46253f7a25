"""Refunds of orders that have one item on two lines, or whose id two users share."""

import pytest

from tests.support import Shop, at, event, search

# Each is a surface with one order: A for 120 on line 1, A for 80 on line 2, and B for 300 on line 3.
OF_TWO_LINES = {
    "in full": ([{}], 200),
    "of both by quantity": ([{"quantity": 2}], 200),
    "of one of them, at their mean price": ([{"quantity": 1}], 100),
    "of one, then the other": ([{"quantity": 1, "line_id": "1"}, {"quantity": 1, "line_id": "2"}], 200),
    "of a line by quantity": ([{"quantity": 1, "line_id": "2"}], 80),
    "of a line in full": ([{"line_id": "1"}], 120),
    "of a line with no item": ([{"item": None, "line_id": "3"}], 300),
    "with line numbers of its own": ([{"item": "B", "line_id": "1"}], 300),
    "of an amount": ([{"revenue": 80}], 80),
}
# Each is a surface with the same order, but 3 units of B. Equal refunds come at these seconds, under new ids.
SENT_AGAIN = {
    "at the same time": ({"item": "B", "revenue": 50}, [0, 0], 50),
    "by retries": ({"item": "B", "quantity": 1}, [0, 30, 3630], 100),
    "for the whole order": ({"item": None, "revenue": 50}, [0, 0, 0], 50),
    "over an hour later": ({"item": "B", "revenue": 50}, [0, 3601], 100),
    "unit by unit, one of them twice": ({"item": "B", "quantity": 1, "revenue": 90}, [0, 5, 7200, 86400], 270),
    "past the units bought": ({"item": "B", "quantity": 2, "revenue": 200}, [0, 86400], 200),
    "price adjustments of all units": ({"item": "B", "quantity": 3, "revenue": 10}, [0, 86400], 20),
    "once for each line of the item": ({"revenue": 30}, [0, 0, 0], 60),
    "later, for an item on two lines": ({"revenue": 30}, [0, 30], 30),
    "for one line of the two": ({"line_id": "1", "revenue": 30}, [0, 0], 30),
}
# Each is two surfaces: a paid 100 and b paid 300, under one order_id.
OF_TWO_USERS = {
    "by a in full": ({"user": "a"}, [100, 0]),
    "by b of an amount": ({"user": "b", "revenue": 40}, [0, 40]),
    "by nobody of an amount": ({"user": None, "revenue": 40}, [10, 30]),
    "by nobody in full": ({"user": None}, [0, 0]),
}


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    shop, searches, events = Shop(tmp_path_factory.mktemp("refunds")), [], []

    def order(surface, order_id, lines, units_of_b=1):
        searches.append(search(surface, at("09:00"), surface, surface=surface))
        for n, (item, revenue) in enumerate(lines, 1):
            line = {"order_id": order_id, "line_id": str(n), "revenue": revenue}
            line["quantity"] = units_of_b if item == "B" else 1
            events.append(event("purchase", at("09:01"), item, surface, search_id=surface, **line))

    for name, (parts, _) in OF_TWO_LINES.items():
        order(name, name, [("A", 120), ("A", 80), ("B", 300)])
        events += [event("refund", at("12:00"), user="staff", order_id=name, **part) for part in parts]
    for name, (part, seconds, _) in SENT_AGAIN.items():
        order(name, name, [("A", 120), ("A", 80), ("B", 300)], units_of_b=3)
        for n, second in enumerate(seconds):
            events.append(event("refund", at("23:59:50", seconds=second), order_id=name, event_id=f"r{n}", **part))
    for name, (part, _) in OF_TWO_USERS.items():
        order(f"{name} a", name, [("A", 100)])
        order(f"{name} b", name, [("A", 300)])
        user = part["user"] and f"{name} {part['user']}"
        events.append(event("refund", at("12:00"), order_id=name, **part | {"user": user}))
    for surface in "cd":
        order(surface, "unknown", [("A", 100)])
    events.append(event("refund", at("12:00"), user="c", order_id="unknown"))
    searches.append(search("later", at("09:00", 2), surface="shared"))
    searches += [search(user, at("09:00"), user, surface="shared") for user in "ef"]
    events += [event("purchase", at("09:01"), user=user, search_id=user, order_id="1", revenue=1) for user in "ef"]
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    assert shop.run().is_ok
    return shop


@pytest.fixture(scope="module")
def refunds(orders):
    return dict(orders.rows("select surface, refunds from mart_search_daily"))


@pytest.mark.parametrize("name", OF_TWO_LINES)
def test_a_refund_of_an_item_on_two_lines(refunds, name):
    assert refunds[name] == pytest.approx(OF_TWO_LINES[name][1])


@pytest.mark.parametrize("name", SENT_AGAIN)
def test_a_refund_that_is_sent_again_under_a_new_id_counts_once(refunds, name):
    assert refunds[name] == pytest.approx(SENT_AGAIN[name][2])


@pytest.mark.parametrize("name", OF_TWO_USERS)
def test_a_refund_of_a_shared_order_id(refunds, name):
    assert [refunds[f"{name} {user}"] for user in "ab"] == pytest.approx(OF_TWO_USERS[name][1])


def test_a_placeholder_names_no_order(refunds):
    assert refunds["c"] == refunds["d"] == 0


def test_two_users_who_share_an_order_id_make_two_orders_in_a_period(orders):
    assert orders.rows("select days, orders from mart_search_period where surface = 'shared'") == [(2, 2)] * 2
