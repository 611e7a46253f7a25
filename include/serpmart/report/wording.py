"""Phrases, names, numbers and dates in the report's language. Everything here is plain text."""

import math
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from serpmart.base.tables import NO_VALUE
from serpmart.explain.wording import number, printable
from serpmart.report.source import Row

NOTHING = "–"


@cache
def phrases(language: str) -> dict[str, str]:
    groups = yaml.safe_load((files("serpmart.report") / "phrases" / f"{language}.yml").read_bytes())
    return {f"{group}.{key}": phrase for group, entries in groups.items() for key, phrase in entries.items()}


class Wording:
    def __init__(self, language: str, currency: str, metrics: Mapping[str, Row]) -> None:
        self.language, self._currency, self._metrics = language, currency, metrics
        self._phrases = phrases(language)

    def __call__(self, key: str, **values: Any) -> str:
        """A phrase whose key also has a `_one` form takes that where `n` is 1."""
        singular = self._phrases.get(f"{key}_one") if values.get("n") == 1 else None
        return (singular or self._phrases[key]).format(**values)

    def term(self, group: str, code: str, default: str | None = None) -> str:
        """The words for a code from a mart; the code itself if it has none."""
        return self._phrases.get(f"{group}.{code}", printable(code) if default is None else default)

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
        spelled = f"{abs(value):,.3f}" if unit == "score" else number(abs(value), unit, self.language)
        if unit in ("count", "money") and "." in spelled:
            spelled = spelled.rstrip("0").removesuffix(".")
        return "−" * (value < 0) + self._currency * (unit == "money") + spelled

    def signed(self, value: float | None, unit: str = "ratio") -> str:
        return "+" * (value is not None and 0 < value < math.inf) + self.number(value, unit)

    def span(self, low: float | None, high: float | None, unit: str) -> str:
        if low is None or high is None:
            return ""
        return self("common.range", low=self.number(low, unit), high=self.number(high, unit))

    def change(self, metric: str, value: float | None, before: float | None) -> str:
        """In points for a rate, else in percent."""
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
        """A segment's or an attribute's value."""
        return self("common.no_value") if value == NO_VALUE else printable(value)

    def listed(self, words: Iterable[str]) -> str:
        return self("common.comma").join(words)

    def sentences(self, sentences: Iterable[str]) -> str:
        return self("common.space").join(filter(None, sentences))

    def lacking(self, *needs: str) -> str:
        return self("common.lacking", inputs=self.listed(self.term("need", need) for need in dict.fromkeys(needs)))


def _change(share: float) -> str:
    spelled = f"{100 * share:+,.{1 if abs(share) >= 0.001 else 2}f}".replace("-", "−")
    return "±0" if spelled[1:] == "0.00" else spelled
