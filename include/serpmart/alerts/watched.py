"""Which metrics are watched, and how restless each is taken to be."""

from dataclasses import dataclass

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.base.tables import LATE_INPUTS, Metric
from serpmart.config import Settings
from serpmart.explain.metrics import splittable_metrics
from serpmart.metrics.search_metric import Total
from serpmart.system.system_daily import SYSTEM_DAILY

SYSTEM_METRICS = {
    column.name: column
    for column in SYSTEM_DAILY.columns
    if isinstance(column, Metric) and (column.better != "neither" or column.name == "requests")
}
# These are watched in each segment too, where a small one can fail without moving the whole.
BY_SEGMENT = ("ctr", "zero_hit_rate")


@dataclass(frozen=True)
class Watch:
    metric: Metric
    # The relative standard deviation from day to day that is assumed until the history shows it.
    variation: float
    least_change: float
    # In the metric's own unit, for one that is usually 0.
    least_amount: float

    @property
    def is_total(self) -> bool:
        return isinstance(self.metric, Total) or self.metric.is_additive

    @property
    def may_need_events(self) -> bool:
        """A metric of the user's own doesn't say what it needs."""
        is_of_requests = self.metric.name == "searches" or self.metric.name in SYSTEM_METRICS
        return not (is_of_requests or self.metric.needs in ("latency_ms", "total_hits or item_ids"))

    @property
    def waits_for_final_day(self) -> bool:
        return self.metric.needs in LATE_INPUTS


def watchable(settings: Settings) -> dict[str, Metric]:
    return {**splittable_metrics(settings), **SYSTEM_METRICS}


def watched(settings: Settings) -> dict[str, Watch]:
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
    return {name: _watch(known[name], settings.alerts.least_change) for name in names}


def _watch(metric: Metric, least_change: float) -> Watch:
    if metric.name in ("error_rate", "failed_requests") or metric.needs == "indexed_at":
        variation, least = 0.3, 1.0
    elif metric.unit == "milliseconds":
        variation, least = 0.1, 0.25
    elif isinstance(metric, Total) or metric.is_additive:
        variation, least = 0.08, 0.15
    elif metric.name == "zero_hit_rate" or metric.needs in ("conversion events", "revenue"):
        variation, least = 0.05, 0.0
    else:
        variation, least = 0.02, 0.0
    return Watch(metric, variation, max(least, least_change), 0.1 if metric.name == "unindexed_rate" else 0)
