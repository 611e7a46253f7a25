"""How long the nightly run waits for a day's logs, and when it says that they are late."""

from datetime import date
from statistics import median

from serpmart.base.days import day_start
from serpmart.base.durable import read_json, write_json
from serpmart.pipeline.reach import DayDependencies
from serpmart.pipeline.running import expected_logs
from serpmart.storage.ledger import Ledger
from serpmart.workspace import Workspace

_LONGEST_WAIT_HOURS = 23
_GRACE_HOURS = 6
_NIGHTS_KEPT = 7
_RECORD = "waits.json"


def hours_to_wait(workspace: Workspace, day: date) -> float:
    """How long to wait for a day's logs: by default until just before the next run, or less after a week of none."""
    settings = workspace.settings
    if settings.schedule.wait_hours is not None:
        return settings.schedule.wait_hours
    reach = DayDependencies(settings, Ledger(workspace).snapshot())
    return _LONGEST_WAIT_HOURS if expected_logs(reach, day_start(day, settings.zone)) else _GRACE_HOURS


def is_unusually_late(workspace: Workspace, hours: float) -> bool:
    """Whether this wait is well past that of recent nights."""
    waits = _recent_waits(workspace)
    return bool(waits) and hours > median(waits.values()) + _GRACE_HOURS


def remember_wait(workspace: Workspace, day: date, hours: float) -> None:
    """Save how long a day's logs took. A run that is cleared later doesn't change it."""
    waits = {str(day): hours} | _recent_waits(workspace)
    write_json(workspace.state / _RECORD, dict(sorted(waits.items())[-_NIGHTS_KEPT:]))


def _recent_waits(workspace: Workspace) -> dict[str, float]:
    return read_json(workspace.state / _RECORD) or {}
