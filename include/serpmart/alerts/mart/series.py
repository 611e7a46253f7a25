"""`state_alert_series`: each watched metric of a day, with its sampling variance."""

from serpmart.alerts.watched import BY_SEGMENT, watched
from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Need, Table
from serpmart.explain.metrics import splittable_metrics
from serpmart.marts.mart import DayContext

ALERT_SERIES = Table(
    "state_alert_series",
    "What alerts are judged on, by day.",
    (
        METRIC_DATE,
        SURFACE,
        Column("subject", "string", "A segment, as name=value. Empty for the whole surface."),
        Column("metric", "string", "The watched metric."),
        Column("numerator", "double", "Its numerator, or its value if it is not a ratio."),
        Column("denominator", "double", "Its denominator, or 1."),
        Column("variance", "double", "The numerator's sampling variance."),
    ),
    key=("metric_date", "surface", "subject", "metric"),
)


def alert_series(context: DayContext) -> str | None:
    metrics = watched(context.settings).values()
    if not metrics:
        return None
    known = splittable_metrics(context.settings)
    of_searches = [metric for metric in metrics if metric.family != "system"]
    totals = {name for metric in of_searches for name in (metric.numerator or metric.name, metric.denominator) if name}
    return context.sql(
        ALERT_SERIES.name,
        of_searches=of_searches,
        of_system=[metric for metric in metrics if metric.family == "system"],
        by_segment=[metric for metric in metrics if metric.name in BY_SEGMENT],
        totals=[known[name] for name in sorted(totals)],
        has_ranking=any(metric.family == "ranking" for metric in metrics),
        Need=Need,
    )
