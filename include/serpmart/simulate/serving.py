"""What the shop shows for each search, and which of it is clicked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from serpmart.simulate.scenario import (
    BlockedItemLeak,
    Experiment,
    Interleaving,
    PopularityShift,
    PromotedSlots,
    RankerRegression,
    SlowBackend,
    ZeroHitBurst,
)
from serpmart.simulate.traffic import FILTERED, PLAIN, RECOMMENDED, SORTED
from serpmart.simulate.vocabulary import CATEGORIES
from serpmart.simulate.world import CANDIDATES, World

PAGE_SIZE = 10
PAGES = 3
DEPTH = PAGE_SIZE * PAGES
POSITION_BIAS = np.arange(1, DEPTH + 1) ** -0.7
BM25, LTR, INTERLEAVED, RANDOM = range(4)
RANKERS = ("bm25", "ltr", "interleaved", "random")
_SLOT_SIZE = 6
_RANKING_NOISE = 0.9  # moves items between positions, which is what lets a click model tell bias from relevance
_UNSERVED = -1e9


@dataclass(frozen=True)
class Served:
    """The matrices are search × position."""

    searches: pd.DataFrame
    items: np.ndarray
    is_ltr_pick: np.ndarray
    promotion: np.ndarray  # a place in the scenario's effects, or -1
    is_shown: np.ndarray
    is_examined: np.ndarray
    is_clicked: np.ndarray
    relevance: np.ndarray


def serve(world: World, searches: pd.DataFrame, day: int) -> Served:
    random = world.scenario.random("serving", day)
    searches = searches.assign(
        category=world.queries["category"].to_numpy()[searches["query"]],
        device=world.users["device"].to_numpy()[searches["user"]],
        **_arms(world, searches),
    )
    is_servable = _servable(world, searches, day)
    order, is_ltr_pick = _rank(world, searches, is_servable, random)
    query = searches["query"].to_numpy()[:, None]
    relevance = world.relevance[query, order]

    hits = is_servable.sum(axis=1)
    is_slot = searches["step"].to_numpy() == RECOMMENDED
    is_listed = np.arange(DEPTH) < np.where(is_slot, np.minimum(hits, _SLOT_SIZE), hits)[:, None]
    attraction = relevance * _eagerness(world, searches)[:, None]
    promotion = np.full(order.shape, -1)
    for slots, is_on in world.scenario.touching(PromotedSlots, searches["day"].to_numpy()):
        cells = np.ix_(is_on & ~is_slot, np.array(slots.positions) - 1)
        promotion[cells] = world.scenario.effects.index(slots)
        attraction[cells] *= slots.appeal
    is_examined = is_listed & (random.random(order.shape, dtype=np.float32) < POSITION_BIAS)
    is_clicked = is_examined & (random.random(order.shape, dtype=np.float32) < attraction)
    pages = _pages_read(is_listed, is_clicked, random)
    is_shown = is_listed & (np.arange(DEPTH) < PAGE_SIZE * pages[:, None])

    click_chance = 1 - (1 - (attraction * POSITION_BIAS * is_listed)[:, :PAGE_SIZE]).prod(axis=1)
    return Served(
        searches.assign(hits=hits, pages=pages, click_chance=click_chance),
        world.candidates[query, order],
        is_ltr_pick,
        promotion,
        is_shown,
        is_examined,
        is_clicked & is_shown,
        relevance,
    )


def _arms(world: World, searches: pd.DataFrame) -> dict[str, np.ndarray]:
    """`experiment` is a place in the scenario's effects, or -1."""
    users = world.users.iloc[searches["user"]]
    place, step = users["slice"].to_numpy(), searches["step"].to_numpy()
    experiment = np.full(len(searches), -1)
    ranker = np.where(step == RECOMMENDED, RANDOM, BM25)
    for test, is_on in world.scenario.touching(Experiment, searches["day"].to_numpy()):
        takes_part = is_on & (step != RECOMMENDED) & (test.users[0] <= place) & (place < test.users[1])
        if isinstance(test, Interleaving):
            takes_part &= step != SORTED
            ranker[takes_part] = INTERLEAVED
        else:
            ranker[takes_part] = np.where(users["is_treated"], LTR, BM25)[takes_part]
        experiment[takes_part] = world.scenario.effects.index(test)
    return {"experiment": experiment, "ranker": ranker}


