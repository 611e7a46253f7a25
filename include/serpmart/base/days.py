"""Days in a workspace's zone, and instants as microseconds since the epoch."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)


def from_micros(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def day_start(day: date, zone: ZoneInfo) -> int:
    return to_micros(datetime.combine(day, time(), zone))


def day_end(day: date, zone: ZoneInfo) -> int:
    return day_start(day + timedelta(days=1), zone)


def local_day(micros: int, zone: ZoneInfo) -> date:
    return from_micros(micros).astimezone(zone).date()


def wall_to_utc(micros: int, zone: ZoneInfo) -> int:
    """The instant at which the zone's clocks showed a time that was logged without a zone."""
    return to_micros(from_micros(micros).replace(tzinfo=zone))


def day_range(first: date, last: date) -> list[date]:
    return [first + timedelta(days=n) for n in range((last - first).days + 1)]


def format_days(days: Iterable[date]) -> str:
    """`2026-12-01 to 2026-12-03, 2026-12-07`."""
    spans: list[list[date]] = []
    for day in sorted(days):
        if spans and day - spans[-1][1] == timedelta(days=1):
            spans[-1][1] = day
        else:
            spans.append([day, day])
    return ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in spans)


def utc_offset(micros: int, zone: ZoneInfo) -> int:
    """The zone's offset from UTC at an instant, in microseconds."""
    return (from_micros(micros).astimezone(zone).utcoffset() or timedelta()) // timedelta(microseconds=1)
