"""The few shapes that sections are made of. The template escapes every `str` in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Self

from markupsafe import Markup

Tone = Literal["", "good", "bad", "warn", "quiet"]


class Exact(str):
    """Formatted text that keeps the value it was made from, so that a table can be sorted and saved."""

    exact: float | str | None

    def __new__(cls, text: str, exact: float | str | None = None) -> Self:
        made = super().__new__(cls, text)
        made.exact = exact
        return made


@dataclass(frozen=True)
class Cell:
    text: str | Markup
    detail: str = ""
    tone: Tone = ""


# A plain cell can be given as text, or as a chart in `Markup`.
Cells = list[list[Cell | str]]


@dataclass(frozen=True)
class Heading:
    text: str
    kind: Literal["text", "number", "plot", "place"] = "number"


@dataclass(frozen=True)
class Listing:
    shape: ClassVar = "listing"
    title: str
    headings: Sequence[Heading]
    rows: Cells
    caption: str = ""
    # In thirds of the page.
    width: int = 3
    is_folded: bool = False
    badge: Cell | None = None
    # The id of its card.
    anchor: str = ""
    # Conclusions, shown above the table.
    lead: Sequence[Cell] = ()


@dataclass(frozen=True)
class Figure:
    shape: ClassVar = "figure"
    title: str
    svg: Markup
    value: str = ""
    # Each entry's name and pen.
    legend: Sequence[tuple[str, str]] = ()
    caption: str = ""


@dataclass(frozen=True)
class Note:
    shape: ClassVar = "note"
    text: str
    # Small print, not a box.
    is_aside: bool = False
    tone: Tone = ""


@dataclass(frozen=True)
class Story:
    """Sentences, with titled lists below them and a table beside them."""

    shape: ClassVar = "story"
    lines: Sequence[Cell]
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    listing: Listing | None = None
    command: str = ""
    footnote: str = ""


Block = Listing | Figure | Note | Story
