"""The stages that `dbt_project/stages.yml` declares, and which days of each a set of days needs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from zoneinfo import ZoneInfo

import yaml

from serpmart.base.days import DAY, HOUR, MINUTE, SECOND, day_end, day_range, day_start, local_day
from serpmart.base.resources import shipped
from serpmart.config import Settings
from serpmart.storage.fact_tables import fact_tables, stored_models

Span = tuple[int, int]  # microseconds since the epoch, from the first up to but not including the second


@dataclass(frozen=True)
class Read:
    input: str
    by: str | None = None
    back: Sequence[str] = ()
    ahead: Sequence[str] = ()
    lookup: bool = False


@dataclass(frozen=True)
class Stage:
    name: str
    stores: Sequence[str]
    reads: Sequence[Read]
    only_with: str | None = None

    def earlier_stages(self) -> set[str]:
        """The stages whose results it reads."""
        return {other.name for other in stages() if any(read.input in other.stores for read in self.reads)}


@cache
def stages() -> list[Stage]:
    declared = yaml.load((shipped("dbt_project") / "stages.yml").read_bytes(), yaml.CSafeLoader)
    return [
        Stage(name, **stage | {"reads": [Read(**read) for read in stage["reads"]]}) for name, stage in declared.items()
    ]


def limits(settings: Settings) -> dict[str, int]:
    """Each length of time that the models and their stages name, in microseconds."""
    defined = settings.definitions
    attribution, clock_skew = defined.attribution_hours * HOUR, defined.clock_skew_minutes * MINUTE
    gap, paging = defined.session_gap_minutes * MINUTE, defined.paging_minutes * MINUTE
    lengths = {
        "day": DAY,
        "repeat": defined.repeat_minutes * MINUTE,
        # Under a day, so that an id that starts anew each day gives new events.
        "event_repeat": DAY // 2,
        "order_repeat": defined.order_repeat_days * DAY,
        "typing": defined.typing_seconds * SECOND,
        "satisfied": defined.satisfied_seconds * SECOND,
        "paging": paging,
        "session_gap": gap,
        "refining": min(gap, attribution),
        "attribution": attribution,
        "clock_skew": clock_skew,
        # A conversion follows an action, which follows a click on a page.
        "touch": max(2 * attribution + clock_skew, DAY),
        # A logged session may pause for a day, and is cut after a day.
        "session": 2 * DAY + max(gap, paging),
        "activity": max(attribution, DAY + max(gap, paging + MINUTE)),
    }
    return {name: round(length) for name, length in lengths.items()}


@dataclass(frozen=True)
class Calendar:
    """Turns a stage's reach into times and days."""

    zone: ZoneInfo
    limits: Mapping[str, int]

    @classmethod
    def of(cls, settings: Settings) -> "Calendar":
        return cls(settings.zone, limits(settings))

    def span(self, read: Read, day: date) -> Span:
        return self._widened((day_start(day, self.zone), day_end(day, self.zone)), read.back, read.ahead)

    def spans(self, read: Read, days: Collection[date]) -> list[Span]:
        """The spans of several days, joined where they touch."""
        joined: list[Span] = []
        for start, end in (self.span(read, day) for day in sorted(days)):
            if joined and start <= joined[-1][1]:
                start = joined.pop()[0]
            joined.append((start, end))
        return joined

    def rows_span(self, read: Read, day: date) -> Span:
        """When a stored input's rows within the reach can be, by their own time."""
        own_time = stored_models()[read.input].times.get(read.by or "", {})
        return self._widened(self.span(read, day), own_time.get("back", ()), own_time.get("ahead", ()))

    def days_read(self, read: Read, day: date) -> list[date]:
        """The days of a stored input that can have rows within the reach."""
        start, end = self.rows_span(read, day)
        return day_range(local_day(start, self.zone), local_day(end - 1, self.zone))

    def needed_days(self, days: Collection[date], with_logs: Collection[date]) -> dict[str, list[date]]:
        """For each stage, the days that the facts of these days are built from."""
        wanted: dict[str, set[date]] = {name: set(days) for name in fact_tables()}
        needed = {}
        for stage in reversed(stages()):
            of_stores = set().union(*(wanted.get(name, ()) for name in stage.stores))
            needed[stage.name] = sorted(of_stores.intersection(with_logs))
            for read in stage.reads:
                if read.input in stored_models():
                    read_days = (other for day in needed[stage.name] for other in self.days_read(read, day))
                    wanted.setdefault(read.input, set()).update(read_days)
        return needed

    def _widened(self, span: Span, back: Sequence[str], ahead: Sequence[str]) -> Span:
        return span[0] - sum(self.limits[name] for name in back), span[1] + sum(self.limits[name] for name in ahead)
