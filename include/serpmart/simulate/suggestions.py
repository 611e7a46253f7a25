"""The lists of suggested queries that come before some searches, and the clicks on them."""

import numpy as np
import pyarrow as pa

from serpmart.base.days import SECOND
from serpmart.simulate.columns import identity, ids, lists, times, words
from serpmart.simulate.scenario import Suggestions
from serpmart.simulate.serving import Served
from serpmart.simulate.traffic import PLAIN
from serpmart.simulate.vocabulary import DEVICES
from serpmart.simulate.world import World

_LIST_SIZE = 5


def suggestion_logs(world: World, served: Served, day: int) -> dict[str, pa.Table]:
    """More rows for the searches and the events. An accepted suggestion is the query of the search that follows."""
    offer, accept, place = world.scenario.random("suggestions", day).random((3, len(served.searches)))
    is_offered, is_accepted = np.zeros((2, len(offer)), dtype=bool)
    for effect, is_on in world.scenario.touching(Suggestions, served.searches["day"].to_numpy()):
        is_offered |= is_on & (served.searches["step"].to_numpy() == PLAIN) & (offer < effect.share)
        is_accepted |= is_on & (accept < effect.acceptance)
    search = np.flatnonzero(is_offered)
    rows, slot, texts = served.searches.iloc[search], (place[search] * _LIST_SIZE).astype(int), world.queries["text"]
    query, at = rows["query"].to_numpy(), rows["at"].to_numpy()
    suggested = (query[:, None] + np.arange(_LIST_SIZE) - slot[:, None]) % len(texts)
    page = {"search_id": ids(f"g{day}-", search), **identity(world, rows, day)}
    pages = page | {
        "searched_at": times(at - 4 * SECOND),
        "surface": pa.repeat("suggestions", len(search)),
        "query": words(world.queries["first_keys"], query),
        "item_ids": lists(words(texts, suggested.ravel()), np.full(len(search), _LIST_SIZE), is_offered[search]),
        "device": words(DEVICES, rows["device"].to_numpy()),
    }
    clicks = page | {
        "event_id": page["search_id"],
        "occurred_at": times(at - 2 * SECOND),
        "type": pa.repeat("click", len(search)),
        "item_id": words(texts, query),
        "position": slot + 1,
    }
    return {"searches": pa.table(pages), "events": pa.table(clicks).filter(is_accepted[search])}
