"""Segment values that are new on the later day, such as a ranker or an app version that was just released.

Such a value has no earlier figures. It is compared with the earlier searches of the values that lost share to it.
"""

from dataclasses import replace

from serpmart.base.tables import NO_VALUE
from serpmart.explain.groups import LEAST_SEARCHES_OF_NEWCOMER, Group, Sums, together
from serpmart.explain.results import QUERY, TOP_CATEGORY

_LEAST_GROWTH = 10
_RELABELLED = 0.8


def handed_over(dimension: str, groups: list[Group]) -> list[Group]:
    """The same groups, with earlier searches moved to each new value from those that it replaced. Totals are kept."""
    if dimension in (QUERY, TOP_CATEGORY):
        return groups
    whole = together(groups)
    gains = [_gain(group, whole) if _is_new(group, whole) else 0 for group in groups]
    losses = [max(-_gain(group, whole), 0) for group in groups]
    gained, lost = sum(gains), sum(losses)
    if not (gained and lost):
        return groups
    given = [
        group.before * (loss * gained / lost * whole.before.searches / group.before.searches) if loss else Sums()
        for group, loss in zip(groups, losses, strict=True)
    ]
    pool = sum(given, Sums())
    return [
        replace(group, before=group.before - moved + pool * (gain / gained), is_new=gain > 0 and group.name != NO_VALUE)
        for group, moved, gain in zip(groups, given, gains, strict=True)
    ]


def is_relabelled(dimension: str, groups: list[Group]) -> bool:
    """Whether a segment started or stopped being logged between the days, so that its values can't be compared."""
    unlabelled = together(group for group in groups if group.name == NO_VALUE)
    return dimension not in (QUERY, TOP_CATEGORY) and abs(_gain(unlabelled, together(groups))) >= _RELABELLED


def _gain(group: Group, whole: Group) -> float:
    return group.after.searches / whole.after.searches - group.before.searches / whole.before.searches


def _is_new(group: Group, whole: Group) -> bool:
    """Whether the value is new. A few test searches before its release are ignored."""
    share = group.before.searches / whole.before.searches
    return group.before.searches < LEAST_SEARCHES_OF_NEWCOMER and _gain(group, whole) > _LEAST_GROWTH * share
