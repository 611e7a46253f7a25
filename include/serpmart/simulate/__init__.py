"""A simulated shop with known ground truth: seeded logs for the demo, tests and benchmarks.

docs/simulator.md shows how to use it.
"""

from serpmart.simulate.demo import demo_scenario, write_demo
from serpmart.simulate.offline import PREDICTION_RMSE
from serpmart.simulate.scenario import (
    ABTest,
    BlockedItemLeak,
    IndexingStall,
    Interleaving,
    LostTracking,
    MixShift,
    PopularityShift,
    PromotedSlots,
    RankerRegression,
    Scenario,
    Scraper,
    SlowBackend,
    SlowHour,
    Suggestions,
    UnloggedRefinements,
    ZeroHitBurst,
)
from serpmart.simulate.serving import POSITION_BIAS
from serpmart.simulate.simulation import Simulation
from serpmart.simulate.vocabulary import CATEGORIES, DEVICES

__all__ = [
    "CATEGORIES",
    "DEVICES",
    "POSITION_BIAS",
    "PREDICTION_RMSE",
    "ABTest",
    "BlockedItemLeak",
    "IndexingStall",
    "Interleaving",
    "LostTracking",
    "MixShift",
    "PopularityShift",
    "PromotedSlots",
    "RankerRegression",
    "Scenario",
    "Scraper",
    "Simulation",
    "SlowBackend",
    "SlowHour",
    "Suggestions",
    "UnloggedRefinements",
    "ZeroHitBurst",
    "demo_scenario",
    "write_demo",
]
