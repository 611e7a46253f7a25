"""Which days of logs to fetch. The ledger's table `seen` has each day's last fetch."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from serpmart.base.days import day_range
from serpmart.config import Settings
from serpmart.ingest.inbox import is_fetch
from serpmart.ingest.logs.folders import Folder
from serpmart.ingest.sources.query import Query, last_ended_day
from serpmart.storage.ledger import Ledger

# A feed that has stopped may be filled in later. Its last days are asked for again for this long.
_LONGEST_PAUSE = timedelta(days=31)


def stamp(query: Query) -> str:
    return f"{last_ended_day(query.settings)} {query.digest}"


class Schedule:
    def __init__(self, settings: Settings, ledger: Ledger, folders: Mapping[str, Folder]) -> None:
        self._settings, self._ledger, self._folders = settings, ledger, folders
        self._first_kept = ledger.first_kept_day() or date.min
        seen = ledger.query("select name, stamp, settings from seen")
        self._seen = {name: (*stamp.split(), read_with) for name, stamp, read_with in seen if is_fetch(name)}
        self._is_retracted = dict(ledger.query("select name, is_retracted from delivery"))

    def clear_dropped_days(self) -> None:
        """Delete the records of days that the settings no longer ask for, and their refusals. Their rows stay."""
        wanted = {query.name for name in self._settings.sources for day in self._days(name) for query in day}
        if dropped := self._seen.keys() - wanted:
            with self._ledger.transaction() as book:
                book.executemany("delete from seen where name = ?", [(name,) for name in dropped])

    def is_stored(self, query: Query) -> bool:
        return query.name in self._is_retracted

    def due(self, source: str, first: date | None, last: date | None) -> list[list[Query]]:
        """Each day's queries: those that are new or edited, and those of a range or, without one, of recent days."""
        days, ended = list(self._days(source)), last_ended_day(self._settings)
        late = timedelta(days=self._settings.sources[source].late_days)
        newest = {query.folder: query.day for day in days for query in day if self.is_stored(query)}

        def is_due(query: Query, day: date) -> bool:
            fetched_through, *made_with = self._seen.get(query.name, ("",))
            if made_with != [query.digest, self._folders[query.folder].digest]:
                return True
            if first or last:
                return (first or day) <= day <= (last or day)
            is_at_end_of_feed = day > (newest.get(query.folder) or date.min + late) - late
            is_early = date.fromisoformat(fetched_through) < day + late
            return is_early or (is_at_end_of_feed and ended - day < _LONGEST_PAUSE)

        wanted = ([q for q in day if q.day and is_due(q, q.day) and not self._is_retracted.get(q.name)] for day in days)
        return list(filter(None, wanted))

    def _days(self, name: str) -> Iterator[list[Query]]:
        source = self._settings.sources[name]
        if source.first_day:
            first = max(source.first_day, self._first_kept, self._settings.inputs.earliest_day)
            for day in day_range(first, last_ended_day(self._settings)):
                yield [Query(self._settings, name, folder, text, day) for folder, text in source.logs.items()]
