"""Tables and text for people: in a terminal, or as Markdown. Users' text stays text in both."""

import re
import unicodedata
from collections.abc import Iterable, Sequence


class Terminal:
    def text(self, text: str) -> str:
        """Control characters become spaces, so that a query can't send commands to the terminal."""
        return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)

    def cell(self, cell: object) -> str:
        if isinstance(cell, str):
            return self.text(cell)
        return "-" if cell is None else f"{cell:.4f}" if isinstance(cell, float) else str(cell)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
        body = list(rows)
        is_text = [isinstance(cell, str) for cell in body[0]]
        return self._table([[self.cell(cell) for cell in row] for row in [header, *body]], is_text)

    def sentences(self, lines: Iterable[str]) -> list[str]:
        return list(lines)

    def _table(self, lines: list[list[str]], is_text: list[bool]) -> list[str]:
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

        def padded(cell: str, width: int, is_left: bool) -> str:
            gap = " " * (width - _width(cell))
            return cell + gap if is_left else gap + cell

        return ["  ".join(map(padded, line, widths, is_text)).rstrip() for line in lines]


class Markdown(Terminal):
    def text(self, text: str) -> str:
        """Anything but plain words is a code span, where a site makes no link, mention or markup of it."""
        text = super().text(text)
        if re.fullmatch(r"[^\W\d_]+( [^\W\d_]+)*|95% from|[a-z-]+ p \(Holm\)", text):
            return text
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text or ' '}`"

    def sentences(self, lines: Iterable[str]) -> list[str]:
        items = [f"- {line}" for line in lines]
        return ["", *items] if items else []

    def _table(self, lines: list[list[str]], is_text: list[bool]) -> list[str]:
        header, *body = ("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
        return ["", header, "|" + "".join("---|" if is_left else "--:|" for is_left in is_text), *body]


def _width(text: str) -> int:
    """The number of terminal columns that the text takes."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
