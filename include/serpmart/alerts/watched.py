"""Which metrics are watched, and how much each must change to raise an alert."""

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.base.tables import AlertFloor, Metric, Need
from serpmart.config import Settings
from serpmart.explain.metrics import splittable_metrics
from serpmart.metrics.search_metric import Total
from serpmart.system.system_daily import SYSTEM_DAILY

SYSTEM_METRICS = {
    column.name: column
    for column in SYSTEM_DAILY.columns
    if isinstance(column, Metric) and (column.better != "neither" or column.name == "requests")
}
# These are watched in each segment too, because a small segment can fail without changing the total.
BY_SEGMENT = ("ctr", "zero_hit_rate")


def watchable(settings: Settings) -> dict[str, Metric]:
    return {**splittable_metrics(settings), **SYSTEM_METRICS}


def watched(settings: Settings) -> dict[str, Metric]:
    known, names = watchable(settings), settings.alerts.metrics
    if names is None:
        ranking = f"ndcg_at_{min(settings.definitions.cutoffs, key=lambda k: abs(k - 10))}"
        names = ["searches", "ctr", "zero_hit_rate", ranking, "cvr", "revenue_per_search"]
        names += ["latency_p95_ms", "error_rate", "index_lag_p95_seconds", "unindexed_rate"]
    for name in names:
        if name not in known:
            raise UsageError(
                f"alerts.metrics: '{name}' is not a metric that can be watched.{did_you_mean(name, known)}"
            )
    return {name: known[name] for name in names}


def is_total(metric: Metric) -> bool:
    return isinstance(metric, Total) or metric.is_additive


def may_need_events(metric: Metric) -> bool:
    """Whether missing events could change it. True for the workspace's own metrics, which declare no needs."""
    is_of_requests = metric.name == "searches" or metric.family == "system"
    return not (is_of_requests or metric.needs in (Need.LATENCY, Need.HITS_OR_LISTS))


def waits_for_final_day(metric: Metric) -> bool:
    return metric.needs is not None and metric.needs.is_late


def floor_of(metric: Metric) -> AlertFloor:
    """The metric's own floor, or the default for its input and unit."""
    if metric.alert_floor:
        return metric.alert_floor
    if metric.needs is Need.INDEX_TIMES:
        return AlertFloor(variation=0.3, least_change=1.0)
    if metric.unit == "milliseconds":
        return AlertFloor(variation=0.1, least_change=0.25)
    if is_total(metric):
        return AlertFloor(variation=0.08, least_change=0.15)
    return AlertFloor(variation=0.05 if metric.needs in (Need.CONVERSIONS, Need.REVENUE) else 0.02)
