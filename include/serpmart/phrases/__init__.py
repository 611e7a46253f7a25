"""Phrases and numbers in English or Japanese. The result is plain text, which the caller escapes for its medium."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from serpmart.base.tables import Metric

NOTHING = "–"
_LONGEST_QUOTE = 80
# Controls, line breaks, changes of direction and invisible spaces. Joiners are not here: emoji and Persian need them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb]")


@cache
def read_phrases(language: str) -> dict[str, str]:
    """The phrases of `<language>.yml`, by `group.key`."""
    groups = yaml.safe_load((files(__name__) / f"{language}.yml").read_bytes())
    return {f"{group}.{key}": phrase for group, entries in groups.items() for key, phrase in entries.items()}


class Phrases:
    def __init__(self, language: str) -> None:
        self.language, self._phrases = language, read_phrases(language)

    def __call__(self, key: str, **values: Any) -> str:
        """The phrase with its blanks filled. Where `n` is 1, the phrase `<key>_one` is used if there is one."""
        singular = self._phrases.get(f"{key}_one") if values.get("n") == 1 else None
        return (singular or self._phrases[key]).format(**values)

    def term(self, group: str, code: str, default: str | None = None) -> str:
        """The phrase for a code from a mart. Without one, `default` or else the code itself."""
        return self._phrases.get(f"{group}.{code}", printable(code) if default is None else default)

    def sentences(self, *sentences: str) -> str:
        """Join the sentences that are not empty."""
        return self("common.space").join(filter(None, sentences))

    def quote(self, text: str) -> str:
        return self("common.quote", text=printable(text))

    def label(self, metric: Metric) -> str:
        return metric.name_ja if self.language == "ja" else metric.name_en

    def amount(self, value: float | None, unit: str) -> str:
        """A number with about three significant digits, and its unit."""
        if value is None:
            return NOTHING
        if unit == "ratio":
            return f"{value:.{2 if 0 < abs(value) < 0.1 else 1}%}"
        size = abs(value)
        digits = 0 if size >= 100 or value == round(value) else 1 if size >= 10 else 2 if size >= 1 else 3
        return f"{value:,.{digits}f}" + self.term("suffix", unit, "")

    def difference(self, value: float, unit: str) -> str:
        """A change with its sign. That of a ratio is in percentage points."""
        if unit == "ratio":
            return f"{100 * value:+z.2f}" + self("suffix.points")
        value = round(value, 9)
        return ("-" if value < 0 else "+") + self.amount(abs(value), unit)


def printable(text: str) -> str:
    """Users' text as one short line, without control characters or those that change the text's direction."""
    text = _UNPRINTABLE.sub("\ufffd", text)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
