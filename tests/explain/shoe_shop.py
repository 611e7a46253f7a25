"""A shop whose days are all alike, so that every figure can be worked out by hand. Things go wrong on day 10."""

import shutil
from datetime import date

import pytest

from tests.support import Shop, at, event, search

ODD_QUERY = "<!channel> @all [x](http://x.example) [bold]&\x1b[2j"
SETTINGS = {
    "segments": ["device"],
    "metrics": {"boots_rate": {"numerator": "clicks", "denominator": "query = 'boots'"}},
}
# The place of the one relevant item in each judged query's list, in the runs of day 3 and day 10.
PLACES = {3: [1, 1, 1, 2, 1, 1, 2, 1, 1, 1], 10: [3, 4, 3, 4, 2, 3, 4, 3, 4, 3]}


def december(day):
    return date(2026, 12, day)


class Day:
    def __init__(self, day):
        self.day, self.searches, self.events = day, [], []
        arms = [{"experiment": "layout", "variant": arm} for arm in ["control"] * 12 + ["new"] * 7]
        for n in range(190):
            self.visit(
                "shoes", "ABC", "A" * (n < 95), buys=n < (10 if day == 10 else 40), **arms[n % 19] if day == 10 else {}
            )
        for n in range(100):
            self.visit("boots", "DEF", "D" if n < 5 else "F" if n < 50 else "", **arms[n % 19] if day == 10 else {})
            self.visit("socks", "GHI", **arms[n % 19] if day == 10 else {})
        for n in range(20):
            user, seconds = self.visit("shose", "")
            if n < 10:
                self.visit("shoes", "ABC", "A" * (n < 5), user=user, seconds=seconds + 20)
        for n in range(200):
            self.visit("returns", "JX" if n == 0 and day in (2, 10) else "JK", "J" * (n < 100), surface="help")
        for _ in range(300 if day in (8, 10) else 0):
            self.visit("returns", "JK", surface="help", user="busy" if day == 8 else None)
        for _ in range(150 if day == 10 else 0):
            self.visit(ODD_QUERY, "")

    def visit(self, query, items, clicked="", buys=False, user=None, seconds=None, **more):
        n = len(self.searches)
        name = f"{self.day}-{n}"
        user, seconds = user or f"u{name}", seconds or n % 24 * 3600 + n
        device = ("mobile", "desktop")[n // 2 % 2]
        self.searches.append(search(name, at("00:00", self.day, seconds), user, query, items, device=device, **more))
        for kind, delay, extra in [("click", 5, {})] * bool(clicked) + [("purchase", 60, {"revenue": 1000})] * buys:
            self.events.append(
                event(kind, at("00:00", self.day, seconds + delay), clicked, user, search_id=name, **extra)
            )
        return user, seconds


class ShoeShop(Shop):
    def __init__(self, root):
        super().__init__(root, **SETTINGS)
        self.deliver("blocklist", [{"item_id": "X"}])
        self.deliver("judgments", [{"query": f"q{n}", "item_id": "good", "grade": 1} for n in range(10)])
        for day, places in PLACES.items():
            rows = [
                {"query": f"q{n}", "item_id": "good" if rank == place else f"bad{rank}", "rank": rank}
                for n, place in enumerate(places)
                for rank in range(1, 5)
            ]
            self.deliver("runs", rows, f"{december(day)}/bm25.jsonl")

    def deliver_days(self, days):
        for day in map(Day, days):
            self.deliver("searches", day.searches)
            self.deliver("events", day.events)


@pytest.fixture(scope="session")
def shoe_shops(tmp_path_factory):
    """The shop's warehouse on three mornings: after day 10, after day 12 was built alone, and after the rest."""
    folder = tmp_path_factory.mktemp("shoes")
    shop, mornings = ShoeShop(folder / "shop"), []
    for days, bounds in ((range(1, 11), ()), ([11, 12], (december(12), december(12))), ([], ())):
        shop.deliver_days(days)
        report = shop.run(*bounds)
        assert report.is_ok, report.summary()
        mornings.append(Shop(folder / f"morning-{len(mornings)}", **SETTINGS))
        shutil.copy(shop.workspace.warehouse, mornings[-1].root)
    return mornings


@pytest.fixture(scope="session")
def bad_morning(shoe_shops):
    return shoe_shops[0]
