"""Published alerts, and the explanation of each."""

from dataclasses import dataclass, fields
from datetime import date
from typing import TYPE_CHECKING

from serpmart.base.errors import UsageError
from serpmart.config import Settings
from serpmart.explain import Explanation, explain

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Percentiles can't be split, but the mean moves with them.
_STAND_INS = dict.fromkeys(("latency_p50_ms", "latency_p95_ms", "latency_p99_ms"), "mean_latency_ms")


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


def read_alerts(db: "DuckDBPyConnection", first: date, last: date | None = None) -> list[Alert]:
    """The latest day first, and in it the gravest: faults, then the changes that are furthest from normal."""
    rows = db.execute(
        f"""select {", ".join(field.name for field in fields(Alert))} from mart_alert_daily
        where is_alert and metric_date between ? and ?
        order by metric_date desc, kind = 'offline', kind = 'segment', round(abs(z_score), 6) desc nulls first,
            kind, surface, subject, metric""",
        [first, last or first],
    )
    return [Alert(*row) for row in rows.fetchall()]


def explain_alert(db: "DuckDBPyConnection", settings: Settings, alert: Alert) -> Explanation | None:
    """Against an ordinary earlier day. None where the alert is not about something that can be split."""
    if alert.kind not in ("metric", "segment"):
        return None
    metric = _STAND_INS.get(alert.metric, alert.metric)
    try:
        return explain(db, settings, metric, alert.metric_date, alert.against_date, alert.surface or None)
    except UsageError:
        return None
