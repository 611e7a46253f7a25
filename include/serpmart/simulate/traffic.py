"""Who searches for what, and when."""

import numpy as np
import pandas as pd

from serpmart.base.days import HOUR, MINUTE, SECOND
from serpmart.simulate.scenario import MixShift
from serpmart.simulate.vocabulary import CATEGORIES
from serpmart.simulate.world import World

# The steps of looking for one thing, in order. Any of them may be left out.
MISSPELT, UNSTOCKED, PLAIN, SORTED, FILTERED, RECOMMENDED = range(6)

_BY_WEEKDAY = np.array([0.95, 0.92, 0.93, 0.95, 0.97, 1.12, 1.16])
_BY_HOUR = np.array([5, 3, 2, 1, 1, 1, 2, 4, 5, 5, 6, 6, 8, 7, 6, 6, 6, 7, 8, 9, 11, 12, 11, 8], dtype=float)
_SEARCHES_PER_VISIT = 1.9  # after overlapping visits are dropped


def searches_of(world: World, day: int) -> pd.DataFrame:
    """A row for each search of the visits that begin on a day. `day` is the search's own, which may be the next."""
    scenario = world.scenario
    random = scenario.random("traffic", day)
    user, began = _visits(world, day, random)
    wish_visit = np.repeat(np.arange(len(user)), random.geometric(0.55, len(user)).clip(max=4))
    wish_query = random.choice(len(world.queries), len(wish_visit), p=_demand(world, day))
    wish, step = np.nonzero(_steps(len(wish_visit), random))
    visit = wish_visit[wish]

    count = len(wish)
    seconds = np.where(step < PLAIN, random.uniform(6, 20, count), 50 + random.exponential(70, count).clip(max=300))
    elapsed = np.cumsum(seconds) - seconds
    first = np.searchsorted(visit, visit)
    at = began[visit] + ((elapsed - elapsed[first]) * SECOND).astype(np.int64)
    is_first_of_several = (first == np.arange(count)) & (np.bincount(visit)[visit] > 1)
    return pd.DataFrame(
        {
            "visit": visit,
            "user": user[visit],
            "query": wish_query[wish],
            "step": step,
            "at": at,
            "day": day + (at >= scenario.start(day + 1)),
            "is_before_login": is_first_of_several & (random.random(count) < 0.15),
        }
    )


def _visits(world: World, day: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    scenario = world.scenario
    expected = scenario.searches_per_day * _BY_WEEKDAY[scenario.date(day).weekday()] / _SEARCHES_PER_VISIT
    count = random.poisson(expected)
    activity = world.users["activity"].to_numpy()
    user = random.choice(len(activity), count, p=activity / activity.sum())
    hours = np.array([scenario.clock(day, hour) for hour in range(25)])
    weights = _BY_HOUR * np.diff(hours)  # a change of the clocks makes one hour empty or double
    hour = random.choice(24, count, p=weights / weights.sum())
    # Not in the first seconds, so that the keystrokes before a search are never on the day before.
    began = np.maximum(random.integers(hours[hour], hours[hour + 1]), hours[0] + 5 * SECOND)

    order = np.lexsort((began, user))
    user, began = user[order], began[order]
    is_free = (np.diff(user, prepend=-1) != 0) | (np.diff(began, prepend=0) > HOUR + 15 * MINUTE)
    return user[is_free], began[is_free]


def _demand(world: World, day: int) -> np.ndarray:
    demand = world.queries["demand"].to_numpy(copy=True)
    for shift in world.scenario.planted(MixShift, day):
        demand[world.queries["category"] == CATEGORIES.index(shift.category)] *= shift.factor
    return demand / demand.sum()


def _steps(wishes: int, random: np.random.Generator) -> np.ndarray:
    start, persistence, refinement, slot = random.random((4, wishes))
    is_misspelt, is_unstocked = start < 0.035, start > 0.975
    is_plain = persistence < np.select([is_misspelt, is_unstocked], [0.75, 0.4], 1)
    later = [refinement < 0.06, refinement > 0.94, slot < 0.15]
    return np.column_stack([is_misspelt, is_unstocked, is_plain, *(is_plain & step for step in later)])
