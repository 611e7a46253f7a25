"""An alert or a concern as a sentence."""

import re
from datetime import date

from serpmart.alerts.reading import Alert
from serpmart.alerts.watched import watchable
from serpmart.config import Settings
from serpmart.explain.rows import Row
from serpmart.explain.wording import segment
from serpmart.phrases import Phrases

_LONGEST_MESSAGE = 600


def check_text(say: Phrases, check: Row) -> str:
    """The message of a row of mart_data_quality_daily. A workspace's own check may have no translation."""
    return (check.get(f"message_{say.language}") or check["message"] or check["check_name"])[:_LONGEST_MESSAGE]


def missing_text(log: str, day: date) -> str:
    """Say in English that a day's log has not arrived."""
    return Phrases("en")("concern.missing", log=log, day=day)


def harm_text(say: Phrases, row: Row, settings: Settings) -> str:
    """Describe a row of mart_experiment_daily whose variant is worse than the control."""
    metric = watchable(settings).get(row["metric"])
    name, unit = (say.label(metric), metric.unit) if metric else (row["metric"], "score")
    if metric and not metric.numerator:
        name = say("experiments.per_user", name=name)
    value, control = say.amount(row["value"], unit), say.amount(row["control_value"], unit)
    return say.sentences(
        say(f"concern.{row['role']}", experiment=say.quote(row["experiment"])),
        say("concern.variant", name=name, variant=say.quote(row["variant"]), value=value, control=control),
    )


def alert_text(say: Phrases, alert: Alert, settings: Settings) -> str:
    if alert.kind == "blocked_item":
        return say(f"alert.{alert.metric}", n=alert.value, surface=say.quote(alert.surface))
    # The metric may have been removed from the settings since the alert.
    metric = watchable(settings).get(alert.metric) if alert.is_change else None
    name, unit = (say.label(metric), metric.unit) if metric else (alert.metric, "score")
    values = alert.value, alert.expected, alert.expected_low, alert.expected_high
    value, expected, low, high = (say.amount(figure, unit) for figure in values)
    if alert.is_change:
        name = name_with_place(say, name, alert)
        return say(f"alert.{alert.direction}", name=name, value=value, expected=expected, low=low, high=high)
    subject = _system(say, alert.subject) if alert.kind in ("offline", "unjudged") else say.quote(alert.subject)
    figures = {"value": value, "expected": expected, "high": high}
    return say(f"alert.{alert.kind}", subject=subject, metric=name, day=alert.against_date, **figures)


def _system(say: Phrases, subject: str) -> str:
    """Name what an offline alert is about, from its `collection/source/system`."""
    collection, source, system = re.split("/(live|run)/", subject, maxsplit=1)
    name = say(f"alert.{source}_system", name=say.quote(system))
    return name if collection == "default" else say("alert.in_collection", system=name, name=say.quote(collection))


def name_with_place(say: Phrases, name: str, alert: Alert, usual_surface: str = "") -> str:
    """Add the alert's segment to a metric's name, and its surface unless that is the usual one."""
    if alert.subject:
        name = say("alert.within", name=name, place=segment(say, alert.subject))
    if alert.surface not in ("", usual_surface):
        name = say("alert.on_surface", name=name, place=say.quote(alert.surface))
    return name
