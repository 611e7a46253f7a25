"""The tracker's log: clicks and what follows from them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.base.days import HOUR, MINUTE, SECOND
from serpmart.simulate.catalogue import variant_ids
from serpmart.simulate.columns import identity, ids, only, search_ids, times, words
from serpmart.simulate.scenario import LostTracking, UnloggedRefinements
from serpmart.simulate.search_log import PAGE_INTERVAL
from serpmart.simulate.serving import PAGE_SIZE, Served
from serpmart.simulate.traffic import FILTERED, SORTED
from serpmart.simulate.vocabulary import DEVICES
from serpmart.simulate.world import World

_TYPES = ("click", "page_exit", "add_to_cart", "like", "bookmark", "sort", "filter", "purchase", "refund")
_CLICK, _EXIT, _CART, _LIKE, _BOOKMARK, _SORT, _FILTER, _PURCHASE, _REFUND = range(len(_TYPES))
_ABSENT = {"item": -1, "position": -1, "dwell_ms": -1, "order": -1, "quantity": 0, "names_search": False}


def event_log(world: World, served: Served, day: int) -> pa.Table:
    """A day's events. Each is built as a row of numbers, in which `search` only says who the user is."""
    random = world.scenario.random("events", day)
    clicks = _clicks(served, random)
    actions = _actions(clicks, random)
    purchases = _purchases(served.searches, actions[actions["type"] == _CART], len(world.items), random)
    refunds = purchases[random.random(len(purchases)) < 0.06]
    refunded_at = random.integers(world.scenario.clock(day + 1, 14), world.scenario.clock(day + 1, 22), len(refunds))
    exits = clicks[random.random(len(clicks)) < 0.7]
    parts = [
        clicks.drop(columns="dwell_ms"),
        exits.assign(type=_EXIT, at=exits["at"] + exits["dwell_ms"] * 1000),
        actions,
        _refinements(served.searches),
        purchases,
        refunds.assign(type=_REFUND, at=refunded_at),
    ]
    events = pd.concat([part.assign(**{k: v for k, v in _ABSENT.items() if k not in part}) for part in parts])
    events["number"] = np.arange(len(events))

    device = served.searches["device"].to_numpy()[events["search"]]
    is_tracked = np.full(len(events), True)
    for loss, is_on in world.scenario.touching(LostTracking, day + (events["at"] >= world.scenario.start(day + 1))):
        is_tracked &= ~(is_on & (device == DEVICES.index(loss.device)))
    for _, is_on in world.scenario.touching(UnloggedRefinements, served.searches["day"].to_numpy()[events["search"]]):
        is_tracked &= ~(is_on & events["type"].isin([_SORT, _FILTER]).to_numpy())
    return _as_log(world, served.searches, events[is_tracked], day)


def _clicks(served: Served, random: np.random.Generator) -> pd.DataFrame:
    search, position = np.nonzero(served.is_clicked)
    page, place = np.divmod(position, PAGE_SIZE)
    reading = (1.5 + 0.9 * place + random.uniform(0, 4, len(search))) * SECOND
    relevance = served.relevance[search, position]
    return pd.DataFrame(
        {
            "type": _CLICK,
            "search": search,
            "at": served.searches["at"].to_numpy()[search] + page * PAGE_INTERVAL + reading.astype(np.int64),
            "item": served.items[search, position],
            "position": position,
            "names_search": random.random(len(search)) < 0.92,
            "dwell_ms": random.lognormal(np.log(14_000) + 3 * relevance, 0.9).clip(500, 900_000).astype(np.int64),
        }
    )


def _actions(clicks: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    acted = clicks[random.random(len(clicks)) < np.where(clicks["dwell_ms"] > 30_000, 0.4, 0.1)]
    return acted.assign(
        type=random.choice([_CART, _LIKE, _BOOKMARK], len(acted), p=[0.7, 0.2, 0.1]),
        at=acted["at"] + acted["dwell_ms"] * 800,
        names_search=acted["names_search"] & (random.random(len(acted)) < 0.5),
    ).drop(columns="dwell_ms")


def _refinements(searches: pd.DataFrame) -> pd.DataFrame:
    """The sort and filter events. Each is logged on the search before the sorted or filtered one."""
    step = searches["step"].to_numpy()
    refined = np.flatnonzero(np.isin(step, [SORTED, FILTERED]))
    return pd.DataFrame(
        {
            "type": np.where(step[refined] == SORTED, _SORT, _FILTER),
            "search": refined - 1,
            "at": searches["at"].to_numpy()[refined] - SECOND // 2,
            "names_search": True,
        }
    )


def _purchases(searches: pd.DataFrame, carts: pd.DataFrame, items: int, random: np.random.Generator) -> pd.DataFrame:
    """A visit ends in at most one order, of what was put in the cart and of things found without searching."""
    browsed = np.flatnonzero(random.random(len(searches)) < 0.03)
    unsearched = pd.DataFrame({"search": browsed, "item": random.integers(items, size=len(browsed))})
    lines = pd.concat([carts.loc[random.random(len(carts)) < 0.55, ["search", "item"]], unsearched])
    visit = searches["visit"].to_numpy()
    lines = lines.assign(order=visit[lines["search"]]).drop_duplicates(["order", "item"])

    last_search = np.searchsorted(visit, lines["order"], side="right") - 1
    is_put_off = random.random(len(searches)) < 0.2
    delay = 15 * MINUTE + random.integers(0, np.where(is_put_off, 10 * HOUR, 10 * MINUTE))
    return lines.assign(
        type=_PURCHASE,
        search=last_search,
        at=(searches["at"].to_numpy() + delay)[last_search],
        quantity=random.geometric(0.85, len(lines)),
    )


def _as_log(world: World, searches: pd.DataFrame, events: pd.DataFrame, day: int) -> pa.Table:
    search, item, position, order, dwell, quantity = (
        events[name].to_numpy() for name in ("search", "item", "position", "order", "dwell_ms", "quantity")
    )
    is_line = order >= 0
    item_ids = words(world.items["item_id"], item, item >= 0)
    is_variant = is_line & world.items["has_variant"].to_numpy()[item]
    order_ids = ids(f"o{day}-", order, is_line)
    page_ids = search_ids(day, search, position.clip(min=0) // PAGE_SIZE)
    who = identity(world, searches.iloc[search], day)
    return pa.table(
        {
            # An order's lines share its id, as they do in many shops' logs.
            "event_id": pc.coalesce(order_ids, ids(f"e{day}-", events["number"])),
            "occurred_at": times(events["at"]),
            "type": words(_TYPES, events["type"].to_numpy()),
            **who,
            "session_id": pc.if_else(is_line, None, who["session_id"]),
            "search_id": pc.if_else(events["names_search"].to_numpy(), page_ids, None),
            "item_id": pc.if_else(is_variant, variant_ids(item_ids), item_ids),
            "position": only(position + 1, events["type"].to_numpy() == _CLICK),
            "dwell_ms": only(dwell, dwell >= 0),
            "order_id": order_ids,
            "quantity": only(quantity, is_line),
            "revenue": only(quantity * world.items["price"].to_numpy()[item], is_line),
        }
    )
