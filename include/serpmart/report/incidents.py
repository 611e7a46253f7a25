"""The day's alerts and good news, explained, with those that have one cause put together."""

from collections import defaultdict
from dataclasses import dataclass, fields
from datetime import timedelta
from math import ceil

from serpmart.alerts import Alert, explain_alert, read_alerts
from serpmart.explain import Cause, Explanation
from serpmart.report.source import Source

# Each reads two days of queries.
_MOST_EXPLAINED = 6


@dataclass(frozen=True)
class Incident:
    alerts: list[Alert]
    # Of the first alert.
    explanation: Explanation | None
    is_good: bool

    @property
    def lead(self) -> Alert:
        return self.alerts[0]

    @property
    def cause(self) -> Cause | None:
        return self.explanation.causes[0] if self.explanation and self.explanation.causes else None


def incidents(source: Source) -> list[Incident]:
    """The day before earlier ones, bad before good, and changes in metrics before other faults."""
    if not source.figures or not source.has("mart_alert_daily"):
        return []
    found = [(alert, False) for alert in _alerts(source)] + [(alert, True) for alert in _good_news(source)]
    found.sort(key=lambda pair: (pair[0].metric_date != source.day, pair[1], not is_change(pair[0])))
    alike = defaultdict(list)
    for place, (alert, is_good) in enumerate(found):
        explanation = explain_alert(source.db, source.settings, alert) if place < _MOST_EXPLAINED else None
        one = Incident([alert], explanation, is_good)
        likeness: object = place if is_change(alert) else alert.kind
        if one.explanation and one.cause:
            # A segment and the category that its queries show are often one thing under one name.
            likeness = (one.explanation.surface, one.cause.kind, one.cause.group)
        alike[alert.metric_date, is_good, likeness].append(one)
    return [_merged(source, group) for group in alike.values()]


def is_change(alert: Alert) -> bool:
    return alert.kind in ("metric", "segment")


def _merged(source: Source, group: list[Incident]) -> Incident:
    if group[0].lead.kind == "blocked_item":
        group = sorted(group, key=lambda one: -one.lead.value)
    # Click-through rate tells the same story as nDCG, in plainer words.
    group = sorted(group, key=lambda one: source.metrics.get(one.lead.metric, {}).get("family") == "ranking")
    return Incident([one.lead for one in group], group[0].explanation, group[0].is_good)


def _alerts(source: Source) -> list[Alert]:
    """Conversions are judged once their day is final, so an earlier day's can be news."""
    wait = timedelta(days=ceil(source.settings.definitions.attribution_hours / 24) + 1)
    alerts = read_alerts(source.db, source.day - wait, source.day)
    return [alert for alert in alerts if alert.metric_date == source.day or source.comes_late(alert.metric)]


def _good_news(source: Source) -> list[Alert]:
    rows = source.rows(f"""
        select {", ".join(field.name for field in fields(Alert))} from mart_alert_daily
        where metric_date = $day and kind = 'metric' and status = 'better'
        order by round(abs(z_score), 6) desc, surface, metric""")
    return [Alert(**row) for row in rows]
