"""The catalogue's change feed, and the blocklist."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.base.days import DAY, HOUR, SECOND
from serpmart.simulate.columns import ids, times, words
from serpmart.simulate.scenario import IndexingStall
from serpmart.simulate.vocabulary import CATEGORIES
from serpmart.simulate.world import World


def item_changes(world: World, day: int) -> pa.Table:
    """The day's new items and price changes. Day 0 also brings every older item."""
    scenario = world.scenario
    random = scenario.random("catalogue", day)
    start, end = scenario.start(day), scenario.start(day + 1)
    created = world.items["created"].to_numpy()
    is_new = (created < end) & ((created >= start) | (day == 0))
    repriced = np.flatnonzero((created < start) & (random.random(len(created)) < 0.05))

    item = np.concatenate([np.flatnonzero(is_new), repriced])
    updated = np.concatenate([created[is_new], random.integers(start, end - HOUR, len(repriced))])
    discount = np.concatenate([np.ones(is_new.sum()), random.choice([0.8, 0.9, 1], len(repriced))])
    picked_up = updated.copy()
    for stall in scenario.planted(IndexingStall, day):
        resumed = scenario.clock(day, stall.until_hour)
        picked_up[(scenario.clock(day, stall.from_hour) <= updated) & (updated < resumed)] = resumed
    indexed = picked_up + (random.lognormal(np.log(40), 0.5, len(item)) * SECOND).astype(np.int64)

    rows = world.items.iloc[item]
    items = pa.table(
        {
            "item_id": words(world.items["item_id"], item),
            "parent_item_id": pa.nulls(len(item), pa.string()),
            "title": words(world.items["title"], item),
            "brand": words(world.items["brand"], item),
            "category": words(CATEGORIES, rows["category"].to_numpy()),
            "price": (rows["price"].to_numpy() * discount).round(),
            "seller": ids("seller-", rows["seller"]),
            "created_at": times(created[item]),
            "updated_at": times(updated),
            "indexed_at": times(indexed),
        }
    )
    parents = items.filter(rows["has_variant"].to_numpy())
    variants = parents.set_column(0, "item_id", variant_ids(parents["item_id"]))
    return pa.concat_tables([items, variants.set_column(1, "parent_item_id", parents["item_id"])])


def variant_ids(parent_ids: pa.Array) -> pa.Array:
    """The ids of the items' variants. Results show the parent, and orders name the variant."""
    return pc.binary_join_element_wise(parent_ids, "m", "-")


def blocklist(world: World) -> pa.Table:
    count = len(world.blocked)
    return pa.table(
        {
            "item_id": words(world.items["item_id"], world.blocked),
            "blocked_from": times(np.full(count, world.scenario.start(0) - DAY)),
            "reason": words(["recalled", "counterfeit", "licence expired"], np.arange(count) % 3),
        }
    )
