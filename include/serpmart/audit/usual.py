"""What earlier days were like. It is read from the stored logs, so it doesn't depend on which days are published."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median

from serpmart.audit.volumes import Volumes
from serpmart.engines import Engine
from serpmart.ledger import Snapshot
from serpmart.workspace import Workspace

_DAYS_COMPARED = 14


@dataclass(frozen=True)
class Usual:
    """Distinct rows by day, for the days that have any."""

    searches: dict[date, int]
    clicks: dict[date, int]

    @classmethod
    def of(cls, workspace: Workspace, snapshot: Snapshot, engine: Engine, days: Sequence[date]) -> "Usual":
        """With as much history as judging these days needs."""
        clicks = _history(Volumes(workspace, snapshot, engine, "events"), days)
        return cls(_history(Volumes(workspace, snapshot, engine, "searches"), days, also=list(clicks)), clicks)

    def searches_before(self, day: date) -> float | None:
        earlier = _latest_before(self.searches, day)
        return median(self.searches[d] for d in earlier) if len(earlier) >= 3 else None

    def expected_clicks(self, day: date, pages: int) -> float | None:
        """A cautious guess from the latest days that had clicks, however long ago the feed stopped."""
        earlier = _latest_before(self.clicks, day)
        if not earlier:
            return None
        clicks = sum(self.clicks[d] for d in earlier)
        per_request = clicks / max(clicks, sum(self.searches.get(d, 0) for d in earlier))
        # A flood of searches, or a new surface without tracking, doesn't bring more clicks than the busiest day had.
        return min(pages * per_request, max(self.clicks[d] for d in earlier))


def _history(volumes: Volumes, days: Sequence[date], also: Sequence[date] = ()) -> dict[date, int]:
    """The days themselves are counted too, as their rows may be dropped before a later day asks."""
    counts: dict[date, int] = {}
    while True:
        # A piece that spans midnight may turn out to have nothing on one side of it.
        filled = sorted(day for day in volumes.pieces if counts.get(day) != 0)
        earlier = {other for day in days for other in filled[: bisect_left(filled, day)][-_DAYS_COMPARED:]}
        if not (wanted := {*earlier, *days, *also}.intersection(filled).difference(counts)):
            return {day: count for day, count in counts.items() if count}
        counts |= volumes.on(wanted)


def _latest_before(rows: dict[date, int], day: date) -> list[date]:
    return sorted(d for d in rows if d < day)[-_DAYS_COMPARED:]
