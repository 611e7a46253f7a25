"""What one request reads: a snapshot, and the periods, surface and segment in its address."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Any

from serpmart.base.errors import UsageError
from serpmart.base.periods import Period
from serpmart.base.tables import Language
from serpmart.engines.sql import divide, identifier
from serpmart.explain.rows import Connection, Row
from serpmart.explain.scope import Segment
from serpmart.phrases import printable
from serpmart.web.address import Address
from serpmart.web.links import LinkingWording
from serpmart.web.snapshot import Snapshot

_DAYS_FROM_FACTS = 14


def language_of(address: Address, default: Language) -> Language:
    languages: dict[str, Language] = {"en": "en", "ja": "ja"}
    return languages.get(address["lang"], default)


class View:
    def __init__(self, snapshot: Snapshot, db: Connection, address: Address) -> None:
        self.snapshot, self.db, self.address = snapshot, db, address
        self.settings, self.metrics = snapshot.workspace.settings, snapshot.metrics
        self.language = language_of(address, self.settings.report.language)
        self.latest_day = snapshot.latest_day(db)
        self.period = address.period("period") or Period.day(self.latest_day)
        currency, year = self.settings.report.currency, self.period.last.year
        self.say = LinkingWording(self.language, currency, self.metrics, year, address)
        self.against = address.period("against") or self.period.previous()
        self.surface = address["surface"] or self.settings.report.surface or next(iter(snapshot.days), "search")
        if snapshot.days and self.surface not in snapshot.days:
            raise UsageError(self.say("web.unknown_surface", name=self.say.quote(self.surface)))
        self.segment = self._read_segment()

    def _read_segment(self) -> Segment | None:
        if not self.address["segment"]:
            return None
        name, separator, value = self.address["segment"].partition("=")
        known = dict.fromkeys([*self.settings.segments, "ranker", "sort", "query_band", "application"])
        if not separator or name not in known:
            raise UsageError(self.say("web.unknown_segment", names=printable(", ".join(known))))
        return name, value

    def rows(self, query: str, /, **given: Any) -> list[Row]:
        """A query's rows. Each `$name` in it is a keyword argument, `$surface`, or `$segment` for its value."""
        result = self.db.execute(query, self.values_of(query, given))
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def kept(self, query: str) -> str:
        """The name of a table in memory with this query's rows."""
        return self.snapshot.table_of(self.db, query, self.values_of(query, {}))

    def values_of(self, query: str, given: Mapping[str, Any]) -> dict[str, Any]:
        values = {"surface": self.surface, "segment": self.segment and self.segment[1], **given}
        return {name: values[name] for name in re.findall(r"\$(\w+)", query) if name in values}

    def link(self, page: str, **values: object) -> str:
        return str(self.address.to(page, **values))

    def published(self, period: Period) -> list[date]:
        """The period's days on which the surface has searches."""
        return sorted(day for day in self.snapshot.days.get(self.surface, ()) if day in period)

    @property
    def trend_period(self) -> Period:
        """The days that a chart shows: the period, and earlier days. A segment has fewer, as its facts are large."""
        first = self.period.last - timedelta(days=self.settings.report.trend_days - 1)
        if self.segment and self.address.page == "query":
            first = max(self.period.last - timedelta(days=_DAYS_FROM_FACTS - 1), self.snapshot.first_day_with_facts)
        return Period(min(first, self.period.first), self.period.last)

    def sums(self, metrics: Iterable[str], where: str = "true", suffix: str = "") -> str:
        """A select list of these metrics. A rate is a ratio of sums, over the rows in which it is known."""
        selected = []
        for name in metrics:
            top, bottom = (self.metrics.get(name, {}).get(part) for part in ("numerator", "denominator"))
            total = f"sum(case when {where} then {identifier(top or name)} end)"
            if top and bottom:
                is_known = f"{where} and {identifier(top)} is not null"
                total = divide(total, f"sum(case when {is_known} then {identifier(bottom)} end)")
            selected.append(f"{total} as {identifier(name + suffix)}")
        return ", ".join(selected)
