"""An explanation's headline, causes and companions as sentences."""

from collections.abc import Set

from serpmart.explain.broken import BrokenQuery
from serpmart.explain.result_changes import ResultChanges
from serpmart.explain.results import HOUR, QUERY, Cause, Companion, Explanation
from serpmart.phrases import Phrases

# The unit of `before` and `after`, by the kind of cause or companion. That of `rate` is the metric's own.
UNITS = dict.fromkeys(("zero_hits", "mix", "errors", "ranker_share", "unmatched"), "ratio")
UNITS |= {"tracking": "count", "traffic": "count", "index_lag": "seconds"}
UNITS |= {"latency": "milliseconds", "slow_hours": "milliseconds"}


def group(say: Phrases, dimension: str, value: str | None) -> str:
    """Name a group, such as `the query “tea”`."""
    if value is None:
        return say("group.rare")
    if dimension == QUERY and not value:
        return say("group.no_query")
    if dimension == HOUR:
        return say("group.hours", hours=value)
    key = f"dimension.{dimension}" if say.term("dimension", dimension, "") else "group.segment"
    return say(key, dimension=dimension, value=say.quote(value))


def group_of_cause(say: Phrases, cause: Cause) -> str:
    what = group(say, cause.dimension, cause.group) if cause.dimension else say("group.all")
    return say("group.new", what=what) if cause.is_new else what


def segment(say: Phrases, subject: str) -> str:
    """Name the segment `name=value`. An empty subject means all searches."""
    dimension, _, value = subject.partition("=")
    return group(say, dimension, value) if subject else say("group.all")


def headline(say: Phrases, explanation: Explanation) -> str:
    e, unit = explanation, explanation.metric.unit
    name = (
        say("alert.within", name=say.label(e.metric), place=place) if (place := _scope(say, e)) else say.label(e.metric)
    )
    key = "explain.headline" if e.period.length == e.against_period.length == 1 else "explain.period_headline"
    names = {"metric": name, "surface": say.quote(e.surface), "day": e.period, "against": e.against_period}
    is_uneven = e.metric.numerator is None and e.day_counts[0] != e.day_counts[1]
    return say.sentences(
        say(key, **names, **_before_and_after(say, e, unit), change=say.difference(e.change, unit)),
        say("explain.uneven", days=e.day_counts[0], against=e.day_counts[1]) if is_uneven else "",
        "" if e.is_beyond_noise else say("explain.chance"),
    )


def _scope(say: Phrases, explanation: Explanation) -> str:
    """Name the query and the segment that the explanation is limited to, if any."""
    places = [] if explanation.query is None else [group(say, QUERY, explanation.query)]
    places += [group(say, *explanation.segment)] if explanation.segment else []
    return say("explain.between_places").join(places)


def cause(say: Phrases, cause: Cause, explanation: Explanation, withheld: Set[str] = frozenset()) -> str:
    """Describe a cause and its effect, without quoting the `withheld` queries."""
    metric = explanation.metric
    what = say("group.withheld") if cause.group in withheld else group_of_cause(say, cause)
    place = what if cause.dimension else _scope(say, explanation)
    kind = "scattered_mix" if cause.kind == "mix" and not cause.dimension else cause.kind
    evidence = say(
        "companion.slow_hours" if cause.dimension == HOUR else f"evidence.{kind}",
        subject=cause.group,
        metric=say.label(metric) if metric.numerator else say("explain.per_search", metric=say.label(metric)),
        what=what,
        where=say("explain.within" if place else "explain.everywhere", what=place),
        stopped=say("explain.stopped" if (cause.after or 0) < (cause.before or 0) else "explain.resumed"),
        **_before_and_after(say, cause, UNITS.get(cause.kind, metric.unit)),
    )
    queries = say("explain.between_queries").join(say.quote(query) for query in cause.queries if query not in withheld)
    return say.sentences(
        evidence,
        say("explain.effect", effect=say.difference(cause.effect, metric.unit), share=cause.share),
        say("explain.replaced") if cause.is_new else "",
        say("explain.queries", queries=queries) if queries else "",
        results_of_cause(say, cause, explanation, withheld),
    )


def results_of_cause(say: Phrases, cause: Cause, explanation: Explanation, withheld: Set[str] = frozenset()) -> str:
    """Name the items behind a cause, for the first of its queries whose results changed. Empty if there is none."""
    queries = [query for query in explanation.queries_of(cause) if query not in withheld]
    found = [changes for changes in explanation.results if changes.named and changes.query in queries]
    return changed_results(say, min(found, key=lambda changes: queries.index(changes.query))) if found else ""


def changed_results(say: Phrases, changes: ResultChanges) -> str:
    """Name the items that explain most of a query's change in clicks. Empty if its results don't explain it."""
    items = [
        say(
            f"results.{item.change}",
            item=say.quote(item.name),
            before=round(item.position_before or 0),
            after=round(item.position_after or 0),
        )
        for item in changes.named
    ]
    listed = say("results.between_items").join(items)
    return say("results.changed", what=group(say, QUERY, changes.query), items=listed) if items else ""


def broken_text(say: Phrases, broken: BrokenQuery, is_withheld: bool = False) -> str:
    """Describe a broken query. A withheld one's items are left out too, as they would show what was searched for."""
    what = say("group.withheld") if is_withheld else group(say, QUERY, broken.query)
    rates = {"before": say.amount(broken.before, "ratio"), "after": say.amount(broken.after, "ratio")}
    return say.sentences(
        say("results.broken", what=what, surface=say.quote(broken.surface), day=broken.since, **rates),
        say("results.zero_hits", share=say.amount(broken.zero_hit_rate, "ratio")) if broken.zero_hit_rate else "",
        "" if is_withheld else changed_results(say, broken.changes),
    )


def companion(say: Phrases, companion: Companion) -> str:
    kind, subject = companion.kind, companion.subject
    if kind != "slow_hours":
        subject = segment(say, subject) if kind == "tracking" else say.quote(subject)
    return say(f"companion.{kind}", subject=subject, **_before_and_after(say, companion, UNITS[kind]))


def _before_and_after(say: Phrases, change: Explanation | Cause | Companion, unit: str) -> dict[str, str]:
    return {"before": say.amount(change.before, unit), "after": say.amount(change.after, unit)}
