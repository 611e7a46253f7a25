"""Logged rows as plain objects: cleaned, without repeats, in order, each with its user."""

import unicodedata
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

DAY = timedelta(hours=24)
REPEAT_WINDOWS = {"serp": timedelta(minutes=30), "conversion": DAY, "refund": DAY}
ORDER_REPEAT = timedelta(days=7)
ONE_ORDER = timedelta(seconds=1)
NIL_UUID = "00000000-0000-0000-0000-000000000000"
PLACEHOLDERS = {"guest", "anonymous", "unknown", "null", "undefined", "0", "-1", NIL_UUID}
MOST_ACCOUNTS_OF_A_CLIENT = 10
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
        _place(serp, serp.searched_at, zone)
        request = (serp.surface, serp.page, serp.query, serp.filters, serp.sort)
        serp.key = (serp.search_id, *request, serp.logged_user, serp.user_agent)
    return _without_repeats(serps)


def read_events(rows, zone):
    events = [Row(**row) for row in rows]
    for event in events:
        event.type = event.type.lower()
        event.kind, event.id = _KIND_OF.get(event.type), event.event_id
        all_fields = frozenset((name, value) for name, value in vars(event).items() if value is not None)
        _place(event, event.occurred_at, zone)
        event.order_name = _real(event.order_id) if event.kind in ("conversion", "refund") else None
        event.line = (event.type, event.order_id, event.item_id, event.line_id, event.quantity, event.revenue)
        named = (event.event_id, event.search_id, event.logged_user, *event.line)
        event.key = named if event.event_id or event.order_name else all_fields
    lines = group(events, lambda event: event.line if event.kind == "conversion" and event.order_name else None)
    resent = {line for alike in lines.values() for line in alike if any(_resends(line, other) for other in alike)}
    return [event for event in _without_repeats(events) if event not in resent]


def _resends(line, other):
    is_of_another_account = line.user_id and other.user_id and line.user_id != other.user_id
    return ONE_ORDER < line.at - other.at <= ORDER_REPEAT and not is_of_another_account


def _real(logged_id):
    return None if (logged_id or "").lower() in PLACEHOLDERS else logged_id


def _place(row, logged, zone):
    row.user_id, row.client_id, row.session_id = _real(row.user_id), _real(row.client_id), _real(row.session_id)
    row.logged_user = row.user_id or row.client_id or row.session_id
    moment = datetime.fromisoformat(logged)
    row.at = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    row.day = row.at.astimezone(zone).date()
    row.has_seconds = bool(row.at.second or row.at.microsecond)
    ties = (row.item_id, row.query, row.surface, row.logged_user, row.filters, row.sort)
    row.order = (row.at, _AT_EQUAL_TIMES.get(row.kind, 4), row.id or "", row.page or 0, *(tie or "" for tie in ties))


def in_order(rows):
    return sorted(rows, key=lambda row: row.order)


def _without_repeats(rows):
    kept, seen = [], defaultdict(list)
    for row in in_order(rows):
        window = REPEAT_WINDOWS.get(row.kind, DAY / 2)
        if not any(
            row.at - earlier.at <= window and (row.is_failed or not earlier.is_failed) for earlier in seen[row.key]
        ):
            kept.append(row)
        seen[row.key].append(row)
    return kept


def name_users(rows):
    for of_client in group(rows, lambda row: row.client_id and (row.client_id, row.day)).values():
        if len({row.user_id for row in of_client} - {None}) > MOST_ACCOUNTS_OF_A_CLIENT:
            for row in of_client:
                row.client_id = None
    logins = group(in_order(rows), lambda row: row.client_id if row.user_id else None)
    for row in rows:
        row.user = row.user_id or _nearest_login(row, logins[row.client_id]) or row.client_id or row.session_id


def _nearest_login(row, logins):
    near = [login for login in logins if abs(login.at - row.at) <= DAY]
    return min(near, key=lambda login: abs(login.at - row.at)).user_id if near else None
