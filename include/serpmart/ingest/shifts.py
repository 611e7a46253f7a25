"""Telling a CSV row that ends in spare separators from one that a separator without quotes has shifted.

Both have too many cells, and the extra ones may be empty in both. What differs is whether the neighbouring rows are as
long, and whether the cells look like the rest of their columns.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, zip_longest
from typing import NamedTuple

# Excel decides how many cells to write for this many rows at a time.
_EXCEL_BLOCK = 16
_ROWS_TRIED = 5
_KIND = re.compile(
    r"(?P<empty>$)|(?P<time>\d{4}[-/年]\d\d?[-/月]\d)|(?P<number>-?\d[\d.,]*$)|(?P<code>\D*\d)|(?P<words>)"
)


class Row(NamedTuple):
    number: int  # from 1, after the header
    cells: list[str]
    text: str


@dataclass
class Shifts:
    """Judges a file's rows in their order. Those of the usual length may be left out."""

    header: Sequence[str]
    header_index: int
    width: int  # of the columns that are read
    most_cells: int  # that a row can have without a doubt
    first_rows: Callable[[], Iterable[list[str]]]

    def __post_init__(self) -> None:
        self._waiting: list[Row] = []

    def judge(self, rows: Iterable[Row], total: int | None = None) -> Iterator[tuple[Row, bool]]:
        """Each row, and whether it may be shifted. The last ones wait for more, or for the file's `total` of rows."""
        neighbours = groupby(enumerate([*self._waiting, *rows]), lambda at: (at[1].number - at[0], len(at[1].cells)))
        runs = [[row for _, row in run] for _, run in neighbours]
        self._waiting = []
        if runs and total is None and len(runs[-1][0].cells) > self.most_cells:
            self._waiting = runs.pop()
            if len(self._waiting) >= 2 * _EXCEL_BLOCK:
                runs.append(self._waiting[:-_EXCEL_BLOCK])
                del self._waiting[:-_EXCEL_BLOCK]
        for run in runs:
            if len(run[0].cells) <= self.most_cells:
                yield from ((row, _is_filled(row.cells[self.width :])) for row in run)
            elif self._is_block(run, total) and not self._looks_shifted(run):
                yield from ((row, _is_filled(row.cells[len(self.header) :])) for row in run)
            else:
                yield from ((row, not self._has_stray_separator(row.cells)) for row in run)

    def _is_block(self, run: list[Row], total: int | None) -> bool:
        """As long as one of Excel's, or the part of one that the file's start or end leaves."""
        first, last = run[0].number, run[-1].number
        starts, ends = ((self.header_index + number) % _EXCEL_BLOCK == 0 for number in (first, last + 1))
        return len(run) >= _EXCEL_BLOCK or (first == 1 and ends) or (starts and last == total)

    def _looks_shifted(self, run: list[Row]) -> bool:
        """A query with a comma is logged again for each key that is typed and each page that is turned."""
        tried = [row.cells for row in run[:: max(1, len(run) // _ROWS_TRIED)]]
        shifted = [
            _is_filled(cells[self.width :]) or (not self._fits(cells) and any(map(self._fits, self._rejoined(cells))))
            for cells in tried
        ]
        return 2 * sum(shifted) > len(tried)

    def _has_stray_separator(self, cells: list[str]) -> bool:
        """With no neighbours to vouch for it, the row as it stands must be the only reading that fits."""
        if _is_filled(cells[self.width :]):
            return False
        others = self._rejoined(cells)
        return not any(map(self._fits, others) if self._fits(cells) else others)

    def _rejoined(self, cells: list[str]) -> Iterator[list[str | None]]:
        """The row as it was if some cells are pieces of one value, which is given as None."""
        kinds = list(map(_kind, cells))
        last_filled = max((n for n, kind in enumerate(kinds) if kind != "empty"), default=0)
        for start in range(last_filled):
            is_typed = self._kinds[start] - {"empty"} in ({"number"}, {"time"})
            for end in range(start + 2, start + 2 + min(len(cells) - self.width, self.width)):
                pieces = set(kinds[start:end])
                # 1,980円 and Dec 1, 2026 have digits in each piece.
                if pieces <= {"number", "code"} or not (is_typed or "time" in pieces):
                    yield [*cells[:start], None, *cells[end:]]

    def _fits(self, cells: Sequence[str | None]) -> bool:
        return all(cell is None or _kind(cell) in kinds for cell, kinds in zip(cells, self._kinds, strict=False))

    @cached_property
    def _kinds(self) -> list[set[str | None]]:
        """What each column holds in the first rows that are not in doubt."""
        rows = (row for row in self.first_rows() if len(row) <= self.most_cells)
        columns = list(zip_longest(self.header, *rows, fillvalue=""))[: self.width]
        return [set(map(_kind, set(column[1:]))) for column in columns]


def _is_filled(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _kind(cell: str) -> str | None:
    found = _KIND.match(cell.strip())
    return found and found.lastgroup
