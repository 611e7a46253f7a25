"""The pieces of SQL that measures are written in.

A measure aggregates a list's judged items, one row each, with these columns:

    grade          negative for an item that was pooled but not judged
    place          its rank in the list, from 1; NULL if it is not in the list
    depth          the length of the list
    top_grade      the highest grade in the whole collection
    has_fractions  whether a grade of the collection was given as a fraction, before any mean was taken

Only the columns that the chosen measures use need exist.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace


def number(value: float) -> str:
    """A double in SQL. Without the cast, both engines read `0.9` as a decimal."""
    return f"cast({value!r} as double)"


class Windows:
    """Collects the per-list window columns that measures ask for, so that each is computed once."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._partition = f"partition by {', '.join(keys)}"
        self.names: dict[str, str] = {}

    def column(self, function: str, order: str = "") -> str:
        return self.names.setdefault(f"{function} over ({self._partition} {order})", f"window_{len(self.names)}")


@dataclass(frozen=True)
class Terms:
    windows: Windows
    k: str | None  # a number or a column; None for the whole list
    min_grade: float | None  # None for 1, or for any grade above 0 in a collection with fractions
    parameter: float | None
    # Whether unjudged items in the list get the top grade. The ideal list and the count of relevant items don't change.
    is_hopeful: bool = False

    @property
    def grade(self) -> str:
        return "(case when grade < 0 then greatest(top_grade, 1) else grade end)" if self.is_hopeful else "grade"

    @property
    def gain(self) -> str:
        return f"greatest({self.grade}, 0)"

    @property
    def is_relevant(self) -> str:
        if self.min_grade is None:
            return f"({self.grade} >= 1 or grade > 0 and has_fractions)"
        return f"{self.grade} >= {number(self.min_grade)}"

    @property
    def is_irrelevant(self) -> str:
        return f"grade >= 0 and not ({self.is_relevant})"

    @property
    def is_hit(self) -> str:
        return f"{self.is_relevant} and {self.is_within('place')}"

    @property
    def hits(self) -> str:
        return self.count(self.is_hit)

    @property
    def relevant(self) -> str:
        return self.count(replace(self, is_hopeful=False).is_relevant)

    @property
    def judged(self) -> str:
        return self.count(f"grade >= 0 and {self.is_within('place')}")

    @property
    def slots(self) -> str:
        """k, even if the list is shorter. Without k, the list's length."""
        return f"max({self.k or 'depth'})"

    @property
    def listed(self) -> str:
        return f"max(least(depth, {self.k}))" if self.k else "max(depth)"

    @property
    def best_grade(self) -> str:
        """The highest grade among this list's judgments."""
        return self.windows.column("max(greatest(grade, 0))")

    def is_within(self, place: str) -> str:
        return f"{place} <= {self.k}" if self.k else f"{place} is not null"

    def count(self, condition: str) -> str:
        return f"count(case when {condition} then 1 end)"

    def total(self, value: str, condition: str) -> str:
        return f"sum(case when {condition} then {value} end)"

    def count_in_list(self, condition: str) -> str:
        """On each row: how many of the list's judgments meet the condition."""
        return self.windows.column(self.count(condition))

    def sum_above(self, value: str) -> str:
        """On each row: the sum over the judged items placed above it."""
        frame = "order by place nulls last rows between unbounded preceding and 1 preceding"
        return f"coalesce({self.windows.column(f'sum({value})', frame)}, 0)"

    def count_above(self, condition: str) -> str:
        return self.sum_above(f"cast({condition} as int)")

    def discounted(self, gain: str, discount: Callable[[str], str], place: str = "place") -> str:
        return self.total(f"{gain} / {discount(place)}", self.is_within(place))

    def ideal(self, gain: str, discount: Callable[[str], str]) -> str:
        place = self.windows.column("row_number()", "order by grade desc")
        return self.discounted(f"(case when grade >= 0 then {gain} end)", discount, place)
