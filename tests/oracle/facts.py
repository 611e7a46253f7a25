"""The definitions, one loop each, over all the logs at once. Shares nothing with the pipeline."""

import re
import unicodedata
from collections import Counter
from datetime import datetime, time, timedelta
from string import ascii_lowercase
from zoneinfo import ZoneInfo

from tests.oracle.logs import DAY, Row, group, in_order, name_users, read_events, read_serps

SKEW = timedelta(minutes=5)
WINDOW = timedelta(hours=24)
SESSION_GAP = timedelta(minutes=30)
PAGING = timedelta(hours=2)
TYPING = timedelta(seconds=3)
KEYSTROKE = timedelta(milliseconds=100)
SATISFIED = timedelta(seconds=30)


class Facts:
    def __init__(self, logs, timezone="UTC", bot_serps_per_day=1000):
        """`logs` has lists of dicts: searches, events and, if any, impressions and items."""
        self.zone = ZoneInfo(timezone)
        self.serps = read_serps(logs["searches"], self.zone)
        self.events = read_events(logs["events"], self.zone)
        self._parents = {item["item_id"]: item.get("parent_item_id") for item in logs.get("items", [])}
        name_users(self.serps + self.events)
        self._serps_by_id = group(self.serps, lambda serp: serp.search_id)
        self._serps_by_user = group(self.serps, lambda serp: serp.user)

        self._list_items(logs.get("impressions", []))
        self._credit_events()
        self._flag_serps(bot_serps_per_day)
        self._join_pages()
        self._place_items()
        self._place_events()
        self._find_sessions()
        self._time_clicks()
        self._find_unknowns()

    def of_kind(self, *kinds):
        return [event for event in self.events if event.kind in kinds]

    def horizon(self, day):
        """Nothing later than this changes a day."""
        midnight = datetime.combine(day + timedelta(days=1), time(), self.zone)
        return midnight.astimezone(ZoneInfo("UTC")) + WINDOW

    def _list_items(self, impressions):
        logged = group({(row["search_id"], row["position"]): Row(**row) for row in impressions}.values(), _search_id)
        for serp in self.serps:
            if serp.item_ids is not None:
                serp.shown = [Row(item_id=item, position=place) for place, item in enumerate(serp.item_ids, 1)]
            elif logged[serp.search_id]:
                serp.shown = sorted(logged[serp.search_id], key=lambda impression: impression.position)
            serp.items = [impression.item_id for impression in serp.shown or []]
            serp.length = None if serp.shown is None else len(serp.shown)
            hits = serp.length if serp.total_hits is None else serp.total_hits
            serp.is_zero_hit = None if hits is None else hits == 0

    def _credit_events(self):
        latest_touch = {}
        for event in self.events:
            if event.kind in (None, "refund"):
                named = self._named_serp(event)
                event.user = event.user or (named and named.user)
                continue
            if event.search_id:
                event.serp, event.attribution = self._named_serp(event), "search_id"
            elif event.kind in ("action", "conversion"):
                items = (event.item_id, self._parents.get(event.item_id))
                touches = in_order(filter(None, [latest_touch.get((event.user, item)) for item in items]))
                if touches and event.at - touches[-1].serp.at <= WINDOW:
                    event.serp, event.attribution = touches[-1].serp, "last_touch"
            if not event.search_id and not event.serp and event.kind in ("click", "action"):
                event.serp, event.attribution = self._serp_that_showed(event), "shown"
            if event.serp:
                event.user = event.user or event.serp.user
                event.serp.has_event = True
                if event.kind in ("click", "action") and event.user and event.item_id:
                    latest_touch[event.user, event.item_id] = event

    def _named_serp(self, event):
        named = [serp for serp in self._serps_by_id[event.search_id] if -SKEW <= event.at - serp.at <= WINDOW]
        named = [serp for serp in named if event.user and serp.user == event.user] or named
        for serps in ([serp for serp in named if event.item_id in serp.items], named):
            if earlier := [serp for serp in serps if serp.at <= event.at]:
                return earlier[-1]
            if serps:
                return serps[0]
        return None

    def _serp_that_showed(self, event):
        recent = [serp for serp in self._serps_by_user[event.user] if timedelta() <= event.at - serp.at <= SESSION_GAP]
        return next((serp for serp in reversed(recent) if event.item_id in serp.items), None)

    def _flag_serps(self, bot_serps_per_day):
        per_day = Counter((serp.user, serp.day) for serp in self.serps if serp.user)
        next_successful = {}
        for serp in reversed(self.serps):
            following = next_successful.get((serp.user, serp.surface))
            if serp.query and following and following.typed != serp.typed and following.at - serp.at <= TYPING:
                serp.is_replaced, serp.is_edited = True, _is_edit(serp, following)
            if serp.user and not serp.is_failed:
                next_successful[serp.user, serp.surface] = serp
        for serp in self.serps:
            own = self._serps_by_user[serp.user] if serp.is_replaced else []
            near = [other for other in own if other.surface == serp.surface and abs(other.at - serp.at) <= TYPING]
            is_typing = any(other.is_edited and other.at <= serp.at for other in near)
            is_timed = any(other.has_seconds for other in near)
            serp.is_superseded = serp.page == 1 and not serp.has_event and is_typing and is_timed
            serp.is_failed = bool(serp.is_failed)
            serp.is_bot = "Googlebot" in (serp.user_agent or "") or per_day[serp.user, serp.day] > bot_serps_per_day
            serp.is_counted = not (serp.is_failed or serp.is_bot or serp.is_superseded)

    def _join_pages(self):
        def request(serp):
            return serp.surface, serp.query, serp.filters, serp.sort

        for serp in self.serps:
            # The user's own pages come last, and so are preferred.
            related = self._serps_by_id[serp.search_id] + self._serps_by_user[serp.user] if serp.page > 1 else []
            firsts = [
                first
                for first in related
                if first.page == 1 and first.is_counted
                if request(first) == request(serp) and timedelta() <= serp.at - first.at <= PAGING
            ]
            serp.first = firsts[-1] if firsts else serp
            serp.search_date = serp.first.day

    def _place_items(self):
        for serp in self.serps:
            serp.start = _start(serp)
            shown = serp.shown or []
            if serp.item_ids is not None or any(impression.position <= serp.start for impression in shown):
                for impression in shown:
                    impression.position += serp.start

    def _place_events(self):
        for event in self.events:
            if event.serp and event.at > self.horizon(event.serp.search_date):
                event.serp = None
            if not event.serp:
                event.attribution = "none"
                continue
            items = (event.item_id, self._parents.get(event.item_id))
            listed = [shown for item in items for shown in event.serp.shown or [] if shown.item_id == item]
            own = event.position and _across_pages(event.position, event.serp)
            listed.sort(key=lambda shown: (shown.item_id, shown.position) != (event.item_id, own))
            event.position = listed[0].position if listed else own
            event.is_listed = bool(listed)
            if listed and event.kind == "click":
                listed[0].is_clicked = True

    def _find_unknowns(self):
        """What a day and surface can't show: short clicks without seconds, clicked items without matching ids."""
        served = group(self.serps, lambda serp: (serp.day, serp.surface))
        credited = group(
            self.of_kind("click"), lambda click: click.serp and (click.serp.search_date, click.serp.surface)
        )
        self.without_seconds, self.without_items = set(), set()
        for place, events in credited.items():
            if not any(row.has_seconds for row in events + served[place]):
                self.without_seconds.add(place)
                for event in events:
                    event.is_short_click = None
            clicks = [event for event in events if event.serp.items]
            if len(clicks) >= 5 and sum(click.is_listed for click in clicks) <= len(clicks) / 10:
                self.without_items.add(place)
        for serp in self.serps:
            for shown in serp.shown or []:
                is_known = (serp.search_date, serp.surface) not in self.without_items
                shown.is_clicked = bool(shown.is_clicked) if is_known else None

    def _find_sessions(self):
        rows = in_order(self.serps + self.events)
        for user, activity in group(rows, lambda row: row.user).items():
            self._cut_sessions(activity, SESSION_GAP, ("user", user))
        for session_id, activity in group(self.serps, lambda serp: serp.session_id).items():
            self._cut_sessions(activity, DAY, ("logged", session_id))

    def _cut_sessions(self, activity, gap, name):
        began = previous = activity[0].at
        for row in activity:
            began = row.at if row.at - previous > gap else began
            row.session = (name, began, row.day if row.at - began >= DAY else None)
            previous = row.at

    def _time_clicks(self):
        latest_click = {}
        for event in self.events:
            visit = (event.user or event.search_id, event.item_id)
            if event.kind == "click":
                event.dwell_seconds = None if event.dwell_ms is None else event.dwell_ms / 1000
                latest_click[visit] = event
            elif event.kind == "exit" and visit[0] and (click := latest_click.pop(visit, None)):
                elapsed = (event.at - click.at).total_seconds()
                is_in_time = event.at <= min(click.at + WINDOW, self.horizon(metric_date(click)))
                if click.dwell_seconds is None and is_in_time:
                    click.dwell_seconds = elapsed if event.dwell_ms is None else event.dwell_ms / 1000

        following = {}
        for row in reversed(in_order(self.serps + self.of_kind("click"))):
            if row.kind == "click":
                then = following.get(row.user)
                row.is_short_click = bool(then and then - row.at < SATISFIED and then <= self.horizon(metric_date(row)))
            if row.user:
                following[row.user] = row.at


