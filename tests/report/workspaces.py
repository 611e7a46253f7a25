"""The workspaces that reports are written from."""

from datetime import date

from serpmart.simulate import (
    ABTest,
    BlockedItemLeak,
    Interleaving,
    LostTracking,
    MixShift,
    RankerRegression,
    Scenario,
    Simulation,
    SlowBackend,
    ZeroHitBurst,
)
from tests.support import at, event, search

SALE, QUIET, BAD, MIXED, ZERO_HITS, UNTRACKED, SLOW, BLOCKED = 9, *range(12, 19)
SCENARIO = Scenario(
    seed=5,
    first_day=date(2026, 11, 2),
    days=19,
    searches_per_day=2000,
    timezone="Asia/Tokyo",
    effects=(
        ABTest(days=range(19), users=(0, 0.8)),
        Interleaving(days=range(19), users=(0.8, 1)),
        ZeroHitBurst(days=[ZERO_HITS], category="kitchen"),
        LostTracking(days=[UNTRACKED], device="app"),
        SlowBackend(days=[SLOW]),
        MixShift(days=[MIXED], category="gifts", factor=30),
        BlockedItemLeak(days=[BAD]),
        RankerRegression(days=[BAD], category="fashion"),
    ),
)

MARKUP = "<b>x</b>"
FORMULA = "=1+1"
SCRIPT = "\"><img src=x onerror='alert(1)'></table></svg>{{ 7*7 }}{0}"


def troubled(shop):
    """Thirteen quiet days with a sale, five with an incident each, and a day whose events never came."""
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

    Of 200 searches, 80 find nothing, 60 have a click and 15 convert, for 1,000 each. One experiment has
    the wrong split, and the other no control.
    """
    shop.configure(
        segments=["device"],
        metrics={"own": {"numerator": "clicks > 0", "name_en": f"metric {SCRIPT}"}},
        merchandising={"targets": {f"target {SCRIPT}": {"items": ["A"]}}},
        experiments={"plans": {f"experiment {SCRIPT}": {"split": {"control": 9, f"variant {SCRIPT}": 1}}}},
        report={"title": f"title {SCRIPT}", "currency": "<i>"},
    )
    items = ["A", f"item {SCRIPT}"]
    searches, events = [], []
    for n in range(200):
        query = (MARKUP, FORMULA)[n % 2] if n < 80 else f"query {SCRIPT}" + "長" * 5000 * (n % 2)
        labels = {name: f"{name} {SCRIPT}" for name in ("surface", "experiment", "ranker")}
        labels |= {"variant": ("control", f"variant {SCRIPT}")[n % 2], "device": f"device{n % 2} {SCRIPT}"}
        if n < 20:
            labels |= {"experiment": "nameless", "variant": "ab"[n % 2]}
        searches.append(search(f"s{n}", at("09:00", seconds=n), f"u{n}", query, items * (n >= 80), **labels))
        kinds = ["click"] * (n >= 140) + ["purchase"] * (n >= 185) + [f"event {SCRIPT}"]
        events += [
            event(kind, at("09:00", seconds=n + 5), user=f"u{n}", search_id=f"s{n}", revenue=1000) for kind in kinds
        ]
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    shop.deliver(
        "items", [{"item_id": item, "category": f"category {SCRIPT}", "title": f"name {SCRIPT}"} for item in items]
    )
    shop.deliver("blocklist", [{"item_id": items[1], "reason": f"reason {SCRIPT}"}])
    shop.deliver("judgments", [{"query": f"query {SCRIPT}", "item_id": "A", "grade": 1}])
    prediction = {"predicted_at": at("09:00"), "predicted": 1, "actual": 2, "model": f"model {SCRIPT}"}
    shop.deliver("predictions", [prediction])
    assert shop.run().is_ok


def eventful(shop):
    """Twelve days of 400 searches, of which 120 have a click and 60 convert.

    On the ninth day 240 have a click. On the tenth, 8 convert. On the eighth, one of the four hours is slow.
    """
    searches, events = [], []
    for day in range(1, 13):
        for n in range(400):
            ids = {"user": f"u{n}", "search_id": f"{day}-{n}"}
            hour = 9 + n // 4 % 4
            latency = 100 + n % 7 + 2000 * (day == 8 and hour == 11)
            searches.append(search(when=at(f"{hour:02}:00", day, n), query=f"q{n % 4}", latency_ms=latency, **ids))
            kinds = ["click"] * (n < (240 if day == 9 else 120)) + ["purchase"] * (n < (8 if day == 10 else 60))
            events += [event(kind, at(f"{hour:02}:00", day, n + 5), revenue=100, **ids) for kind in kinds]
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    assert shop.run().is_ok


def bare(shop):
    """Only the required columns of the searches: 10 on day 1, 20 on day 2, 40 on day 4, and a stray on day 20."""
    days = [1] * 10 + [2] * 20 + [4] * 40 + [20]
    shop.deliver("searches", [{"search_id": n, "searched_at": at("09:00", day, n)} for n, day in enumerate(days)])
    assert shop.run().is_ok


def never_published(shop):
    """One day, whose clicks name searches that don't exist."""
    shop.deliver("searches", [search(f"s{n}", at("09:00", seconds=n), f"u{n}") for n in range(500)])
    shop.deliver(
        "events", [event("click", at("09:10", seconds=n), user=f"x{n}", search_id=f"x{n}") for n in range(300)]
    )
    assert not shop.run().published