def _servable(world: World, searches: pd.DataFrame, day: int) -> np.ndarray:
    scenario = world.scenario
    query, step, days = (searches[name].to_numpy() for name in ("query", "step", "day"))
    is_servable = world.servable(day)[query]
    for _, is_on in scenario.touching(BlockedItemLeak, days):
        is_servable[is_on] |= (world.is_match & (world.candidates == world.leaked))[query[is_on]]
    is_servable[step == FILTERED] &= world.per_candidate("ships_free")[query[step == FILTERED]]
    is_servable[step < PLAIN] = False
    luck = scenario.random("zero hits", day).random(len(query))
    for burst, is_on in scenario.touching(ZeroHitBurst, days):
        is_hit = is_on & _is_in(burst.category, searches) & (step != RECOMMENDED)
        is_servable[is_hit & (luck < burst.share)] = False
    return is_servable


def _is_in(category: str, searches: pd.DataFrame) -> np.ndarray:
    return searches["category"].to_numpy() == CATEGORIES.index(category)


def _rank(
    world: World, searches: pd.DataFrame, is_servable: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates in served order, and for interleaved lists which of them ltr picked."""
    query, step, days, ranker = (searches[name].to_numpy() for name in ("query", "step", "day", "ranker"))
    noise = random.standard_normal((len(query), CANDIDATES), dtype=np.float32)
    shared = _RANKING_NOISE * noise
    for shift, is_on in world.scenario.touching(PopularityShift, days):
        shared[is_on] += shift.weight * world.per_candidate("popularity")[query[is_on]]
    for regression, is_on in world.scenario.touching(RankerRegression, days):
        rows = is_on & _is_in(regression.category, searches)
        shared[rows] -= 5 * world.fit[query[rows]]
    for _, is_on in world.scenario.touching(BlockedItemLeak, days):
        shared[is_on] += 10 * (world.candidates == world.leaked)[query[is_on]]

    scores = np.stack([world.scores(is_ltr=False), world.scores(is_ltr=True)]).astype(np.float32)
    score = scores[(ranker == LTR).astype(int), query] + shared
    score[step == SORTED] = -world.per_candidate("price")[query[step == SORTED]]
    score[ranker == RANDOM] = noise[ranker == RANDOM]
    score[~is_servable] = _UNSERVED
    order = np.argsort(-score, axis=1)[:, :DEPTH]

    is_ltr_pick = np.zeros(order.shape, dtype=bool)
    mixed = ranker == INTERLEAVED
    both = np.where(is_servable[mixed], scores[:, query[mixed]] + shared[mixed], _UNSERVED)
    order[mixed], is_ltr_pick[mixed] = _team_draft(both, random)
    return order, is_ltr_pick


def _team_draft(scores: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Team-draft lists: a coin picks each round's first team. `scores` (team × search × candidate) is overwritten."""
    rows = np.arange(scores.shape[1])
    teams = random.integers(2, size=(len(rows), DEPTH // 2)).repeat(2, axis=1) ^ (np.arange(DEPTH) % 2)
    order = np.empty_like(teams)
    for position in range(DEPTH):
        order[:, position] = scores[teams[:, position], rows].argmax(axis=1)
        scores[:, rows, order[:, position]] = -np.inf
    return order, teams == 1


def _eagerness(world: World, searches: pd.DataFrame) -> np.ndarray:
    eagerness = world.users["propensity"].to_numpy()[searches["user"]]
    for slowdown, is_on in world.scenario.touching(SlowBackend, searches["day"].to_numpy()):
        eagerness[is_on] *= 1 - slowdown.click_loss
    return eagerness


def _pages_read(is_listed: np.ndarray, is_clicked: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """People go on more often from a page on which they clicked nothing."""
    pages = np.ones(len(is_listed), dtype=int)
    for page in range(1, PAGES):
        has_click = is_clicked[:, (page - 1) * PAGE_SIZE : page * PAGE_SIZE].any(axis=1)
        goes_on = random.random(len(pages)) < np.where(has_click, 0.06, 0.2)
        pages += (pages == page) & is_listed[:, page * PAGE_SIZE] & goes_on
    return pages