def metric_date(event):
    return event.serp.search_date if event.serp else event.day


def _search_id(row):
    return row.search_id


def _is_edit(serp, following):
    old, new = serp.query, following.query or ""
    if new and (new.startswith(old) or old.startswith(new)):
        return True
    if re.search("[0-9]{12}", old):
        return True
    if following.at - serp.at < KEYSTROKE:
        return False
    word_starts = [0] + [place + 1 for place, letter in enumerate(new) if letter == " "]
    if any(new.startswith(old[:3], place) for place in word_starts):
        return True
    if len(serp.typed) == 1 and not unicodedata.name(serp.typed).startswith("CJK"):
        return True
    converted = unicodedata.normalize("NFKC", serp.typed).rstrip(ascii_lowercase + "ー")
    return bool(converted) and unicodedata.name(converted[-1]).startswith("HIRAGANA LETTER")


def _start(serp):
    if serp.offset is not None:
        return serp.offset
    if serp.first is serp:
        return (serp.page - 1) * (serp.page_size or serp.length or 0)
    length = serp.first.length
    if length is None:
        length = serp.page_size or serp.first.page_size or serp.length or 0
    return length + (serp.page - 2) * (serp.page_size or length)


def _across_pages(position, serp):
    return position if position > serp.start else serp.start + position
