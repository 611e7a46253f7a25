"""The report's formats for metrics, numbers and dates, added to the shared phrases."""

import math
from collections.abc import Mapping
from datetime import date

from serpmart.base.tables import NO_VALUE, Need
from serpmart.explain.rows import Row
from serpmart.phrases import NOTHING, Phrases, printable


class Wording(Phrases):
    def __init__(self, language: str, currency: str, metrics: Mapping[str, Row]) -> None:
        super().__init__(language)
        self._currency, self._metrics = currency, metrics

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
            return NOTHING
        text = f"{abs(value):,.3f}" if unit == "score" else self.amount(abs(value), unit)
        if unit in ("count", "money") and "." in text:
            text = text.rstrip("0").removesuffix(".")
        return "−" * (value < 0) + self._currency * (unit == "money") + text

    def signed(self, value: float | None, unit: str = "ratio") -> str:
        return "+" * (value is not None and 0 < value < math.inf) + self.number(value, unit)

    def span(self, low: float | None, high: float | None, unit: str) -> str:
        if low is None or high is None:
            return ""
        return self("common.range", low=self.number(low, unit), high=self.number(high, unit))

    def change(self, metric: str, value: float | None, before: float | None) -> str:
        """The change from `before`: in points for a rate, otherwise in percent."""
        if value is None or before is None:
            return NOTHING
        if self.unit(metric) == "ratio":
            return self.points(value - before)
        return f"{_change((value - before) / abs(before))}%" if before else NOTHING

    def points(self, difference: float) -> str:
        return self("unit.points", number=_change(difference))

    def day(self, day: date, form: str = "short") -> str:
        month, weekday = self("date.months").split()[day.month - 1], self("date.weekdays").split()[day.weekday()]
        return self(f"date.{form}", year=day.year, month=month, day=day.day, weekday=weekday)

    def query(self, query: str | None) -> str:
        return printable(query) if query else self("common.no_query")

    def group(self, value: str) -> str:
        """Format the value of a segment or an attribute."""
        return self("common.no_value") if value == NO_VALUE else printable(value)

    def missing(self, *needs: Need) -> str:
        """A sentence that asks for these inputs."""
        inputs = dict.fromkeys(self.term("need", need) for need in needs)
        return self("common.missing", inputs=self("common.comma").join(inputs))


def _change(share: float) -> str:
    text = f"{100 * share:+,.{1 if abs(share) >= 0.001 else 2}f}".replace("-", "−")
    return "±0" if text[1:] == "0.00" else text
