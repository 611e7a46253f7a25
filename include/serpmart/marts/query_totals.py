"""One pass over the searches, by query. A day's totals and those of its query bands are sums of it."""

from collections.abc import Sequence

from serpmart.engines.sql import identifier
from serpmart.marts.mart import DayContext, once
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.search_metric import Distinct, SearchMetric, Total

QUERY_KEYS = {"metric_date": "search_date", "surface": "surface", "query": "coalesce(query, '')"}


def adding_up_over_queries(metrics: Sequence[SearchMetric]) -> list[SearchMetric]:
    return [m for m in metrics if isinstance(m, Total) or (isinstance(m, Distinct) and m.is_per_query)]


def sums_of(metrics: Sequence[SearchMetric]) -> str:
    """Distinct metrics are summed from `query_totals`, and are unknown if no search has a query."""
    sums = []
    for metric in metrics:
        total = f"sum({identifier(metric.name)})"
        known = f"case when max(query) <> '' then {total} end" if isinstance(metric, Distinct) else total
        sums.append(f"{known} as {identifier(metric.name)}")
    return ", ".join(sums)


@once
def name_query_totals(context: DayContext) -> None:
    """Name `query_totals`: by day, surface and query, search_users and the metrics that add up over queries."""
    columns = [f"{expression} as {name}" for name, expression in QUERY_KEYS.items()]
    for metric in search_metrics(context.settings):
        if isinstance(metric, Total):
            # Doubles are exact this far, and are summed much faster than 128-bit integers.
            columns.append(f"sum(cast({metric.per_search} as double)) as {identifier(metric.name)}")
        elif isinstance(metric, Distinct) and (metric.is_per_query or metric.name == "search_users"):
            columns.append(f"{metric.count_of(metric.of)} as {identifier(metric.name)}")
    grain = ", ".join(QUERY_KEYS.values())
    context.engine.cache("query_totals", f"select {', '.join(columns)} from fct_search group by {grain}")
