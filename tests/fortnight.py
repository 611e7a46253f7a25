"""Two simulated weeks, run once and read by many tests. Nobody writes to them."""

from datetime import date

from filelock import FileLock

from serpmart.simulate import (
    ABTest,
    BlockedItemLeak,
    IndexingStall,
    Interleaving,
    PopularityShift,
    Scenario,
    Scraper,
    Simulation,
    SlowHour,
)
from tests.support import Shop

LEAK = BlockedItemLeak(days=[3])
SLOW_HOUR = SlowHour(days=[5], hour=14)
STALL = IndexingStall(days=[8])
POPULARITY = PopularityShift(days=[11])
AB_TEST = ABTest(days=range(7, 14), users=(0, 0.75))
INTERLEAVING = Interleaving(days=range(7, 14), users=(0.75, 1))
SCRAPER = Scraper(days=[2])

# Day 6, Sunday 1 November, has 25 hours.
SCENARIO = Scenario(
    seed=14,
    first_day=date(2026, 10, 26),
    days=14,
    searches_per_day=1500,
    timezone="America/New_York",
    effects=(LEAK, SLOW_HOUR, STALL, POPULARITY, AB_TEST, INTERLEAVING, SCRAPER),
)
MERCHANDISING = {
    "attributes": ["category", "seller"],
    "targets": {"campaign": {"categories": ["kitchen"], "items": ["i00069", "i00078"]}},
}


class Fortnight(Shop):
    """`fortnight.date_of(LEAK)` is the day on which an effect begins."""

    scenario = SCENARIO

    def __init__(self, root):
        self.simulation = Simulation(SCENARIO)
        with FileLock(root.with_suffix(".lock")):
            super().__init__(root)
            done = root.with_suffix(".done")
            if not done.exists():
                self.configure(**SCENARIO.settings(), merchandising=MERCHANDISING)
                self.simulation.write(self.root / "inbox")
                report = self.run()
                assert report.is_ok, report.summary()
                done.touch()

    def date_of(self, effect):
        return SCENARIO.date(effect.days[0])
