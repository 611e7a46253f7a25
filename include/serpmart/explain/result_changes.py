"""What changed in a query's results between two periods, and what each item did to the clicks.

An item's effect is its change in clicks, less what an average item of the better list would have gained or lost with
the same change of position. So a poor item that takes a good place is blamed, and those that it pushes down are not.
"""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Literal

from serpmart.base.periods import Period
from serpmart.explain.rows import Connection
from serpmart.explain.scope import Segment
from serpmart.explain.shown import TYPICAL_SHARE, Results, Shown, query_results

Change = Literal["entered", "left", "rose", "fell", "same"]
MOST_NAMED = 5
# An item has entered or left if its share of the searches changed by this factor.
_SHARE_FACTOR = 3
# An item has moved if its mean position changed by this amount and this factor.
_LEAST_MOVE, _MOVE_FACTOR = 0.75, 1.2
# Items are named only if they explain this share of the change in clicks, each and together.
_LEAST_SHARE, _LEAST_SHARE_TOGETHER = 0.02, 1 / 3
_STANDARD_ERRORS = 2


@dataclass(frozen=True)
class ItemChange:
    """Shares, clicks and the effect are per search that found something."""

    item_id: str
    name: str
    change: Change
    position_before: float | None
    position_after: float | None
    share_before: float
    share_after: float
    clicks_before: float | None
    clicks_after: float | None
    effect: float | None


@dataclass(frozen=True)
class ResultChanges:
    query: str
    before: Results
    after: Results
    # In the order of the later list, then of the earlier one.
    items: list[ItemChange]

    @property
    def change(self) -> float | None:
        """The change in clicks per search."""
        before, after = _clicks_per_search(self.before), _clicks_per_search(self.after)
        return None if before is None or after is None else after - before

    @property
    def other_effect(self) -> float | None:
        """The part of `change` that no listed item has: from rarely shown items, and from a longer or shorter list."""
        return None if self.change is None else self.change - sum(item.effect or 0 for item in self.items)

    @cached_property
    def named(self) -> list[ItemChange]:
        """The items that explain the change, the largest effect first. Empty if it is noise, or has another cause."""
        if not (change := self.change):
            return []
        searches = self.before.searches, self.after.searches
        pooled = ((self.before.clicks or 0) + (self.after.clicks or 0)) / sum(searches)
        if abs(change) < _STANDARD_ERRORS * sqrt(pooled * (1 / searches[0] + 1 / searches[1])):
            return []
        shares = {
            item: (item.effect or 0) / change
            for item in self.items
            if item.change != "same" and not self._is_displaced(item)
        }
        blamed = sorted((item for item in shares if shares[item] >= _LEAST_SHARE), key=lambda item: -shares[item])
        return blamed[:MOST_NAMED] if sum(shares[item] for item in blamed) >= _LEAST_SHARE_TOGETHER else []

    def _is_displaced(self, item: ItemChange) -> bool:
        """Whether it moved only because items entered above it, left from above it, or jumped over it."""
        if item.change == "entered":
            return self._is_below_all(item.position_after, "position_after", that="rose")
        if item.change == "left":
            return self._is_below_all(item.position_before, "position_before", that="fell")
        pushed = sum(
            _is_above(other.position_after, item.position_after) * other.share_after
            - _is_above(other.position_before, item.position_before) * other.share_before
            for other in self.items
            if other.change in ("entered", "left") or abs(_move(other)) > abs(_move(item))
        )
        return abs(_move(item) - pushed) < _LEAST_MOVE

    def _is_below_all(self, position: float | None, side: str, that: Change) -> bool:
        """Whether an item crossed the end of the list, following all the items that moved this way."""
        movers = [getattr(other, side) for other in self.items if other.change == that]
        return bool(movers) and _is_above(max(movers), position)


def result_changes(
    db: Connection, surface: str, query: str, period: Period, against: Period, segment: Segment | None = None
) -> ResultChanges:
    before, after = (query_results(db, surface, query, one, segment) for one in (against, period))
    return compare_results(query, before, after)


def compare_results(query: str, before: Results, after: Results) -> ResultChanges:
    earlier, later = ({item.item_id: item for item in results.items} for results in (before, after))
    usual_appeal = max(_appeal(before), _appeal(after))
    items = []
    for item_id, item in (later | earlier).items():
        was, now = earlier.get(item_id), later.get(item_id)
        positions = (was.mean_position if was else None, now.mean_position if now else None)
        shares = _share(was, before), _share(now, after)
        clicks = _clicks(was, before), _clicks(now, after)
        effect = None
        if clicks[0] is not None and clicks[1] is not None:
            effect = clicks[1] - clicks[0] - usual_appeal * (_exposure(now, after) - _exposure(was, before))
        # A period in which the query was not searched says nothing of its results.
        change = _change(positions, shares) if before.days and after.days else "same"
        items.append(ItemChange(item_id, item.name, change, *positions, *shares, *clicks, effect))
    return ResultChanges(query, before, after, items)


def _change(positions: tuple[float | None, float | None], shares: tuple[float, float]) -> Change:
    if max(shares) < TYPICAL_SHARE:
        return "same"
    before, after = positions
    if before is None or after is None or max(shares) >= _SHARE_FACTOR * min(shares):
        return "entered" if shares[1] > shares[0] else "left"
    if abs(after - before) >= _LEAST_MOVE and max(before, after) >= _MOVE_FACTOR * min(before, after):
        return "rose" if after < before else "fell"
    return "same"


def _share(item: Shown | None, results: Results) -> float:
    return item.impressions / results.searches if item and results.searches else 0


def _exposure(item: Shown | None, results: Results) -> float:
    """How much an item is seen in a search. A position is taken to be seen 1 ÷ position as often as the first."""
    return _share(item, results) / max(item.mean_position, 1) if item else 0


def _appeal(results: Results) -> float:
    """The clicks that the list's average item would get in the first position."""
    exposure = sum(_exposure(item, results) for item in results.items)
    return sum(_clicks(item, results) or 0 for item in results.items) / exposure if exposure else 0


def _clicks(item: Shown | None, results: Results) -> float | None:
    if _clicks_per_search(results) is None:
        return None
    return (item.clicks or 0) / results.searches if item else 0


def _clicks_per_search(results: Results) -> float | None:
    """None also where the clicks can't be split by item."""
    is_known = results.searches and any(item.clicks is not None for item in results.items)
    return results.clicks / results.searches if is_known and results.clicks is not None else None


def _move(item: ItemChange) -> float:
    return (item.position_after or 0) - (item.position_before or 0)


def _is_above(position: float | None, other: float | None) -> bool:
    return position is not None and other is not None and position < other
