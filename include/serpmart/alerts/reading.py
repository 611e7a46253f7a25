"""Published alerts, and the explanation of each."""

from dataclasses import dataclass, fields
from datetime import date

from serpmart.alerts.watched import SYSTEM_METRICS
from serpmart.base.errors import UsageError
from serpmart.base.tables import Need
from serpmart.config import Settings
from serpmart.explain import Explanation, explain
from serpmart.explain.rows import Connection, read_rows


@dataclass(frozen=True)
class Alert:
    """A row of mart_alert_daily."""

    metric_date: date
    kind: str
    surface: str
    subject: str
    metric: str
    value: float
    expected: float | None
    expected_low: float | None
    expected_high: float | None
    relative_change: float | None
    z_score: float | None
    against_date: date | None
    special_day: str | None

    @property
    def is_change(self) -> bool:
        """Whether it is about a metric that left its normal range."""
        return self.kind in ("metric", "segment")

    @property
    def direction(self) -> str:
        return "fell" if self.value < (self.expected or 0) else "rose"


def read_alerts(db: Connection, first: date, last: date | None = None, status: str = "alert") -> list[Alert]:
    """The rows with this status, the latest day first. In a day, faults come first, then the largest changes."""
    query = f"""
        select {", ".join(field.name for field in fields(Alert))} from mart_alert_daily
        where status = $status and metric_date between $first and $last
        order by metric_date desc, kind = 'offline', kind = 'segment', round(abs(z_score), 6) desc nulls first,
            kind, surface, subject, metric"""
    return [Alert(**row) for row in read_rows(db, query, status=status, first=first, last=last or first)]


def explain_alert(db: Connection, settings: Settings, alert: Alert) -> Explanation | None:
    """Explain the change from an ordinary earlier day. None if the alert has no metric that can be split."""
    if not alert.is_change:
        return None
    # A percentile of latency can't be split, but the mean changes with it.
    is_latency = alert.metric in SYSTEM_METRICS and SYSTEM_METRICS[alert.metric].needs is Need.LATENCY
    metric = "mean_latency_ms" if is_latency else alert.metric
    try:
        return explain(db, settings, metric, alert.metric_date, alert.against_date, alert.surface or None)
    except UsageError:
        return None
