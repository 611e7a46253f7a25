"""The workspaces that reports are written from."""

from datetime import date

from serpmart.simulate import ABTest, BlockedItemLeak, Interleaving, RankerRegression, Scenario, Simulation
from tests.support import at, event, search

QUIET, BAD, BLOCKED = 11, 13, 14
SCENARIO = Scenario(
    seed=5,
    first_day=date(2026, 11, 2),
    days=15,
    searches_per_day=2000,
    timezone="Asia/Tokyo",
    effects=(
        ABTest(days=range(15), users=(0, 0.8)),
        Interleaving(days=range(15), users=(0.8, 1)),
        BlockedItemLeak(days=[BAD]),
        RankerRegression(days=[BAD], category="fashion"),
    ),
)
SALE = 9

MARKUP = "<b>x</b>"
FORMULA = "=1+1"
SCRIPT = "\"><img src=x onerror='alert(1)'></table></svg>{{ 7*7 }}{0}"


def troubled(shop):
    """A quiet fortnight with a sale, then a bad day, then a day whose events never came."""
    shop.configure(
        **SCENARIO.settings(),
        metrics={"deep_rate": {"numerator": "pagings > 0", "name_en": "Deep browsing", "name_ja": "深掘り率"}},
        merchandising={"targets": {"presents": {"categories": ["gifts"]}}},
        experiments={"policies": {"uniform": "propensity"}},
        alerts={"special_days": [{"first": SCENARIO.date(SALE), "name": "Singles' Day"}]},
        report={"currency": "¥"},
    )
    simulation = Simulation(SCENARIO)
    simulation.write(shop.root / "inbox")
    for file in (shop.root / "inbox" / "events").rglob(f"*{SCENARIO.date(BLOCKED)}*"):
        file.unlink()
    assert list(shop.run().blocked) == [SCENARIO.date(BLOCKED)]


def odd_text(shop):
    """One day, with markup wherever a user's text can reach the page.

    Of 200 searches, 80 find nothing, 60 have a click and 15 convert, for 1,000 each.
    """
    shop.configure(
        segments=["device"],
        metrics={"own": {"numerator": "clicks > 0", "name_en": f"metric {SCRIPT}"}},
        merchandising={"targets": {f"target {SCRIPT}": {"items": ["A"]}}},
        report={"title": f"title {SCRIPT}", "currency": "<i>"},
    )
    items = ["A", f"item {SCRIPT}"]
    searches, events = [], []
    for n in range(200):
        query = (MARKUP, FORMULA)[n % 2] if n < 80 else f"query {SCRIPT}" + "長" * 5000 * (n % 2)
        labels = {name: f"{name} {SCRIPT}" for name in ("surface", "experiment", "ranker")}
        labels |= {"variant": ("control", f"variant {SCRIPT}")[n % 2], "device": f"device{n % 2} {SCRIPT}"}
        searches.append(search(f"s{n}", at("09:00", seconds=n), f"u{n}", query, items * (n >= 80), **labels))
        kinds = ["click"] * (n >= 140) + ["purchase"] * (n >= 185) + [f"event {SCRIPT}"]
        events += [
            event(kind, at("09:00", seconds=n + 5), user=f"u{n}", search_id=f"s{n}", revenue=1000) for kind in kinds
        ]
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    shop.deliver("items", [{"item_id": item, "category": f"category {SCRIPT}"} for item in items])
    shop.deliver("blocklist", [{"item_id": items[1], "reason": f"reason {SCRIPT}"}])
    shop.deliver("judgments", [{"query": f"query {SCRIPT}", "item_id": "A", "grade": 1}])
    prediction = {"predicted_at": at("09:00"), "predicted": 1, "actual": 2, "model": f"model {SCRIPT}"}
    shop.deliver("predictions", [prediction])
    assert shop.run().is_ok


def bare(shop):
    """Only the required columns of the searches: 10 on the first day, 20 on the second and 40 on the fourth."""
    days = [1] * 10 + [2] * 20 + [4] * 40
    shop.deliver("searches", [{"search_id": n, "searched_at": at("09:00", day, n)} for n, day in enumerate(days)])
    assert shop.run().is_ok


def never_published(shop):
    """One day, whose clicks name searches that don't exist."""
    shop.deliver("searches", [search(f"s{n}", at("09:00", seconds=n), f"u{n}") for n in range(500)])
    shop.deliver(
        "events", [event("click", at("09:10", seconds=n), user=f"x{n}", search_id=f"x{n}") for n in range(300)]
    )
    assert not shop.run().published
