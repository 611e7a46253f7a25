"""Logged rows as plain objects: cleaned, without repeats, in order, each with its user."""

import unicodedata
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

DAY = timedelta(hours=24)
PLACEHOLDERS = {"guest", "anonymous", "null", "undefined", "0", "-1"}
KINDS = {
    "click": ["click", "tap", "item_click", "click_through", "select_item"],
    "action": ["like", "comment", "bookmark", "share", "add_to_cart"],
    "conversion": ["purchase", "conversion"],
    "refund": ["refund"],
    "refine": ["filter", "sort"],
    "exit": ["page_exit", "dwell"],
}
_KIND_OF = {name: kind for kind, names in KINDS.items() for name in names}
_AT_EQUAL_TIMES = {"serp": 0, "click": 1, "action": 2, "conversion": 3}


class Row(SimpleNamespace):
    """A field that wasn't logged or set is None."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __getattr__(self, name):
        return None


def group(rows, key):
    """Rows whose key is None join nothing."""
    groups = defaultdict(list)
    for row in rows:
        if key(row) is not None:
            groups[key(row)].append(row)
    return groups


def read_serps(rows, zone):
    serps = [Row(**row) for row in rows]
    for serp in serps:
        serp.kind, serp.id = "serp", serp.search_id
        serp.surface, serp.page = serp.surface or "search", serp.page or 1
        serp.typed = serp.query or None
        serp.query = " ".join(unicodedata.normalize("NFKC", serp.query or "").lower().split()) or None
        serp.key = (serp.search_id, serp.surface, serp.page, serp.query)
        _place(serp, serp.searched_at, zone)
    return _without_repeats(serps)


def read_events(rows, zone):
    events = [Row(**row) for row in rows]
    for event in events:
        event.type = event.type.lower()
        event.kind, event.id = _KIND_OF.get(event.type), event.event_id
        all_fields = frozenset((name, value) for name, value in vars(event).items() if value is not None)
        event.key = (event.event_id, event.type, event.item_id) if event.event_id else all_fields
        _place(event, event.occurred_at, zone)
    return _without_repeats(events)


def _place(row, logged, zone):
    moment = datetime.fromisoformat(logged)
    row.at = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    row.day = row.at.astimezone(zone).date()
    row.order = (row.at, _AT_EQUAL_TIMES.get(row.kind, 4), row.id or "", row.page or 0, row.item_id or "")


def in_order(rows):
    return sorted(rows, key=lambda row: row.order)


def _without_repeats(rows):
    kept, seen = [], defaultdict(list)
    for row in in_order(rows):
        if not any(
            row.at - earlier.at <= DAY and (row.is_failed or not earlier.is_failed) for earlier in seen[row.key]
        ):
            kept.append(row)
        seen[row.key].append(row)
    return kept


def name_users(rows):
    for row in rows:
        for name in ("user_id", "client_id", "session_id"):
            if (getattr(row, name) or "").lower() in PLACEHOLDERS:
                setattr(row, name, None)
    logins = group(in_order(rows), lambda row: row.client_id if row.user_id else None)
    for row in rows:
        row.user = row.user_id or _nearest_login(row, logins[row.client_id]) or row.client_id or row.session_id


def _nearest_login(row, logins):
    near = [login for login in logins if abs(login.at - row.at) <= DAY]
    return min(near, key=lambda login: abs(login.at - row.at)).user_id if near else None
