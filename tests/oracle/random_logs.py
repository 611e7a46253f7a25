"""Small, awkward logs: a few users whose rows crowd the edges of every rule."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from tests.oracle.logs import NIL_UUID

TIMEZONE = "Europe/Berlin"
BOT_SERPS_PER_DAY = 30
SETTINGS = {
    "timezone": TIMEZONE,
    "definitions": {"bot_serps_per_day": BOT_SERPS_PER_DAY},
    "audit": {"unmatched_click_share": 1},
}

# The clocks go forward on the third day.
_MIDNIGHTS = [datetime(2026, 3, day, tzinfo=ZoneInfo(TIMEZONE)).astimezone(UTC) for day in range(27, 32)]
_HOUR = 3600
_SHORT_GAPS = [0, 0, 1, 2, 3, 4, 10, 29, 30, 31, 120]
_LONG_GAPS = [299, 300, 301, 1799, 1800, 1801, 2 * _HOUR, 2 * _HOUR + 1]
_DELAYS = [-301, -300, -2, 1800, 1801, 12 * _HOUR, 23 * _HOUR, 24 * _HOUR, 24 * _HOUR + 1]
_RESENT_AFTER = [0, 1, 2, 30, 24 * _HOUR + 1, 7 * 24 * _HOUR, 7 * 24 * _HOUR + 1]
_QUERIES = ["shoes", "shoes", "shoes", "ＳＨＯＥＳ ", "sh", "red shoe", "h", "hat", "ぼうし", "帽子", None]
_AGENTS = ["Googlebot/2.1", "okhttp/4.12.0"]
_ITEMS = ["A", "B", "C", "D", "E", "007", "7"]
_PARENTS = {"A-red": "A", "B-red": "B"}
_TYPES = ["click"] * 5 + ["TAP", "like", "add_to_cart", "purchase", "purchase", "filter", "page_exit", "hover"]


def random_logs(seed, groups):
    """Each group has users and surfaces of its own, so that one run of the pipeline tries many cases."""
    logs = {"searches": [], "events": [], "impressions": []}
    for number in range(groups):
        _Group(f"g{number}", random.Random(f"{seed} {number}"), logs).act()
    items = [{"item_id": item, "parent_item_id": _PARENTS.get(item)} for item in [*_ITEMS, *_PARENTS]]
    return logs | {"items": items}


class _Group:
    def __init__(self, name, chance, logs):
        self.name, self.chance, self.logs = name, chance, logs
        self.serps = []
        self.moments = set()
        self.numbers = count()
        self.has_seconds = self.often(0.9)

    def act(self):
        for _ in range(5):
            lead = self.pick([0, 3, 40, 600, 2 * _HOUR, -11 * _HOUR])
            self.burst(self.pick(_MIDNIGHTS) - timedelta(seconds=lead))
        if self.often(0.25):
            self.never_rest(self.pick(_MIDNIGHTS[:3]) + timedelta(hours=self.chance.randrange(24)))
        if self.often(0.15):
            self.flood(self.pick(_MIDNIGHTS))
        if self.often(0.3):
            self.share_one_id(self.pick(_MIDNIGHTS) - timedelta(seconds=self.pick([2, 2 * _HOUR])))
        if self.often(0.1):
            self.share_one_client(self.pick(_MIDNIGHTS) + timedelta(hours=9))

    def pick(self, choices):
        return self.chance.choice(choices)

    def often(self, share):
        return self.chance.random() < share

    def maybe(self, share, **fields):
        return fields if self.often(share) else {}

    def new_id(self):
        """Ids don't grow with time, so ties are broken either way."""
        return f"{self.name}-{self.chance.randrange(100):02}-{next(self.numbers)}"

    def who(self, person):
        user, client = f"{self.name}-user{person}", f"{self.name}-client{person}"
        return self.pick(
            [{"user_id": user}] * 4
            + [{"user_id": user, "client_id": client}] * 2
            + [{"client_id": client}, {"user_id": "guest", "client_id": client}, {"user_id": "0"}, {}]
            + [{"client_id": self.pick([NIL_UUID, "Unknown"])}]
            + [{"user_id": user, "session_id": f"{self.name}-visit{person}"}, {"session_id": f"{self.name}-visit"}]
        )

    def burst(self, now):
        person = self.pick("ab")
        for _ in range(self.chance.randrange(4, 16)):
            now += timedelta(seconds=self.pick(_LONG_GAPS if self.often(0.15) else _SHORT_GAPS))
            who = self.who(person if self.often(0.9) else "c")
            if not self.serps or self.often(0.45):
                self.search(now, who)
            else:
                self.event(now, who)

    def never_rest(self, start):
        who = {"user_id": f"{self.name}-kiosk"} | self.maybe(0.4, session_id=f"{self.name}-kiosk-visit")
        for step in range(self.pick([55, 110, 160])):
            now = start + timedelta(minutes=29 * step)
            if step % 4 == 0:
                self.search(now, who)
            else:
                self.event(now, who, may_be_delayed=False)

    def flood(self, midnight):
        who = {"user_id": f"{self.name}-scraper"}
        for step in range(-3, BOT_SERPS_PER_DAY + self.pick([0, 1])):
            self.search(midnight + timedelta(minutes=step), who)

    def share_one_id(self, start):
        """Several people, one search id and one event id, as where a cached page holds them."""
        row = {"search_id": self.new_id(), "surface": self.name}
        click = {"type": "click", "event_id": self.new_id(), "search_id": row["search_id"]}
        for number in range(4):
            who = {"user_id": f"{self.name}-sharer{number}"}
            now = start + timedelta(seconds=self.pick([0, 0, 5, 23 * _HOUR]))
            shown = {"query": self.pick(["tea", "tea", "coffee"]), "item_ids": self.chance.choices(_ITEMS, k=3)}
            self.log("searches", row | shown | who, "searched_at", now)
            if self.often(0.6):
                self.log(
                    "events", click | {"item_id": self.pick(_ITEMS)} | who, "occurred_at", now + timedelta(seconds=9)
                )

    def share_one_client(self, start):
        for number in range(self.pick([10, 11])):
            for step, who in enumerate([{"user_id": f"{self.name}-customer{number}"}, {}]):
                now = start + timedelta(minutes=5 * number + step)
                self.search(now, who | {"client_id": f"{self.name}-terminal"})

    def search(self, now, who):
        row = {"search_id": self.new_id(), "surface": self.name + self.pick(["", "", "", "", "-slot"])}
        row |= {"query": self.pick(_QUERIES)} | self.maybe(0.1, filters="red") | self.maybe(0.1, sort="price")
        if self.serps and self.often(0.35):
            _, earlier = self.pick(self.serps[-3:])
            row = {name: earlier.get(name) for name in ("surface", "query", "filters", "sort")}
            row |= {"search_id": self.new_id(), "page": self.pick([2, 2, 3])}
            row |= self.maybe(0.15, offset=self.pick([4, 10]))
        row |= self.maybe(0.4, page_size=5) | self.maybe(0.5, total_hits=self.pick([0, 3, 40, 41]))
        row |= self.maybe(0.06, is_failed=True) | self.maybe(0.1, user_agent=self.pick(_AGENTS))
        items = self.chance.choices(_ITEMS, k=self.pick([0, 1, 3, 4, 4]))
        if self.often(0.85):
            row |= {"item_ids": items} | self.reused_id(now)
        elif self.often(0.7):
            first = self.pick([1, 1, 21]) if row.get("page") else 1
            self.logs["impressions"] += [
                {"search_id": row["search_id"], "position": place, "item_id": item, "is_viewed": self.often(0.7)}
                for place, item in enumerate(items, first)
            ]
        self.serps.append((now, row))
        self.log("searches", row | who, "searched_at", now)

    def reused_id(self, now):
        """The order of two pages with one id and one time is left open, so they are never made."""
        listed = [row["search_id"] for _, row in self.serps[-6:] if "item_ids" in row]
        free = [search_id for search_id in listed if (search_id, self.as_logged(now)) not in self.moments]
        return self.maybe(0.3, search_id=self.pick(free)) if free else {}

    def event(self, now, who, may_be_delayed=True):
        served, serp = self.pick(self.serps[-3:])
        kind = self.pick(_TYPES)
        item = self.pick(serp["item_ids"] if serp.get("item_ids") and self.often(0.8) else _ITEMS)
        if may_be_delayed and self.often(0.2):
            now = served + timedelta(seconds=self.pick(_DELAYS))
        row = {"type": kind, "item_id": item, "event_id": self.new_id()} | who
        row |= self.maybe(0.55, search_id=serp["search_id"] if self.often(0.95) else "unknown")
        row |= self.maybe(0.3, position=self.pick([1, 2, 6, 12]))
        if kind == "purchase":
            row |= {"order_id": self.pick([row["event_id"]] * 5 + ["unknown"]), "revenue": self.pick([100, 250.25])}
            self.more_lines(row, now)
        if kind in ("click", "page_exit"):
            row |= self.maybe(0.3, dwell_ms=self.pick([0, 29_999, 30_000, 90_000]))
        if self.has_seconds and self.often(0.15):
            # A moment of its own, as the order of two events without ids is left open too.
            row["event_id"], now = None, now + timedelta(milliseconds=next(self.numbers) % 999 + 1)
        self.log("events", row, "occurred_at", now)
        if kind == "click":
            self.follow_up(row, now, who)

    def more_lines(self, line, now):
        """The order's other lines, and the same line from a reloaded receipt."""
        self.log("events", line | {"item_id": self.pick(list(_PARENTS))}, "occurred_at", now)
        if self.often(0.2):
            self.log("events", line | {"revenue": 80}, "occurred_at", now)
        if self.often(0.3):
            again = (
                line
                | {"event_id": self.new_id()}
                | self.maybe(0.3, user_id=self.pick([None, f"{self.name}-other"]), client_id=None)
            )
            self.log("events", again, "occurred_at", now + timedelta(seconds=self.pick(_RESENT_AFTER)))

    def follow_up(self, click, now, who):
        for kind, share in (("page_exit", 0.4), ("add_to_cart", 0.15), ("purchase", 0.25)):
            if self.often(share):
                row = {"type": kind, "item_id": click["item_id"], "event_id": self.new_id()} | who
                row |= {"order_id": row["event_id"], "revenue": 40} if kind == "purchase" else {}
                row |= self.maybe(0.3, search_id=click.get("search_id"))
                delay = self.pick(_SHORT_GAPS if self.often(0.75) else _DELAYS[3:])
                self.log("events", row, "occurred_at", now + timedelta(seconds=delay))

    def as_logged(self, moment):
        return moment if self.has_seconds else moment.replace(second=0, microsecond=0)

    def log(self, name, row, time_column, now):
        """Some rows are sent again: as they were, later that day, or too late to be repeats."""
        repeats = [self.pick([0, 0, 5, 1800, 1801, 12 * _HOUR, 24 * _HOUR, 24 * _HOUR + 1])] if self.often(0.08) else []
        if name == "searches" and "item_ids" not in row:
            repeats = []  # impressions without times can't say which of two pages they belong to
        for delay in [0, *repeats]:
            moment = self.as_logged(now + timedelta(seconds=delay))
            if name == "searches":
                self.moments.add((row["search_id"], moment))
            self.logs[name].append(row | {time_column: moment.isoformat()})
