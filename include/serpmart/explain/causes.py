"""Ranking the causes of a change.

A large group has a large part in any change, so size alone does not make it a cause. A group is a cause only as far as
it changed differently from the rest. What no group explains is reported as a change in all searches.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import sqrt
from statistics import NormalDist
from typing import Literal

from serpmart.base.tables import NO_VALUE, Need
from serpmart.explain.groups import Group, Sums, together
from serpmart.explain.metrics import Splittable
from serpmart.explain.newcomers import handed_over, is_relabelled
from serpmart.explain.noise import rate_variance, share_z, volume_variance, z_score
from serpmart.explain.results import QUERY, RANKER, TOP_CATEGORY, Cause, CauseKind
from serpmart.explain.splitting import mean_rate, part_of_ratio, shares

MOST_CAUSES = 5
_LEAST_SHARE = 0.15
# The chance, in each dimension, that a group is named as a cause because of noise alone.
_FALSE_CAUSE_RATE = 0.005
# Causes this near in size may be the same one. The most certain of them is named first.
_NEAR = 0.7
_NEARLY_ALL = 0.85
_Factor = Literal["rate", "mix", "traffic"]


@dataclass(frozen=True)
class _Suspect:
    factor: _Factor
    dimension: str | None
    group: Group
    effect: float
    # The part of the effect that the other groups' change doesn't predict. Positive in the direction of the change.
    excess: float
    z: float


class Inquiry:
    def __init__(self, metric: Splittable, dimensions: dict[str, list[Group]], may_blame_latency: bool = True) -> None:
        self._metric, self._may_blame_latency = metric, may_blame_latency
        self._whole = whole = together(next(iter(dimensions.values())))
        self._as_logged = {
            name: [whole] if is_relabelled(name, groups) else groups for name, groups in dimensions.items()
        }
        self._dimensions = {name: handed_over(name, groups) for name, groups in self._as_logged.items()}
        self._is_total = metric.numerator is None
        # A total is searches × a rate, so a change in the rate is multiplied by the mean number of searches.
        self._scale = (whole.before.searches + whole.after.searches) / 2 if self._is_total else 1
        rates = whole.before.rate or 0.0, whole.after.rate or 0.0
        self.before, self.after = (whole.before.numerator, whole.after.numerator) if self._is_total else rates
        self._change = self.after - self.before
        self._sign = 1 if self._change > 0 else -1
        self._rate_error = self._scale * sqrt(rate_variance(whole, metric))
        self._traffic_error = abs(mean_rate(whole)) * sqrt(volume_variance(whole)) if self._is_total else 0
        self._error = sqrt(self._rate_error**2 + self._traffic_error**2)

    @property
    def is_beyond_noise(self) -> bool:
        return abs(self._change) > 2 * self._error

    def causes(self) -> list[Cause]:
        least = _LEAST_SHARE * max(abs(self._change), 2 * self._error)
        if abs(self._change) <= least or not least:
            return []
        local = [suspect for dimension in self._dimensions for suspect in self._local_suspects(dimension)]
        suspects = [suspect for suspect in (*local, *self._broad_suspects(local)) if suspect.excess >= least]
        if not any(suspect.factor != "rate" for suspect in suspects):
            suspects += self._scattered_mix()
        named: list[_Suspect] = []
        while suspects and len(named) < MOST_CAUSES:
            largest = max(suspects, key=lambda suspect: suspect.excess)
            alike = [s for s in suspects if _is_rival(s, largest) and s.excess >= _NEAR * largest.excess]
            named.append(max(alike, key=self._preference))
            suspects = [suspect for suspect in suspects if not _repeats(suspect, named[-1])]
            # A cause that explains nearly everything also shows, more weakly, in overlapping groups. Drop those.
            if named[-1].excess >= _NEARLY_ALL * abs(self._change):
                faint = _NEAR * named[-1].excess
                suspects = [s for s in suspects if s.dimension == named[-1].dimension or s.excess >= faint]
        return [self._cause(self._as_release(suspect)) for suspect in named]

    def _as_release(self, suspect: _Suspect) -> _Suspect:
        """Attribute a change in all searches to a new value, such as a ranker, that now has nearly all of them."""
        if suspect.factor != "rate" or suspect.group is not self._whole:
            return suspect
        for dimension in sorted(self._dimensions, key=lambda name: name != RANKER):
            group = max(self._dimensions[dimension], key=lambda group: group.after.searches)
            if group.is_new and group.after.searches >= _NEARLY_ALL * self._whole.after.searches:
                rest = self._rest(group)
                moved = self._sign * ((rest.after.rate or 0) - (rest.before.rate or 0))
                if z_score(max(moved, 0), rate_variance(rest, self._metric)) < 2:
                    return replace(suspect, dimension=dimension, group=group)
        return suspect

    def _preference(self, suspect: _Suspect) -> tuple[bool, bool, float]:
        """The sort key among similar causes: a known value, then a gain in share before a loss, then the z score."""
        before, after = shares(suspect.group, self._whole)
        return suspect.group.name != NO_VALUE, suspect.factor == "mix" and after > before, suspect.z

    def _rest(self, group: Group) -> Group:
        return Group(None, self._whole.before - group.before, self._whole.after - group.after)

    def _local_suspects(self, dimension: str) -> Iterator[_Suspect]:
        groups = self._dimensions[dimension]
        sure = -NormalDist().inv_cdf(_FALSE_CAUSE_RATE / len(groups))
        for logged, group in zip(self._as_logged[dimension], groups, strict=True):
            rest = self._rest(group)
            if len(groups) > 1:
                found = [self._rate_suspect(dimension, group, rest)]
                # A query's band follows from its traffic, so a band's share says nothing new.
                if dimension != "query_band" and group.name is not None:
                    found.append(self._traffic_suspect(dimension, logged) or self._mix_suspect(dimension, group, rest))
                yield from (suspect for suspect in found if suspect and suspect.excess > 0 and suspect.z >= sure)

    def _rate_suspect(self, dimension: str, group: Group, rest: Group) -> _Suspect | None:
        own_before, own_after = group.before.rate, group.after.rate
        rest_before, rest_after = rest.before.rate, rest.after.rate
        if own_before is None or own_after is None or rest_before is None or rest_after is None:
            return None
        # The rate must differ from its earlier value, and from the others' change as an amount and as a factor.
        followed = [own_before + rest_after - rest_before]
        followed += [own_before * rest_after / rest_before] if rest_before else []
        own_gap, gap = self._sign * (own_after - own_before), min(self._sign * (own_after - rate) for rate in followed)
        variance = rate_variance(group, self._metric)
        z = min(z_score(own_gap, variance), z_score(gap, variance + rate_variance(rest, self._metric)))
        weight = self._scale * sum(shares(group, self._whole)) / 2
        return _Suspect("rate", dimension, group, weight * (own_after - own_before), weight * min(own_gap, gap), z)

    def _traffic_suspect(self, dimension: str, group: Group) -> _Suspect | None:
        rest = self._rest(group)
        own, others = group.after.searches - group.before.searches, rest.after.searches - rest.before.searches
        # Searches that only moved from one group to another are a change of mix, not of traffic.
        if self._is_total and abs(own + others) > abs(own) / 2:
            growth = others / rest.before.searches if rest.before.searches else 0
            effect = own * mean_rate(group)
            excess = min(self._sign * effect, self._sign * (own - growth * group.before.searches) * mean_rate(group))
            return _Suspect("traffic", dimension, group, effect, excess, share_z(group, self._whole))
        return None

    def _mix_suspect(self, dimension: str, group: Group, rest: Group) -> _Suspect:
        effect = self._scale * (part_of_ratio(group, self._whole).mix + part_of_ratio(rest, self._whole).mix)
        return _Suspect("mix", dimension, group, effect, self._sign * effect, share_z(group, self._whole))

    def _broad_suspects(self, local: list[_Suspect]) -> Iterator[_Suspect]:
        """Changes in all searches: the part of the change that no dimension's groups explain."""

        def unexplained(factor: _Factor, dimension: str, effect: float) -> float:
            # Two changed groups lower each other's excess. So count a whole effect if over half of it is excess.
            parts = [(s.excess, abs(s.effect)) for s in local if (s.factor, s.dimension) == (factor, dimension)]
            return self._sign * effect - sum(part if excess > part / 2 else excess for excess, part in parts)

        whole = self._whole
        rates = {
            dimension: self._scale * sum(part_of_ratio(group, whole).rate for group in groups)
            for dimension, groups in self._dimensions.items()
        }
        left = min(unexplained("rate", dimension, effect) for dimension, effect in rates.items())
        # If a group is a larger cause, this one needs stronger evidence, and is measured without that group.
        largest = max((s for s in local if s.excess > left), key=lambda s: s.excess, default=None)
        if left > (3 if largest else 1.5) * self._rate_error and self.is_beyond_noise:
            yield _Suspect("rate", None, self._rest(largest.group) if largest else whole, self._sign * left, left, 0)
        if self._is_total:
            traffic = (whole.after.searches - whole.before.searches) * mean_rate(whole)
            left = min(unexplained("traffic", dimension, traffic) for dimension in self._dimensions)
            if left > 2 * self._traffic_error:
                yield _Suspect("traffic", None, whole, self._sign * left, left, 0)

    def _scattered_mix(self) -> Iterator[_Suspect]:
        """A change in the mix of many queries, where no single query or segment is a cause."""
        effect = self._scale * sum(part_of_ratio(group, self._whole).mix for group in self._dimensions.get(QUERY, []))
        if self._sign * effect > max(abs(self._change) / 2, 2 * self._rate_error):
            yield _Suspect("mix", None, self._whole, effect, self._sign * effect, 0)

    def _cause(self, suspect: _Suspect) -> Cause:
        group = suspect.group
        kind: CauseKind = self._diagnosis(suspect) if suspect.factor == "rate" else suspect.factor
        evidence = {
            "zero_hits": (group.before.zero_hit_rate, group.after.zero_hit_rate),
            "tracking": (group.before.clicks_per_search, group.after.clicks_per_search),
            "latency": (group.before.latency, group.after.latency),
            "rate": (group.before.rate, group.after.rate),
            "mix": shares(group, self._whole),
            "traffic": (group.before.searches, group.after.searches),
        }[kind]
        share = suspect.effect / self._change
        queries = self._queries(suspect)
        return Cause(kind, suspect.dimension, group.name, suspect.effect, share, *evidence, queries, group.is_new)

    def _diagnosis(self, suspect: _Suspect) -> CauseKind:
        before, after = suspect.group.before, suspect.group.after
        metric, rates = self._metric, (before.rate or 0, after.rate or 0)
        if metric.needs is Need.LATENCY:
            return "latency"
        if metric.needs is Need.HITS_OR_LISTS or _zero_hits_account_for(rates, before, after):
            return "zero_hits"
        is_of_events = metric.needs is not None and metric.needs.is_of_events
        if is_of_events and suspect.dimension not in (QUERY, TOP_CATEGORY) and has_tracking_gap(suspect.group):
            return "tracking"
        is_behaviour = is_of_events or metric.needs in (None, Need.QUERY, Need.QUERY_AND_USER)
        if is_behaviour and self._may_blame_latency and before.latency and after.latency and metric.better != "neither":
            is_worse = (rates[1] < rates[0]) == (metric.better == "higher")
            if (after.latency / before.latency if is_worse else before.latency / after.latency) >= 1.5:
                return "latency"
        return "rate"

    def _queries(self, suspect: _Suspect) -> tuple[str, ...]:
        """The three queries that changed most, among those whose category has the name of the suspect's group."""
        if suspect.dimension in (None, QUERY):
            return ()

        def moved(query: Group) -> float:
            if suspect.factor == "traffic":
                return query.after.numerator - query.before.numerator
            return getattr(part_of_ratio(query, self._whole), suspect.factor)

        members = [q for q in self._dimensions.get(QUERY, []) if q.category == suspect.group.name and q.name]
        ranked = sorted(members, key=lambda query: -self._sign * moved(query))
        return tuple(str(query.name) for query in ranked[:3] if self._sign * moved(query) > 0)


