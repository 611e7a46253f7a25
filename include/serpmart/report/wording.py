"""The report's formats for metrics, numbers and dates, added to the shared phrases."""

import math
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import groupby
from typing import Any

from serpmart.base.periods import Period
from serpmart.base.tables import NO_VALUE, Need
from serpmart.explain.rows import Row
from serpmart.phrases import NOTHING, Phrases, printable
from serpmart.report.blocks import Exact


class Wording(Phrases):
    """A date shows its year only if that is not `year`, which is the year of the page."""

    def __init__(self, language: str, currency: str, metrics: Mapping[str, Row], year: int | None = None) -> None:
        super().__init__(language)
        self._currency, self._metrics, self._year = currency, metrics, year
        # Every chart names the same days.
        self._days: dict[tuple[date, str], str] = {}

    def __call__(self, key: str, **values: Any) -> str:
        """Every day and period in a phrase is formatted here, so that a page has one format."""
        dates = {name: self.period(Period.of(at)) for name, at in values.items() if isinstance(at, date | Period)}
        return super().__call__(key, **values | dates)

    def quote(self, text: str) -> str:
        return self("common.quote", text=_isolated(text))

    def name(self, metric: str, cutoff: int | None = None) -> str:
        declared = self._metrics.get(metric, {})
        name = printable(declared.get(f"name_{self.language}", metric))
        return f"{name}@{cutoff}" if cutoff and declared.get("family") == "ranking" else name

    def unit(self, metric: str) -> str:
        return self._metrics.get(metric, {}).get("unit", "score")

    def value(self, metric: str, value: float | None) -> str:
        return self.number(value, self.unit(metric))

    def number(self, value: float | None, unit: str = "count") -> str:
        if value is None or not math.isfinite(value):
            return Exact(NOTHING)
        text = f"{abs(value):,.3f}" if unit == "score" else self.amount(abs(value), unit)
        if unit in ("count", "money") and "." in text:
            text = text.rstrip("0").removesuffix(".")
        return Exact("−" * (value < 0) + self._currency * (unit == "money") + text, value)

    def signed(self, value: float | None, unit: str = "ratio") -> str:
        return Exact("+" * (value is not None and 0 < value < math.inf) + self.number(value, unit), value)

    def span(self, low: float | None, high: float | None, unit: str) -> str:
        if low is None or high is None:
            return ""
        return self("common.range", low=self.number(low, unit), high=self.number(high, unit))

    def change(self, metric: str, value: float | None, before: float | None) -> str:
        """The change from `before`: in points for a rate, otherwise in percent."""
        if value is None or before is None:
            return Exact(NOTHING)
        if self.unit(metric) == "ratio":
            return self.points(value - before)
        if not before:
            return Exact(NOTHING)
        share = (value - before) / abs(before)
        return Exact(f"{_change(share)}%", share)

    def points(self, difference: float) -> str:
        return Exact(self("unit.points", number=_change(difference)), difference)

    def day(self, day: date, form: str = "short") -> str:
        if (day, form) not in self._days:
            self._days[day, form] = self._format_day(day, form)
        return self._days[day, form]

    def _format_day(self, day: date, form: str) -> str:
        month, weekday = self("date.months").split()[day.month - 1], self("date.weekdays").split()[day.weekday()]
        if form == "short" and self._year not in (None, day.year):
            form = "long"
        return self(f"date.{form}", year=day.year, month=month, day=day.day, weekday=weekday)

    def period(self, period: Period, form: str = "short") -> str:
        if period.kind == "day":
            return self.day(period.first, form)
        if period.kind == "month":
            return self.day(period.first, "month")
        return self("date.range", first=self.day(period.first), last=self.day(period.last, form))

    def days(self, days: Iterable[date]) -> str:
        """List days, with each run of consecutive ones as a range."""
        runs = groupby(enumerate(sorted(days)), lambda pair: pair[1].toordinal() - pair[0])
        spans = [[day for _, day in run] for _, run in runs]
        return self("common.comma").join(self.period(Period(span[0], span[-1])) for span in spans)

    def item(self, item_id: str, title: str | None = None) -> str:
        return Exact(_isolated(title or item_id), title or item_id)

    def segment(self, name: str, value: str) -> str:
        return self("page.named", name=self.term("segment", name), value=self.segment_value(name, value))

    def segment_value(self, name: str, value: str) -> str:
        return self.term(f"{name}_value", value, self.group(value))

    def query(self, query: str | None) -> str:
        return Exact(_isolated(query) if query else self("common.no_query"), query)

    def group(self, value: str) -> str:
        """Format the value of a segment or an attribute."""
        return Exact(self("common.no_value") if value == NO_VALUE else _isolated(value), value)

    def missing(self, *needs: Need) -> str:
        """A sentence that asks for these inputs."""
        inputs = dict.fromkeys(self.term("need", need) for need in needs)
        return self("common.missing", inputs=self("common.comma").join(inputs))


def _isolated(text: str) -> str:
    """Users' text as one short line. Right-to-left text is isolated, or it would reverse the figures next to it."""
    text = printable(text)
    return f"\u2068{text}\u2069" if any(unicodedata.bidirectional(c) in ("R", "AL") for c in text) else text


def _change(share: float) -> str:
    text = f"{100 * share:+,.{1 if abs(share) >= 0.001 else 2}f}".replace("-", "−")
    return "±0" if text[1:] == "0.00" else text
