"""A small shop in Tokyo, and ten ways to map its logs wrongly. Each has a pattern for what `check` must name."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

TOKYO = ZoneInfo("Asia/Tokyo")
BUSY = [5, 3, 2, 1, 1, 1, 2, 4, 6, 7, 8, 8, 10, 9, 8, 8, 8, 9, 10, 11, 13, 14, 12, 8]  # by local hour
PRICES = {f"P{n:03}": 500 + 130 * n for n in range(30)}


def logs(count=600):
    """The searches and events under serpmart's own names."""
    chance, searches, events = random.Random(7), [], []
    for n, hour in enumerate(sorted(chance.choices(range(24), BUSY, k=count))):
        when = datetime(2026, 12, 1, hour, tzinfo=TOKYO) + timedelta(seconds=chance.randrange(3300))
        items, page = chance.sample(sorted(PRICES), 5), 1 + (n % 9 == 0)
        who = {"search_id": f"s{n}", "user_id": f"member{chance.randrange(200)}"}
        query = chance.choice(["hat", "red shoes", "靴下", "tea"])
        shown = {"query": query, "item_ids": items, "page": page, "total_hits": 40, "user_agent": "Mozilla/5.0"}
        searches.append({**who, "searched_at": when, **shown})
        if chance.random() < 0.5:
            slot = chance.choice([0, 0, 1, 2, 4])
            on = {**who, "item_id": items[slot]}
            events.append({**on, "type": "click", "occurred_at": when + timedelta(seconds=9), "position": slot + 1})
            if chance.random() < 0.4:
                quantity = chance.choice([1, 1, 2, 3])
                line = {"order_id": f"o{n}", "quantity": quantity, "revenue": quantity * PRICES[items[slot]]}
                events.append({**on, "type": "purchase", "occurred_at": when + timedelta(seconds=200), **line})
    return searches, events


def deliver(shop, searches=dict, events=dict, select=None, count=600, **settings):
    """Deliver the logs, with each row changed by a function. With a SELECT, the searches go to inbox/app."""
    shop.configure(timezone="Asia/Tokyo", **settings)
    folders = ("app" if select else "searches", "events")
    for folder, rows, change in zip(folders, logs(count), (searches, events), strict=True):
        written = [{k: v.isoformat() if isinstance(v, datetime) else v for k, v in change(r).items()} for r in rows]
        shop.deliver(folder, written, "day.jsonl")
    if select:
        (shop.root / "selects/app").mkdir(parents=True)
        (shop.root / "selects/app/searches.sql").write_text(select)


def renamed(**names):
    return lambda row: {names.get(name, name): value for name, value in row.items()}


def changed(name, change):
    return lambda row: row | {name: change(row)} if name in row else row


def bare_utc(name):
    return changed(name, lambda row: row[name].astimezone(UTC).replace(tzinfo=None))


@dataclass(frozen=True)
class Wrong:
    deliver: Callable
    named: list[str]  # each pattern must be in some finding


SELECT = "select search_id, searched_at, user_id, query, item_ids, {} from delivery"
EVENT_NAMES = {"click": "product_click", "purchase": "order_completed"}

WRONG = {
    "misspelt_in_a_select": Wrong(
        lambda shop: deliver(shop, select=SELECT.format("page as page_no, user_agent as ua, total_hits as total_hit")),
        [r"page_no.*\bpage\b", r"\bua\b.*user_agent", r"total_hit\b.*total_hits"],
    ),
    "own_names_not_mapped": Wrong(
        lambda shop: deliver(shop, renamed(search_id="request_id", searched_at="ts", query="keyword")),
        [r"request_id.*search_id", r"\bts\b.*searched_at", r"keyword.*query"],
    ),
    "pages_from_0_in_a_select": Wrong(
        lambda shop: deliver(
            shop, changed("page", lambda row: row["page"] - 1), select=SELECT.format("page, user_agent, total_hits")
        ),
        [r"pages count from 0.*searches\.sql"],
    ),
    "positions_from_0": Wrong(
        lambda shop: deliver(shop, events=changed("position", lambda row: row["position"] - 1)),
        [r"positions count from 0"],
    ),
    "all_times_in_utc_without_a_zone": Wrong(
        lambda shop: deliver(shop, bare_utc("searched_at"), bare_utc("occurred_at")), [r"zone.*UTC"]
    ),
    "event_times_in_utc_without_a_zone": Wrong(
        lambda shop: deliver(shop, events=bare_utc("occurred_at")), [r"9 hours before.*zone"]
    ),
    "own_event_names": Wrong(
        lambda shop: deliver(shop, events=changed("type", lambda row: EVENT_NAMES[row["type"]])),
        [r"product_click.*click", r"order_completed.*conversion"],
    ),
    "search_id_from_the_events_own_request": Wrong(
        lambda shop: deliver(
            shop,
            events=lambda row: renamed(search_id="origin")(row) | {"request_id": f"r-{row['type']}-{row['search_id']}"},
            inputs={"events": {"columns": {"search_id": "request_id"}}},
        ),
        [r"find their search.*search_id"],
    ),
    "clicks_name_another_id_of_the_item": Wrong(
        lambda shop: deliver(
            shop,
            events=lambda row: renamed(item_id="code")(row) | {"sku": f"49{row['item_id'][1:]}-M"},
            inputs={"events": {"columns": {"item_id": "sku"}}},
        ),
        [r"find their item.*item_id"],
    ),
    "revenue_is_a_unit_price": Wrong(
        lambda shop: deliver(shop, events=changed("revenue", lambda row: row["revenue"] // row["quantity"])),
        [r"revenue.*unit price"],
    ),
}
