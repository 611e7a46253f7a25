"""A simulated shop with known ground truth: seeded logs for the demo, tests and benchmarks.

    scenario = Scenario(
        seed=7, first_day=date(2026, 12, 1), days=14, searches_per_day=5000, timezone="Asia/Tokyo",
        effects=[ABTest(days=range(7, 14)), ZeroHitBurst(days=[13], category="kitchen")],
    )
    shop = Simulation(scenario)
    shop.write(workspace.root / "inbox")      # every input; `days=[13]` for one night's files
    scenario.settings()                       # the serpmart.yml that goes with them, as a dict

Days are numbered from 0, and `scenario.date(13)` gives the date. A day is a function of the seed, its number and
the effects, so days can be made alone and in any order.

| In memory | |
|---|---|
| `shop.delivery(13)` | that night's rows as Arrow tables: searches, impressions, events, items, predictions, truth |
| `shop.frame("events")` | one of those over all days, in pandas; also blocklist and judgments |

| The truth | |
|---|---|
| `shop.frame("truth")` | a row for each search by a person: user, variant, `click_chance`, `clicks`, `ng_impressions` |
| `shop.relevance()` | query, item_id, relevance (the chance of a click once examined) and grade |
| `POSITION_BIAS` | the chance that each position is examined; `[0]` is position 1, and is 1 |
| `shop.leaked_item` | the blocked item that `BlockedItemLeak` shows |
| `PREDICTION_RMSE` | each rating model's error |

The surfaces are `search` and `recommend`. The slot shows random items, and logs them as impressions with their
propensities. The segments are `device` (`DEVICES`) and `category` (`CATEGORIES`, the query's). The ranker is `bm25`,
and `ltr` is its challenger in experiments. `serpmart.simulate.scenario` lists the effects.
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
    RankerRegression,
    Scenario,
    Scraper,
    SlowBackend,
    SlowHour,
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
    "RankerRegression",
    "Scenario",
    "Scraper",
    "Simulation",
    "SlowBackend",
    "SlowHour",
    "ZeroHitBurst",
    "demo_scenario",
    "write_demo",
]
