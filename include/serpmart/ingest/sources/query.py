"""What to ask a source for, and the ways in which that can fail."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from serpmart.base.days import day_start, from_micros
from serpmart.base.digests import digest_of
from serpmart.base.errors import DataError
from serpmart.config import Settings
from serpmart.config.logs import LOGS
from serpmart.ingest.inbox import fetch_name

_REFERENCE_TIMES = ("created_at", "updated_at", "indexed_at", "removed_at", "blocked_from", "blocked_until")


class SourceError(DataError):
    """A source refused a query. The text holds no secret and no row."""


class LostConnectionError(SourceError):
    """Trying again may succeed."""


@dataclass(frozen=True)
class Query:
    settings: Settings
    source: str
    folder: str
    text: str
    day: date | None = None  # none for reference data

    @property
    def name(self) -> str:
        """The name of its result, as if that were in the inbox."""
        if self.folder == "runs":
            return fetch_name(f"runs/{last_ended_day(self.settings)}", self.source)
        return fetch_name(self.folder, self.source, self.day)

    @property
    def zone(self) -> ZoneInfo:
        """The zone of the database's times that have none."""
        return ZoneInfo(self.settings.sources[self.source].timezone or self.settings.timezone)

    @property
    def span(self) -> tuple[datetime, datetime]:
        """When the workspace's day starts and ends, on the database's clock."""
        day = self.day or last_ended_day(self.settings)
        start, end = (from_micros(day_start(day + timedelta(days=n), self.settings.zone)) for n in (0, 1))
        return start.astimezone(self.zone), end.astimezone(self.zone)

    @property
    def digest(self) -> str:
        """Of all that decides which rows a day has."""
        return digest_of((self.text.split(), self.zone.key, self.settings.timezone))

    @property
    def time_columns(self) -> list[str]:
        columns = self.settings.inputs.reading(self.folder).columns
        names = (*(log.time.name for log in LOGS.values()), "timestamp", *_REFERENCE_TIMES)
        return [columns.get(name, name) for name in names]


def last_ended_day(settings: Settings) -> date:
    return datetime.now(settings.zone).date() - timedelta(days=1)
