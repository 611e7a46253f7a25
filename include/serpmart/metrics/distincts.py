"""Distinct counts, with one hash table for all the metrics that count the same thing."""

from collections.abc import Sequence

from serpmart.engines.sql import identifier
from serpmart.metrics.search_metric import Distinct, SearchMetric

# A search's user is also its acting user, so one list of users serves metrics of both.
_USER = "acting_user_id"
_USER_COLUMNS = ("user_id", _USER)


def distincts_by_subject(metrics: Sequence[SearchMetric]) -> dict[str, list[Distinct]]:
    """The distinct metrics, under the expression whose values they count."""
    subjects: dict[str, list[Distinct]] = {}
    for metric in metrics:
        if isinstance(metric, Distinct):
            subjects.setdefault(_USER if metric.of in _USER_COLUMNS else metric.subject, []).append(metric)
    return subjects


def user_metrics(metrics: Sequence[SearchMetric]) -> list[Distinct]:
    return distincts_by_subject(metrics)[_USER]


def marks(metrics: Sequence[Distinct], searches: str, keys: Sequence[str], subject: str = _USER) -> str:
    """A row for each key and `subject`. Each metric's column says whether it counts that one, or is NULL if unknown."""
    flags = [f"bool_or({metric.is_counted}) as {identifier(metric.name)}" for metric in metrics]
    flags += ["count(query) > 0 as has_query"] * any(metric.is_per_query for metric in metrics)
    return f"""
        select {", ".join([*keys, f"{subject} as subject", *flags])}
        from {searches} group by {", ".join([*keys, subject])}"""


def merged(metrics: Sequence[Distinct], marked: str, keys: Sequence[str]) -> str:
    """Marks at a coarser grain."""
    grain = ", ".join([*keys, "subject"])
    flags = ", ".join(f"bool_or({name}) as {name}" for name in _names(metrics))
    return f"select {grain}, {flags} from ({marked}) as marked group by {grain}"


def counted(metrics: Sequence[Distinct], marked: str, keys: Sequence[str]) -> str:
    """The metrics, from marks of this very grain."""
    counts = []
    for metric, name in zip(metrics, _names(metrics), strict=True):
        is_known = f"count({name}) > 0" + " and bool_or(has_query)" * metric.is_per_query
        counts.append(f"case when {is_known} then count(subject) filter (where {name}) end as {name}")
    return f"select {', '.join([*keys, *counts])} from ({marked}) as marked group by {', '.join(keys)}"


def _names(metrics: Sequence[Distinct]) -> list[str]:
    return [identifier(metric.name) for metric in metrics]
