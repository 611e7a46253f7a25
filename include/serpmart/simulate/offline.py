"""What offline evaluation reads: judgments, delivered runs and predicted ratings."""

import numpy as np
import pyarrow as pa

from serpmart.simulate.columns import ids, times, words
from serpmart.simulate.world import World

PREDICTION_RMSE = {"item_mean": 1.0, "factorisation": 0.7}
_JUDGED_QUERIES = 50
_RUN_DEPTH = 20


def pairs(world: World, is_wanted: np.ndarray, **matrices: np.ndarray) -> pa.Table:
    """The wanted cells of query × candidate matrices, as rows."""
    query, _ = np.nonzero(is_wanted)
    return pa.table(
        {
            "query": words(world.queries["text"], query),
            "item_id": words(world.items["item_id"], world.candidates[is_wanted]),
            **{name: matrix[is_wanted] for name, matrix in matrices.items()},
        }
    )


def judgments(world: World) -> pa.Table:
    """True grades for most of what the commonest queries match."""
    is_labelled = world.scenario.random("judgments").random(world.is_match.shape) < 0.85
    return pairs(world, _is_judged(world) & world.is_match & is_labelled, grade=world.grades)


def run(world: World, day: int, is_ltr: bool) -> pa.Table:
    scores = np.where(world.servable(day), world.scores(is_ltr), -np.inf)
    is_top = scores > np.sort(scores, axis=1)[:, [-_RUN_DEPTH - 1]]
    return pairs(world, _is_judged(world) & is_top, score=scores.round(4))


def predictions(world: World, day: int) -> pa.Table:
    scenario = world.scenario
    random = scenario.random("predictions", day)
    count = scenario.searches_per_day // 10
    model = random.integers(len(PREDICTION_RMSE), size=count)
    actual = random.choice([1.0, 2, 3, 4, 5], count, p=[0.05, 0.1, 0.2, 0.35, 0.3])
    return pa.table(
        {
            "predicted_at": times(random.integers(scenario.start(day), scenario.start(day + 1), count)),
            "model": words(list(PREDICTION_RMSE), model),
            "user_id": ids("u", random.integers(len(world.users), size=count)),
            "item_id": words(world.items["item_id"], random.integers(len(world.items), size=count)),
            "predicted": random.normal(actual, np.array(list(PREDICTION_RMSE.values()))[model]).round(3),
            "actual": actual,
        }
    )


def _is_judged(world: World) -> np.ndarray:
    return (world.queries["demand"].rank(ascending=False, method="first") <= _JUDGED_QUERIES).to_numpy()[:, None]
