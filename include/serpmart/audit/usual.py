"""What earlier days were like. It is read from the ledger, so it doesn't depend on which of them are published."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from statistics import median

from serpmart.config import Settings
from serpmart.days import day_end, day_range, day_start, local_day
from serpmart.ledger import Snapshot

_DAYS_COMPARED = 14


@dataclass(frozen=True)
class Usual:
    """Stored rows by day. A piece that crosses midnight is shared out by time."""

    searches: dict[date, float]
    clicks: dict[date, float]

    @classmethod
    def of(cls, snapshot: Snapshot, settings: Settings) -> "Usual":
        kinds, zone = settings.events.by_type(), settings.zone
        searches: dict[date, float] = defaultdict(float)
        clicks: dict[date, float] = defaultdict(float)
        for piece in snapshot.pieces:
            if piece.input == "searches":
                totals, rows = searches, piece.rows
            else:
                totals, rows = clicks, sum(n for name, n in piece.event_types.items() if kinds.get(name) == "click")
            end = piece.last_us + 1
            for day in day_range(local_day(piece.first_us, zone), local_day(piece.last_us, zone)) if rows else ():
                overlap = min(end, day_end(day, zone)) - max(piece.first_us, day_start(day, zone))
                totals[day] += rows * overlap / (end - piece.first_us)
        return cls(dict(searches), dict(clicks))

    def searches_before(self, day: date) -> float | None:
        earlier = _latest_before(self.searches, day)
        return median(self.searches[d] for d in earlier) if len(earlier) >= 3 else None

    def expected_clicks(self, day: date, searches: int) -> float | None:
        """A cautious guess from the latest days that had clicks, however long ago the feed stopped."""
        earlier = _latest_before(self.clicks, day)
        if not earlier:
            return None
        clicks = sum(self.clicks[d] for d in earlier)
        per_search = clicks / max(clicks, sum(self.searches.get(d, 0) for d in earlier))
        # A flood of searches, or a new surface without tracking, doesn't bring more clicks than the busiest day had.
        return min(searches * per_search, max(self.clicks[d] for d in earlier))


def _latest_before(rows: dict[date, float], day: date) -> list[date]:
    return sorted(d for d in rows if d < day)[-_DAYS_COMPARED:]
