"""The alerts that need no forecast: blocked items shown, lopsided experiments, and a fall in offline quality."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from serpmart.engines.sql import is_in, literal
from serpmart.experiments.verdict import Verdict
from serpmart.marts.mart import SpanContext
from serpmart.metrics.ranking.names import parse_metrics

Row = dict[Any, Any]
_LEAST_QUERIES = 5
_SYSTEM = ["collection", "system", "source"]


def blocked_items(context: SpanContext, days: Sequence[date]) -> Iterator[Row]:
    context.published.attach("mart_blocked_item_daily", days[0], days[-1], "alert_blocked")
    shown = context.engine.frame(f"""
        select metric_date, surface, coalesce(sum(ng_impressions), 0) as counted,
            coalesce(sum(uncounted_ng_impressions), 0) as uncounted
        from alert_blocked where {is_in("metric_date", days)} group by metric_date, surface""")
    for day, surface, counted, uncounted in shown.itertuples(index=False):
        yield {
            "metric_date": day,
            "kind": "blocked_item",
            "surface": surface,
            "metric": "ng_impressions" if counted else "uncounted_ng_impressions",
            "status": "alert",
            "value": counted or uncounted,
            "expected": 0,
        }


def sample_ratios(context: SpanContext, days: Sequence[date]) -> list[Row]:
    context.published.attach("mart_experiment_daily", days[0], days[-1], "alert_experiments")
    return context.engine.frame(f"""
        select metric_date, 'sample_ratio' as kind, experiment as subject, 'srm_p_value' as metric, 'alert' as status,
            min(srm_p_value) as "value"
        from alert_experiments
        where verdict = {literal(Verdict.SAMPLE_RATIO_MISMATCH.value)} and {is_in("metric_date", days)}
        group by metric_date, experiment""").to_dict("records")


def offline_quality(context: SpanContext, days: Sequence[date], history_days: int, rate: float) -> Iterator[Row]:
    """Each system's first offline metric against its previous score, by a paired t test on the queries of both."""
    import numpy as np
    from scipy.special import stdtrit

    engine, alerts = context.engine, context.settings.alerts
    metric = next(iter(parse_metrics(context.settings.offline.metrics)))
    context.published.attach("mart_offline_daily", days[0] - timedelta(days=history_days), days[-1], "alert_offline")
    scored = engine.frame(f"""
        select metric_date, collection, "system", source from alert_offline where metric = {literal(metric)}
        order by metric_date""")
    # A sale can reorder what is served. It doesn't touch a delivered run.
    is_special = scored["metric_date"].map(alerts.special_day).notna() & (scored["source"] == "live")
    scored = scored[~is_special]
    pairs = scored.assign(against_date=scored.groupby(_SYSTEM)["metric_date"].shift()).dropna()
    is_near = [(day - before).days <= history_days for day, before in pairs[["metric_date", "against_date"]].values]
    pairs = pairs[pairs["metric_date"].isin(days) & np.array(is_near, dtype=bool)]
    if pairs.empty:
        return
    engine.put("alert_pairs", pairs)
    context.published.attach("mart_offline_query", pairs["against_date"].min(), days[-1], "alert_scores")
    engine.cache("alert_metric_scores", f"select * from alert_scores where metric = {literal(metric)}")
    keys = 'collection, "system", source'
    compared = engine.frame(f"""
        select metric_date, against_date, {keys}, count(*) as queries, avg(later) as later, avg(earlier) as earlier,
            stddev_samp(later - earlier) as deviation
        from alert_pairs
        join (select metric_date, {keys}, query, "value" as later from alert_metric_scores) as later_scores
            using (metric_date, {keys})
        join (
            select metric_date as against_date, {keys}, query, "value" as earlier from alert_metric_scores
        ) as earlier_scores using (against_date, {keys}, query)
        where later is not null and earlier is not null
        group by metric_date, against_date, {keys} having count(*) >= {_LEAST_QUERIES}""")
    tests = Counter(compared["metric_date"])
    for row in compared.to_dict("records"):
        error, change = row["deviation"] / row["queries"] ** 0.5, row["later"] - row["earlier"]
        reach = -stdtrit(row["queries"] - 1, rate / tests[row["metric_date"]]) * error
        margin = max(reach, alerts.least_change * row["earlier"], 1e-9)
        yield {
            "metric_date": row["metric_date"],
            "kind": "offline",
            "subject": "/".join(row[part] for part in ("collection", "source", "system")),
            "metric": metric,
            "status": "alert" if change < -margin else "better" if change > margin else "normal",
            "value": row["later"],
            "expected": row["earlier"],
            "expected_low": row["earlier"] - margin,
            "expected_high": row["earlier"] + margin,
            "z_score": change / error if error > 1e-9 else None,
            "baseline_days": 1,
            "against_date": row["against_date"],
        }
