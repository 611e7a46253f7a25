"""Usual volumes, from earlier days. They come from the stored logs, so they don't depend on what is published."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from statistics import median

from serpmart.audit.chance import Forecast
from serpmart.audit.volumes import Volumes
from serpmart.engines import Engine
from serpmart.storage.ledger import Snapshot
from serpmart.workspace import Workspace

_DAYS_COMPARED = 14
# A shop may stop logging these. But it can't do without clicks or impressions, so those are expected until they return.
_OPTIONAL_FEEDS = ("actions", "conversions")


class Usual:
    def __init__(self, workspace: Workspace, snapshot: Snapshot, engine: Engine) -> None:
        self.volumes = lambda feed: Volumes(workspace, snapshot, engine, feed)
        self._searches = self.volumes("searches")

    def requests(self, days: Sequence[date]) -> dict[date, float]:
        """The median requests of the latest earlier days, for each day that has at least three earlier days."""
        searches = history(self._searches, days)
        earlier = {day: _latest_before(searches, day) for day in days}
        return {day: median(searches[d] for d in before) for day, before in earlier.items() if len(before) >= 3}

    def forecasts(self, feed: str, pages: dict[date, int]) -> dict[date, Forecast]:
        """Predict each day's count from its pages and the latest earlier days that have searches.

        For a feed that is not optional, those days end with the last one that had it, however long ago that was.
        """
        counts, is_optional = history(self.volumes(feed), pages), feed in _OPTIONAL_FEEDS
        filled = {day: before for day in pages if (before := _latest_before(counts, day))}
        if is_optional:
            ends = {day: day for day, before in filled.items() if len(before) > 1}  # one day may be a campaign
        else:
            ends = {day: before[-1] + timedelta(days=1) for day, before in filled.items()}
        searches, forecasts = history(self._searches, ends.values()), {}
        for day, end in ends.items():
            found = {other: counts[other] if other in filled[day] else 0 for other in _latest_before(searches, end)}
            # Such as a shop that takes no orders on Sundays.
            is_day_off = all(found.get(day - timedelta(weeks=weeks)) == 0 for weeks in (1, 2))
            if not is_day_off:
                forecasts[day] = Forecast.of([(searches[other], count) for other, count in found.items()], pages[day])
        return {day: forecast for day, forecast in forecasts.items() if forecast.mean}


def history(volumes: Volumes, days: Collection[date]) -> dict[date, int]:
    """The counts above 0 of the latest days before each of these.

    The days themselves are counted too, because retention may drop their rows before a later day needs the count.
    """
    counts: dict[date, int] = {}
    while True:
        # A piece that spans midnight may turn out to have nothing on one side of it.
        filled = sorted(day for day in volumes.pieces if counts.get(day) != 0)
        earlier = {other for day in days for other in filled[: bisect_left(filled, day)][-_DAYS_COMPARED:]}
        if not (wanted := {*earlier, *days}.intersection(filled).difference(counts)):
            return {day: count for day, count in counts.items() if count}
        counts |= volumes.on(wanted)


def _latest_before(rows: dict[date, int], day: date) -> list[date]:
    return sorted(d for d in rows if d < day)[-_DAYS_COMPARED:]
