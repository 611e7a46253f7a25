"""How many distinct rows of a feed each day's stored logs hold, however often and in whatever files they came.

Each count is saved with a digest of its files. So a night reads only new files, and the count is still known after
`privacy.keep_days` has dropped the rows.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from zoneinfo import ZoneInfo

import pandas as pd

from serpmart.base.days import MINUTE, day_end, day_range, day_start, local_day
from serpmart.base.digests import digest_of
from serpmart.base.durable import read_json, write_json
from serpmart.engines import Engine
from serpmart.engines.sql import is_in
from serpmart.storage.ledger import RawFileSpan, Snapshot
from serpmart.storage.raw import LOG_TABLES
from serpmart.workspace import Workspace

# In every zone, midnight is at the start of a UTC quarter of an hour.
_QUARTER = 15 * MINUTE


@dataclass(frozen=True)
class _Feed:
    log: str
    # Rows that are alike in these count as one.
    key: str
    kinds: tuple[str, ...] = ()


_CLICK = """event_id, type, item_id, search_id, user_id, client_id,
    case when event_id is null then fields_key end as fields, case when event_id is null then logged_us end as at_us"""
# An order's lines, or a run of bookmarks, are one decision of one person.
_VISIT = "user_id, client_id, session_id, order_id, start_us"
_PAGE = "serp_id, user_id, client_id, filters, sort"
_FEEDS = {
    "searches": _Feed("searches", _PAGE),
    # The pages that have any. An impression needn't have a time, so it is counted on its page's day.
    "impressions": _Feed("searches", _PAGE),
    "clicks": _Feed("events", _CLICK, ("click",)),
    "actions": _Feed("events", _VISIT, ("action",)),
    "conversions": _Feed("events", _VISIT, ("conversion",)),
    "payments": _Feed("events", _VISIT, ("conversion", "refund")),
}


class Volumes:
    def __init__(self, workspace: Workspace, snapshot: Snapshot, engine: Engine, feed: str) -> None:
        self._workspace, self._engine, self._name, self._feed = workspace, engine, feed, _FEEDS[feed]
        self._zone = workspace.settings.zone
        self._types = {name for name, kind in workspace.settings.events.by_type().items() if kind in self._feed.kinds}
        by_log: dict[str, dict[date, list[RawFileSpan]]] = defaultdict(dict)
        for piece in snapshot.pieces:
            if piece.input in (feed, self._feed.log) and (piece.input != "events" or self._types_in(piece)):
                for day in day_range(local_day(piece.first_us, self._zone), local_day(piece.last_us, self._zone)):
                    by_log[piece.input].setdefault(day, []).append(piece)
        # The days that may have any.
        self.pieces = by_log[self._feed.log]
        if feed == "impressions":
            self.pieces = {day: pieces + self.pieces.get(day, []) for day, pieces in by_log[feed].items()}

    def on(self, days: Collection[date]) -> dict[date, int]:
        record = self._workspace.state / f"volumes-{self._name}.json"
        digests, kept = {day: self.digest(day) for day in days}, read_json(record) or {}
        if uncounted := [day for day in days if digests[day] not in kept.get(str(day), {})]:
            counts = self._count(uncounted)
            counted = {str(day): {digests[day]: counts.get(day, 0)} for day in uncounted}
            with self._workspace.lock("volumes"):
                write_json(record, (read_json(record) or {}) | counted)
            kept |= counted
        return {day: kept[str(day)][digests[day]] for day in days}

    def digest(self, day: date) -> str:
        pieces = self.pieces.get(day, [])
        files = sorted({piece.path.name for piece in pieces})
        names = sorted({name for piece in pieces for name in self._types_in(piece)})
        return digest_of((self._zone.key, self._feed.key, files, names))

    def rows(self, days: Collection[date]) -> str:
        """A query of the feed's stored rows of these days, each with its metric_date."""
        self._engine.put("counted_quarters", _quarters(days, self._zone))
        where = is_in("type", sorted(self._types)) if self._feed.kinds else "true"
        if self._name == "impressions":
            where = f"search_id in (select search_id from {self._attach('impressions', days)})"
        return f"""
            select * from {self._attach(self._feed.log, days)}
            join counted_quarters on has_zone = is_zoned and logged_us - logged_us % {_QUARTER} = start_us
            where {where}"""

    def _types_in(self, piece: RawFileSpan) -> set[str]:
        return self._types.intersection(piece.event_types)

    def _attach(self, log: str, days: Collection[date]) -> str:
        files = sorted({piece.path for day in days for piece in self.pieces.get(day, []) if piece.input == log})
        self._engine.attach(LOG_TABLES[log], files, f"stored_{log}")
        return f"stored_{log}"

    def _count(self, days: Collection[date]) -> dict[date, int]:
        found = self._engine.frame(f"""
            select metric_date, count(*) as volume
            from (select distinct metric_date, {self._feed.key} from ({self.rows(days)}) as stored) as once
            group by metric_date""")
        return dict(zip(found.metric_date, found.volume.tolist(), strict=True))


def _quarters(days: Iterable[date], zone: ZoneInfo) -> pd.DataFrame:
    """Each quarter of an hour of these days. A time without a zone is stored as if it were in UTC."""
    rows = [
        (day, is_zoned, start)
        for day in days
        for is_zoned, clock in ((True, zone), (False, ZoneInfo("UTC")))
        for start in range(day_start(day, clock), day_end(day, clock), _QUARTER)
    ]
    return pd.DataFrame(rows, columns=["metric_date", "is_zoned", "start_us"])