def has_tracking_gap(group: Group) -> bool:
    """Whether one of the days has results but almost no clicks. Even bad results get some clicks."""
    quiet, busy = sorted((group.before, group.after), key=lambda sums: sums.clicks_per_search or 0)
    due = (busy.clicks_per_search or 0) * (quiet.searches - quiet.zero_hit_searches)
    return due >= 20 and quiet.item_views < 0.05 * due


def _zero_hits_account_for(rates: tuple[float, float], before: Sums, after: Sums) -> bool:
    """Whether the change in the zero-hit rate explains at least half of the change in `rates`."""
    if before.zero_hit_rate is None or after.zero_hit_rate is None:
        return False
    found = 1 - before.zero_hit_rate, 1 - after.zero_hit_rate
    if abs(found[1] - found[0]) < 0.02 or rates[0] == rates[1]:
        return False
    # A rate such as abandonment rises when fewer searches find something. Compare 1 - rate then.
    if (rates[1] < rates[0]) != (found[1] < found[0]):
        if max(rates) > 1:
            return False
        rates = 1 - rates[0], 1 - rates[1]
    return abs(found[1] - found[0]) / max(found) >= abs(rates[1] - rates[0]) / max(map(abs, rates)) / 2


def _is_rival(suspect: _Suspect, other: _Suspect) -> bool:
    return suspect.factor == other.factor and (suspect.dimension is None) == (other.dimension is None)


def _repeats(suspect: _Suspect, named: _Suspect) -> bool:
    """Whether it is the named cause again, a part or the whole of it, or the other side of its change in share."""
    if suspect.factor != named.factor:
        return False
    ours, theirs = suspect.group, named.group
    if suspect.dimension is None or named.dimension is None:
        return suspect is named
    if ours.name == theirs.name or (ours.category and ours.category == theirs.name):
        return True
    if theirs.category and theirs.category == ours.name:
        return suspect.excess < 2 * named.excess
    is_other_side = (ours.after.searches > ours.before.searches) != (theirs.after.searches > theirs.before.searches)
    return suspect.factor == "mix" and (is_other_side or ours.name == NO_VALUE)
