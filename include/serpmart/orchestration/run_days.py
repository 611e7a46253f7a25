"""Which day a DAG run is for. Airflow gives instants, in UTC, where people picked days."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

ONE_DAY = timedelta(days=1)
# This instant of a UTC date falls on that same date on every clock from Honolulu (-10) to Auckland in summer (+13).
_SAME_DATE_EVERYWHERE = timedelta(hours=10)


@dataclass(frozen=True)
class RunDay:
    day: date
    restates: bool  # whether the earlier days that new logs touch are built with it


def run_day(run_type: str, logical_date: datetime | None, run_after: datetime, zone: ZoneInfo) -> RunDay:
    if logical_date and run_type in ("scheduled", "backfill"):
        return RunDay(first_picked_day(logical_date, zone), restates=run_type == "scheduled")
    today = run_after.astimezone(zone).date()
    # The trigger form fills in the present moment, so a day that isn't over means "as the nightly run does".
    if logical_date and (day := named_day(logical_date, zone)) < today:
        return RunDay(day, restates=False)
    return RunDay(today - ONE_DAY, restates=True)


def named_day(moment: datetime, zone: ZoneInfo) -> date:
    """The day on the workspace's clock; but a bare date, which Airflow reads as midnight in UTC, is that date."""
    in_utc = moment.astimezone(UTC)
    return in_utc.date() if in_utc.time() == time() else moment.astimezone(zone).date()


def first_picked_day(start: datetime, zone: ZoneInfo) -> date:
    """A backfill's first day. The form sends its midnight in the browser's zone, without naming that zone."""
    start = start.replace(microsecond=0)  # a nightly run starts just past midnight where another run has that instant
    local_day = start.astimezone(zone).date()
    if start.astimezone(UTC) == on_the_clock(local_day, time(), zone) or not _is_a_midnight_somewhere(start):
        return local_day
    just_before = start.astimezone(UTC) - timedelta(microseconds=1)
    return (just_before - _SAME_DATE_EVERYWHERE).date() + ONE_DAY


def last_picked_day(end: datetime, zone: ZoneInfo) -> date:
    """A backfill's last day. The form sends its last minute; the command line and the API may send its start."""
    next_minute = end.astimezone(UTC).replace(second=0, microsecond=0) + timedelta(minutes=1)
    if _is_a_midnight_somewhere(next_minute):
        return first_picked_day(next_minute, zone) - ONE_DAY
    return first_picked_day(end, zone)


def next_nightly_day(now: datetime, at: time, zone: ZoneInfo, last_day: date | None) -> date:
    """The latest day that is due, if it has had no run. Days missed before it are restated by its run."""
    yesterday = now.astimezone(zone).date() - ONE_DAY
    latest = yesterday if on_the_clock(yesterday + ONE_DAY, at, zone) <= now else yesterday - ONE_DAY
    return max(latest, last_day + ONE_DAY) if last_day else latest


def on_the_clock(day: date, clock: time, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, clock, zone).astimezone(UTC)


def label_moment(day: date) -> datetime:
    """An instant that Airflow's pages show with the day's own date, whatever the browser's zone."""
    return datetime.combine(day, time(), UTC) + _SAME_DATE_EVERYWHERE


def _is_a_midnight_somewhere(moment: datetime) -> bool:
    return moment.minute % 15 == moment.second == moment.microsecond == 0
