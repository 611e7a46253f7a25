"""The workspace that the explorer's tests read, and ways to read its pages."""

import csv
import io
import subprocess
import sys
from contextlib import contextmanager
from datetime import date

from serpmart.simulate import ABTest, BlockedItemLeak, PromotedSlots, Scenario, Simulation, Suggestions
from tests.report.pages import Parser, text
from tests.support import at, event, search

EFFECTS = (ABTest(range(10)), PromotedSlots(range(7)), Suggestions(range(10)), BlockedItemLeak([7]))
# From Tuesday 1 December: 6 days of 2026-W49, and 4 of 2026-W50.
SCENARIO = Scenario(seed=3, first_day=date(2026, 12, 1), days=10, searches_per_day=500, effects=EFFECTS)
ODD = "<img src=x onerror=alert(1)>👩‍👩‍👧 & '\"$surface"
FORMULA, TYPO, CHANGED_ON = "=1+1", "sneekers", 7
TITLES = {f"x{n}": f"dress {n}" for n in range(5)} | {
    "comic": "<script>alert(2)</script>📚",
    "sum": "=2+2",
    "idle": "Idle",
}


def build(shop):
    """A simulated shop, and three queries more.

    ODD lists five dresses, and half of its searches click the first. From day 7 a comic that nobody clicks is on top,
    and a tenth click. FORMULA is never clicked. TYPO finds nothing, and its users then type sneakers.
    """
    shop.configure(**SCENARIO.settings(), report={"currency": "¥"}, merchandising={"targets": {"t": {"items": ["x0"]}}})
    Simulation(SCENARIO).write(shop.root / "inbox")
    searches, events = [], []

    def add(day, name, user, query, items, clicked=None, seconds=0):
        ids = {"search_id": f"{day}-{name}", "user": f"person-{user}"}
        more = {"device": ("mobile", "desktop")[user % 2], "total_hits": len(items)}
        searches.append(search(when=at("09:00", day, seconds), query=query, items=items, **ids, **more))
        if clicked:
            events.append(event("click", at("09:00", day, seconds + 5), clicked, **ids))

    for day in range(1, 11):
        is_changed = day >= CHANGED_ON
        for n in range(60):
            listed = (["comic"] * is_changed + [f"x{n}" for n in range(5)])[:5]
            add(day, f"odd{n}", n, ODD, listed, "x0" if n < (6 if is_changed else 30) else None)
        for n in range(100, 103):
            add(day, f"formula{n}", n, FORMULA, ["sum"])
            add(day, f"typo{n}", n + 100, TYPO, [])
            add(day, f"again{n}", n + 100, "sneakers", ["x1"], "x1", seconds=40)
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    listed = {"seller": "<b>seller</b>", "price": 1200, "updated_at": "2026-11-01T00:00:00"}
    urls = {"comic": "javascript:alert(3)", "x0": "https://shop.example/x0.png"}
    shop.deliver(
        "items", [{"item_id": i, "title": title, "image_url": urls.get(i), **listed} for i, title in TITLES.items()]
    )
    assert shop.run().is_ok


@contextmanager
def serving(root):
    """Run `serpmart serve`, and give its address."""
    command = [sys.executable, "-m", "serpmart", "serve", "-w", root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


class Page:
    def __init__(self, client, name, /, **values):
        self._client, self._name, self._values = client, name, values
        self.response = client.get(name, params=values)
        assert self.response.status_code == 200, self.response.text
        parser = Parser()
        parser.feed(self.response.text)
        self.root = parser.tree.close()
        self.text = text(self.root.find(".//main"))

    @property
    def tables(self):
        return [card.get("id") for card in self.root.iterfind(".//*[@id]") if card.find("div/table") is not None]

    def shown(self, table):
        """Each row's cells by heading, without their small print."""
        card = self.root.find(f".//*[@id='{table}']")
        headings = [_without(th, "i") for th in card.iterfind(".//th")]
        rows = card.iterfind(".//tbody/tr")
        return [dict(zip(headings, (_without(td, "small") for td in row), strict=True)) for row in rows]

    def saved(self, table):
        response = self._client.get(self._name, params=self._values | {"csv": table})
        assert response.content.startswith(b"\xef\xbb\xbf"), response.text
        return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))

    @property
    def tiles(self):
        return {text(tile[0]): (text(tile[1]), text(tile[2])) for tile in self.root.find(".//*[@id='tiles']")}

    def tips(self, title):
        (figure,) = [figure for figure in self.root.iter("figure") if text(figure.find("h3/span")) == title]
        return dict(tip.get("data-tip").split("\n") for tip in figure.iterfind(".//i[@data-tip]"))


def _without(element, tag):
    whole, part = text(element), element.find(f".//{tag}")
    return whole if part is None else whole.removesuffix(text(part)).strip()
