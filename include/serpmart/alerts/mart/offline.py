"""Judging each system's offline quality against its previous score."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from math import inf

from scipy.special import stdtrit

from serpmart.alerts.baseline import HISTORY_DAYS
from serpmart.alerts.judging import SHARES
from serpmart.base.days import day_range
from serpmart.explain.rows import Row
from serpmart.marts.mart import SpanContext
from serpmart.metrics.ranking.judgments import is_partial
from serpmart.metrics.ranking.names import parse_metrics


def judge_offline(context: SpanContext, days: Sequence[date]) -> Iterator[Row]:
    """Rows of mart_alert_daily for the first offline metric, by a paired t test on the queries of both days."""
    engine, alerts = context.engine, context.settings.alerts
    metric, choice = next(iter(parse_metrics(context.settings.offline.metrics).items()))
    first, last = days[0] - timedelta(days=HISTORY_DAYS), days[-1]
    special = [day for day in day_range(first, last) if alerts.special_day(day) is not None]
    given = {"metric": metric, "last": last, "judged_days": days, "special_days": special, "history_days": HISTORY_DAYS}
    pairs = engine.frame(context.sql("alert_offline_days", first=first, **given))
    if pairs.empty:
        return
    engine.put("offline_days", pairs)
    changes = engine.frame(context.sql("alert_offline_changes", first=pairs["against_date"].min(), **given))
    tests = Counter(changes["metric_date"])
    for row in changes.to_dict("records"):
        error, expected, change = row["standard_error"], row["expected"], row["value"] - row["expected"]
        tail = alerts.false_alarm_rate * SHARES["offline"] / tests[row["metric_date"]]
        margin = max(-stdtrit(row["queries"] - 1, tail) * error, alerts.least_change * expected, 1e-9)
        judged = {name: row[name] for name in ("metric_date", "against_date", "subject", "value", "expected")} | {
            "kind": "offline",
            "surface": "",
            "metric": metric,
            "status": "alert" if change < -margin else "better" if change > margin else "normal",
            "expected_low": expected - margin,
            "expected_high": expected + margin,
            "z_score": change / error if error > 1e-9 else None,
            "baseline_days": 1,
        }
        is_in_doubt = choice.measure.is_relevance and _has_gaps(row, context.settings.offline.unjudged)
        if is_in_doubt and -row["later_gain"] <= change < -margin:
            # A broken ranker and a better one can both list unjudged items, so someone must still look.
            most = min(row["value"] + row["later_gain"], inf if choice.measure.name == "dcg" else 1)
            yield judged | {"kind": "unjudged", "expected_low": row["value"], "expected_high": most}
            judged["status"] = "undecided"
        elif is_in_doubt and margin < change <= row["earlier_gain"]:
            judged["status"] = "undecided"
        yield judged


def _has_gaps(row: Row, meanings: Mapping[str, str]) -> bool:
    """Whether an unjudged item of this row's collection may be relevant."""
    meaning = meanings.get(row["collection"])
    return meaning == "unknown" if meaning else is_partial(row["zero_share"], row["judged_share"])
