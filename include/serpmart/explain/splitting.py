"""Splitting a change exactly into traffic mix and rate.

Each factor's change is weighted by the mean of the other over the two days, so nothing is left over and swapping the
days only changes the signs. A ratio's mix is measured from the overall mean, so a group that grows counts against the
metric only where it does worse than the rest.
"""

from dataclasses import replace

from serpmart.explain.groups import Group, together
from serpmart.explain.newcomers import handed_over
from serpmart.explain.results import Part, Split


def mean_rate(group: Group) -> float:
    """The mean of the two days' rates, or the only one that is known."""
    rates = [rate for rate in (group.before.rate, group.after.rate) if rate is not None]
    return sum(rates) / len(rates) if rates else 0.0


def shares(group: Group, whole: Group) -> tuple[float, float]:
    return group.before.denominator / whole.before.denominator, group.after.denominator / whole.after.denominator


def part_of_ratio(group: Group, whole: Group) -> Part:
    before, after = shares(group, whole)
    moved = group.after.numerator / whole.after.denominator - group.before.numerator / whole.before.denominator
    mix = (after - before) * (mean_rate(group) - mean_rate(whole))
    rate = moved - (after - before) * mean_rate(group)
    return Part(group.name, group.before.searches, group.after.searches, group.before.rate, group.after.rate, mix, rate)


def part_of_total(group: Group) -> Part:
    """A group's part in a total's change. Its mix is the effect of having more or fewer searches."""
    before, after = group.before, group.after
    mix = (after.searches - before.searches) * mean_rate(group)
    rate = after.numerator - before.numerator - mix
    return Part(group.name, before.searches, after.searches, before.numerator, after.numerator, mix, rate)


def split(dimension: str, groups: list[Group], is_ratio: bool) -> Split:
    whole = together(groups)
    parts = []
    for group, compared in zip(groups, handed_over(dimension, groups), strict=True):
        own, fair = (part_of_ratio(one, whole) if is_ratio else part_of_total(one) for one in (group, compared))
        # A total's part stays the group's own change, so searches that moved between groups count as traffic.
        parts.append(replace(own, mix=fair.mix if is_ratio else own.effect - fair.rate, rate=fair.rate))
    return Split(dimension, sorted(parts, key=lambda part: -abs(part.effect)))
