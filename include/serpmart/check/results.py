"""What a check found."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Finding:
    """A probable fault, and what to do about it."""

    text: str
    settings: dict[tuple[str, ...], Any] = field(default_factory=dict)  # values that fix it, by their keys in the YAML


@dataclass(frozen=True)
class ColumnUse:
    name: str
    source: str
    fill_rate: float
    examples: list[str]


@dataclass
class Mapped:
    """The columns that the files of one folder give one input."""

    folder: str
    input: str
    rows: int = 0
    columns: list[ColumnUse] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # serpmart's columns that no row fills
    unread: dict[str, str | None] = field(default_factory=dict)  # the user's other columns, each with its likely match


@dataclass
class Result:
    sampled: dict[str, str] = field(default_factory=dict)  # for each folder, a sentence on what was read
    mapped: list[Mapped] = field(default_factory=list)
    event_names: list[tuple[str, str | None, int]] = field(default_factory=list)  # a name, its kind and its rows
    clicks: list[str] = field(default_factory=list)  # sentences on what they find
    hours: list[int] = field(default_factory=list)  # searches by hour of the workspace's zone
    covers_day: bool = False  # the hours are of a whole day or more
    findings: list[Finding] = field(default_factory=list)

    @property
    def settings(self) -> dict[str, Any]:
        """The suggested settings, nested as in serpmart.yml."""
        nested: dict[str, Any] = {}
        for finding in self.findings:
            for (*sections, key), value in finding.settings.items():
                section = nested
                for name in sections:
                    section = section.setdefault(name, {})
                section[key] = value
        return nested


def format_share(share: float) -> str:
    """A percentage that is 0% or 100% only if it is exactly so."""
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"
