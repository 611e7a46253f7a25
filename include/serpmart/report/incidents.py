"""The period's alerts and improvements with their explanations, grouped by cause."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from math import ceil

from serpmart.alerts.reading import Alert, explain_alert, read_alerts
from serpmart.explain import Cause, Explanation
from serpmart.report.source import Source

# Each explanation reads two days of queries.
_MOST_EXPLAINED = 6


@dataclass(frozen=True)
class Incident:
    alerts: list[Alert]
    # The explanation of the first alert.
    explanation: Explanation | None
    is_good: bool

    @property
    def lead(self) -> Alert:
        return self.alerts[0]

    @property
    def cause(self) -> Cause | None:
        return self.explanation.causes[0] if self.explanation and self.explanation.causes else None


def incidents(source: Source) -> list[Incident]:
    """The incidents in order: later days first, bad before good, changes in metrics before faults."""
    if not source.figures:
        return []
    better = [alert for alert in read_alerts(source.db, source.first, source.day, "better") if alert.is_change]
    found = [(alert, False) for alert in _alerts(source)] + [(alert, True) for alert in better]
    found = [pair for pair in found if _is_chosen(source, pair[0])]
    found.sort(key=lambda pair: (source.day - pair[0].metric_date, pair[1], not pair[0].is_change))
    # A longer period explains its own change instead.
    most_explained = _MOST_EXPLAINED if source.is_one_day else 0
    alike = defaultdict(list)
    for place, (alert, is_good) in enumerate(found):
        explanation = explain_alert(source.db, source.settings, alert) if place < most_explained else None
        one = Incident([alert], explanation, is_good)
        likeness: object = place if alert.is_change and source.is_one_day else alert.kind
        if one.explanation and one.cause:
            # The dimension is left out: a segment and a category with the same name are often the same thing.
            likeness = (one.explanation.surface, one.cause.kind, one.cause.group)
        alike[alert.metric_date, is_good, likeness].append(one)
    return [_merged(source, group) for group in alike.values()]


def _is_chosen(source: Source, alert: Alert) -> bool:
    """Whether an alert is about the surface and the segment that the reader chose, if any."""
    if source.segment:
        return (alert.kind, alert.surface, alert.subject) == ("segment", source.surface, "=".join(source.segment))
    return not source.chosen_surface or alert.surface in ("", source.surface)


def _merged(source: Source, group: list[Incident]) -> Incident:
    if group[0].lead.kind == "blocked_item":
        group = sorted(group, key=lambda one: -one.lead.value)
    # Ranking metrics go last, as click-through rate is easier to understand than nDCG.
    group = sorted(group, key=lambda one: source.metrics.get(one.lead.metric, {}).get("family") == "ranking")
    return Incident([one.lead for one in group], group[0].explanation, group[0].is_good)


def _alerts(source: Source) -> list[Alert]:
    """The period's alerts. A day also has recent alerts on conversions, which are judged only once a day is final."""
    if not source.is_one_day:
        return read_alerts(source.db, source.first, source.day)
    wait = timedelta(days=ceil(source.settings.definitions.attribution_hours / 24) + 1)
    alerts = read_alerts(source.db, source.day - wait, source.day)
    return [alert for alert in alerts if alert.metric_date == source.day or source.comes_late(alert.metric)]
