"""How many distinct searches or clicks each day's stored logs hold, however often and in whatever files they came.

A count is kept with a digest of the files that it is of. So a night reads only what is new, and a count outlives the
rows that `privacy.keep_days` drops.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from zoneinfo import ZoneInfo

import pandas as pd

from serpmart.days import MINUTE, day_end, day_range, day_start, local_day
from serpmart.durable import read_json, write_json
from serpmart.engines import Engine
from serpmart.engines.sql import is_in
from serpmart.ledger import Piece, Snapshot
from serpmart.raw import LOG_TABLES
from serpmart.workspace import Workspace

# No zone's midnight cuts a quarter of an hour.
_QUARTER = 15 * MINUTE
# What a row and its repeats have in common.
_KEYS = {
    "searches": "serp_id",
    "events": """case when event_id is null then fields_key else xxhash64(event_id) end as event, type, item_id,
        case when event_id is null then logged_us end as event_us""",
}


class Volumes:
    """Of `searches`, or of the clicks among `events`."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, engine: Engine, log: str) -> None:
        self._workspace, self._engine, self._log = workspace, engine, log
        self._zone = workspace.settings.zone
        self._click_names = {name for name, kind in workspace.settings.events.by_type().items() if kind == "click"}
        # The days that may have any.
        self.pieces: dict[date, list[Piece]] = defaultdict(list)
        for piece in snapshot.pieces:
            if piece.input == log and (log == "searches" or self._click_names.intersection(piece.event_types)):
                for day in day_range(local_day(piece.first_us, self._zone), local_day(piece.last_us, self._zone)):
                    self.pieces[day].append(piece)

    def on(self, days: Collection[date]) -> dict[date, int]:
        record = self._workspace.state / f"volumes-{self._log}.json"
        digests, kept = {day: self._digest(day) for day in days}, read_json(record) or {}
        if uncounted := [day for day in days if digests[day] not in kept.get(str(day), {})]:
            counts = self._count(uncounted)
            counted = {str(day): {digests[day]: counts.get(day, 0)} for day in uncounted}
            with self._workspace.lock("volumes"):
                write_json(record, (read_json(record) or {}) | counted)
            kept |= counted
        return {day: kept[str(day)][digests[day]] for day in days}

    def _digest(self, day: date) -> str:
        files = sorted({piece.path.name for piece in self.pieces[day]})
        names = sorted(self._click_names.intersection(name for piece in self.pieces[day] for name in piece.event_types))
        return hashlib.sha256(repr((self._zone.key, files, names)).encode()).hexdigest()[:16]

    def _count(self, days: Collection[date]) -> dict[date, int]:
        files = sorted({piece.path for day in days for piece in self.pieces[day]})
        self._engine.attach(LOG_TABLES[self._log], files, "counted_rows")
        self._engine.put("counted_quarters", _quarters(days, self._zone))
        found = self._engine.frame(f"""
            select metric_date, count(*) as volume
            from (
                select distinct metric_date, {_KEYS[self._log]}
                from counted_rows
                join counted_quarters on has_zone = is_zoned and logged_us - logged_us % {_QUARTER} = start_us
                where {"true" if self._log == "searches" else is_in("type", sorted(self._click_names))}
            ) as once
            group by metric_date""")
        return dict(zip(found.metric_date, found.volume.tolist(), strict=True))


def _quarters(days: Iterable[date], zone: ZoneInfo) -> pd.DataFrame:
    """A time without a zone is stored as if its wall clock were UTC's."""
    rows = [
        (day, is_zoned, start)
        for day in days
        for is_zoned, clock in ((True, zone), (False, ZoneInfo("UTC")))
        for start in range(day_start(day, clock), day_end(day, clock), _QUARTER)
    ]
    return pd.DataFrame(rows, columns=["metric_date", "is_zoned", "start_us"])
