"""A few of the sources' rows, to check a mapping with. Nothing is stored in the workspace."""

from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from serpmart.base.errors import SerpmartError
from serpmart.config import Settings
from serpmart.ingest.inbox import Fetch
from serpmart.ingest.sources.query import Query, last_ended_day
from serpmart.workspace import Workspace

_RECENT_DAYS = 7


def sample_sources(workspace: Workspace, inbox: Path, rows: int) -> list[str]:
    """Write up to `rows` rows of each query as files of an inbox. Returns a message for each query that failed.

    Logs are of the latest day of the past week that has any, or else of the first day.
    """
    return [
        failure for name in workspace.settings.sources for failure in _sample(workspace.settings, name, inbox, rows)
    ]


def _sample(settings: Settings, name: str, inbox: Path, rows: int) -> list[str]:
    from serpmart.ingest.sources.client import Client

    source, failures = settings.sources[name], list[str]()

    def save(queries: dict[str, str], day: date | None) -> int:
        """Return how many rows the queries gave."""
        fetches = []
        for folder, text in queries.items():
            try:
                fetches.append(client.fetch(Query(settings, name, folder, text, day), None, limit=rows))
            except SerpmartError as error:
                failures.append(f"sources.{name}.{folder} was not fetched: {str(error).rstrip('.')}.")
        for fetch in fetches:
            _place(fetch, inbox)
        return sum(fetch.size for fetch in fetches)

    with closing(Client(name, inbox)) as client:
        days = _days_to_try(source.first_day, last_ended_day(settings))
        if source.logs and not any(save(source.logs, day) or failures for day in days):
            failures.append(f"sources.{name} has no logs in the past week, nor on its first_day.")
        save(source.reference, None)
    return failures


def _days_to_try(first: date | None, last: date) -> Iterator[date]:
    days = [last - timedelta(days=n) for n in range(_RECENT_DAYS)]
    return (day for day in dict.fromkeys([*days, first]) if first and day and first <= day <= last)


def _place(fetch: Fetch, inbox: Path) -> None:
    if not fetch.size:
        fetch.path.unlink()
        return
    target = inbox / f"{fetch.name}{fetch.path.suffix}"
    target.parent.mkdir(parents=True, exist_ok=True)
    fetch.path.rename(target)
