"""An explanation's headline, causes and companions as sentences."""

from collections.abc import Set

from serpmart.explain.results import QUERY, Cause, Companion, Explanation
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
    names = {"metric": say.label(e.metric), "surface": say.quote(e.surface), "day": e.day, "against": e.against}
    text = say("explain.headline", **names, **_before_and_after(say, e, unit), change=say.difference(e.change, unit))
    return text if e.is_beyond_noise else say.sentences(text, say("explain.chance"))


def cause(say: Phrases, cause: Cause, explanation: Explanation, withheld: Set[str] = frozenset()) -> str:
    """Describe a cause and its effect, without quoting the `withheld` queries."""
    metric = explanation.metric
    what = say("group.withheld") if cause.group in withheld else group_of_cause(say, cause)
    evidence = say(
        "evidence.scattered_mix" if cause.kind == "mix" and not cause.dimension else f"evidence.{cause.kind}",
        metric=say.label(metric) if metric.numerator else say("explain.per_search", metric=say.label(metric)),
        what=what,
        where=say("explain.within" if cause.dimension else "explain.everywhere", what=what),
        stopped=say("explain.stopped" if (cause.after or 0) < (cause.before or 0) else "explain.resumed"),
        **_before_and_after(say, cause, UNITS.get(cause.kind, metric.unit)),
    )
    queries = say("explain.between_queries").join(say.quote(query) for query in cause.queries if query not in withheld)
    return say.sentences(
        evidence,
        say("explain.effect", effect=say.difference(cause.effect, metric.unit), share=cause.share),
        say("explain.replaced") if cause.is_new else "",
        say("explain.queries", queries=queries) if queries else "",
    )


def companion(say: Phrases, companion: Companion) -> str:
    kind, subject = companion.kind, companion.subject
    if kind != "slow_hours":
        subject = segment(say, subject) if kind == "tracking" else say.quote(subject)
    return say(f"companion.{kind}", subject=subject, **_before_and_after(say, companion, UNITS[kind]))


def _before_and_after(say: Phrases, change: Explanation | Cause | Companion, unit: str) -> dict[str, str]:
    return {"before": say.amount(change.before, unit), "after": say.amount(change.after, unit)}
