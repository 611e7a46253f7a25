"""Which stored logs a day depends on. The day is due when these change."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import date, timedelta

from serpmart.base.days import DAY, HOUR, MINUTE, day_end, day_start, local_day
from serpmart.base.digests import digest_of
from serpmart.config import Settings
from serpmart.config.logs import LOGS
from serpmart.facts.stages import limits
from serpmart.storage.ledger import RawFileSpan, Snapshot

# Logs that start again this long after a day, such as one row with a wrong time, don't show that the day is complete.
_LONGEST_PAUSE = 31 * DAY


@dataclass(frozen=True)
class Window:
    start_us: int
    end_us: int
    pieces: list[RawFileSpan]


class DayDependencies:
    def __init__(self, settings: Settings, snapshot: Snapshot) -> None:
        self._settings = settings
        self._zone = settings.zone
        self._snapshot = snapshot
        self._pieces = sorted(snapshot.pieces, key=lambda piece: piece.first_us)
        self._starts = [piece.first_us for piece in self._pieces]
        self._longest = max((piece.last_us - piece.first_us for piece in self._pieces), default=0)
        self._attribution = round(settings.definitions.attribution_hours * HOUR)
        kinds = settings.events.by_type()
        self._kind_seen_by: dict[str, int] = {}
        for piece in self._pieces:
            for kind in {kinds[name] for name in piece.event_types if name in kinds}:
                self._kind_seen_by[kind] = min(piece.last_us, self._kind_seen_by.get(kind, piece.last_us))

    def days_with_logs(self) -> set[date]:
        return {local_day(at, self._zone) for piece in self._pieces for at in (piece.first_us, piece.last_us)}

    def pieces_between(self, start_us: int, end_us: int) -> list[RawFileSpan]:
        near = self._pieces[bisect_left(self._starts, start_us - self._longest) : bisect_left(self._starts, end_us)]
        return [piece for piece in near if piece.last_us >= start_us]

    def pieces_of(self, day: date) -> list[RawFileSpan]:
        return self.pieces_between(day_start(day, self._zone), day_end(day, self._zone))

    def window(self, day: date) -> Window:
        defined = self._settings.definitions
        credit = self._attribution + defined.clock_skew_minutes * MINUTE
        session = DAY + defined.session_gap_minutes * MINUTE
        start = day_start(day, self._zone) - round(max(credit, session) + defined.paging_minutes * MINUTE)
        end = day_end(day, self._zone) + max(self._attribution, DAY)
        # Logins and logged sessions connect rows that are one more day apart. Only logs that have them need that day.
        widest = self.pieces_between(start - DAY, end + DAY)
        has_logins = any(piece.has_logins for piece in widest)
        start -= DAY * (has_logins or any(piece.has_sessions for piece in widest))
        end += DAY * has_logins
        # A row of the day before the window can make one inside it a repeat.
        logs = [piece for piece in self.pieces_between(start - DAY, end) if LOGS[piece.input].is_traffic]
        return Window(start, end, logs + [piece for piece in self.pieces_of(day) if not LOGS[piece.input].is_traffic])

    def kinds_before(self, day: date) -> list[str]:
        """The kinds of event whose files end before the day. For other kinds, the models read the day's own files."""
        start = day_start(day, self._zone)
        return sorted(kind for kind, seen_by in self._kind_seen_by.items() if seen_by < start)

    def kinds_known_from(self) -> dict[str, date]:
        """For each kind of event, the first day for which `kinds_before` has it."""
        return {kind: local_day(at, self._zone) + timedelta(days=1) for kind, at in self._kind_seen_by.items()}

    def history_start(self, day: date) -> int:
        """How far before its window a day's logs reach in rare cases, such as an order line that is sent again."""
        lengths = limits(self._settings)
        return day_start(day, self._zone) - max(lengths["order_repeat"], lengths["touch"]) - 2 * DAY

    def history_digest(self, day: date) -> str:
        pieces = self.pieces_between(self.history_start(day), self.window(day).start_us - DAY)
        return digest_of(sorted(piece.path.name for piece in pieces))

    def rejected(self, day: date) -> list[int]:
        return [self._snapshot.rejected.get((day, name), 0) for name in ("searches", "impressions", "events")]

    def digest(self, day: date) -> str:
        names = sorted(piece.path.name for piece in self.window(day).pieces)
        inputs = (self._settings.timezone, names, self.kinds_before(day), self.rejected(day))
        return digest_of(inputs)

    def runs_past(self, log: str, instant_us: int) -> bool:
        return any(piece.input == log for piece in self.pieces_between(instant_us, instant_us + _LONGEST_PAUSE))

    def is_final(self, day: date) -> bool:
        horizon = day_end(day, self._zone) + self._attribution
        return self.runs_past("searches", horizon) and self.runs_past("events", horizon)
