"""A shop whose results change. Searches are drawn with a seed, and each is kept here for the expected values."""

import random
from dataclasses import dataclass

from tests.support import Shop, at, event, search

DRESS, RARE, EMPTIED, RESTORED, RESTYLED = "ワンピース", "rare 🧵", "sandals", "hats", "scarves"
COMICS = [f"comic{n}" for n in range(5)]
# Results change on day 5. Those of RESTORED are as before from day 8.
DAYS, FIRST_BAD_DAY, RESTORED_DAY = 14, 5, 8
SEEDS = range(10)
# DRESS and the three next most common are stored. RARE and the typing mistake are read from the facts.
SETTINGS = {"segments": ["device"], "merchandising": {"result_queries": 4}}


@dataclass(frozen=True)
class Visit:
    day: int
    surface: str
    query: str
    device: str
    items: list
    clicked: list
    bought: list


def planted_by(seed):
    """Three to five poor items, by their places among the top five."""
    draw = random.Random(seed)
    return {place: f"planted{place}" for place in sorted(draw.sample(range(1, 6), draw.randint(3, 5)))}


class DressShop(Shop):
    def __init__(self, root):
        super().__init__(root, **SETTINGS)
        self.visits, self._searches, self._events = [], [], []
        draw = random.Random(16)
        for day in range(1, DAYS + 1):
            self._add_day(draw, day)
        for seed in SEEDS:
            self._add_trial(seed)
        self.deliver("searches", self._searches)
        self.deliver("events", self._events)
        self.deliver("items", [{"item_id": item, "title": f"Volume {item[-1]}", "price": 500} for item in COMICS])
        report = self.run()
        assert report.is_ok, report.summary()

    def _add_day(self, draw, day):
        is_bad = day >= FIRST_BAD_DAY
        for query, searches in ((DRESS, 300), (EMPTIED, 60), (RESTORED, 150), (RESTYLED, 100), (RARE, 3)):
            items = [f"{query}{n}" for n in range(10)]
            if is_bad and (query == DRESS or (query == RESTORED and day < RESTORED_DAY)):
                items = COMICS + items[:5]
            if is_bad and query in (EMPTIED, RESTYLED):
                items = [f"new{n}" for n in range(10)] * (query == RESTYLED)
            for _ in range(searches):
                self._visit(draw, day, "search", query, items)
        for n in range(20):
            user = f"typist{day}-{n}"
            self._visit(draw, day, "search", "iphnoe", [], user, seconds=n)
            self._visit(draw, day, "search", "iphone", ["phone"], user, seconds=n + 30)

    def _add_trial(self, seed):
        """Two days on a surface of its own. Lists are personalised: neighbours swap, and two items are anyone's."""
        draw = random.Random(seed)
        for day in (1, 2):
            for query, searches in (("target", 500), ("b", 300), ("c", 200), ("d", 100)):
                for _ in range(searches):
                    order = sorted(range(8), key=lambda n: n + draw.gauss(0, 0.7))
                    items = [f"{query}{n}" for n in order]
                    for own in draw.sample(range(500), 2):
                        items.insert(draw.randint(2, 8), f"own{own}")
                    for place, item in planted_by(seed).items() if (day, query) == (2, "target") else ():
                        items.insert(place - 1, item)
                    self._visit(draw, day, f"seed{seed}", query, items[:10])

    def _visit(self, draw, day, surface, query, items, user=None, seconds=None):
        name, device = f"s{len(self.visits)}", draw.choice(["mobile", "desktop"])
        user, seconds = user or f"u{name}", draw.randrange(86_000) if seconds is None else seconds
        appeals = [0.02 if item.startswith(("comic", "planted")) else 0.22 for item in items]
        clicked = [item for n, item in enumerate(items) if draw.random() < appeals[n] / (n + 1) ** 0.8]
        bought = [item for item in clicked if draw.random() < 0.2]
        self.visits.append(Visit(day, surface, query, device, items, clicked, bought))
        time = at("00:00", day, seconds)
        self._searches.append(search(name, time, user, query, items, surface=surface, device=device))
        for kind, chosen, delay, more in (("click", clicked, 5, {}), ("purchase", bought, 20, {"revenue": 700})):
            time = at("00:00", day, seconds + delay)
            self._events += [event(kind, time, item, user, search_id=name, **more) for item in chosen]

    def chosen(self, period, query=None, device=None):
        """The visits of the surface `search`."""
        return [
            visit
            for visit in self.visits
            if period.first.day <= visit.day <= period.last.day
            and (visit.surface, visit.query, visit.device) == ("search", query or visit.query, device or visit.device)
        ]
