"""`state_alert_series`: each watched figure of a day, with its sampling variance."""

from serpmart.alerts.watched import BY_SEGMENT, SYSTEM_METRICS, watched
from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Metric, Table
from serpmart.engines.sql import identifier, literal
from serpmart.explain.metrics import splittable_metrics
from serpmart.marts.click_scores import scored_searches
from serpmart.marts.mart import DayContext
from serpmart.metrics.search_metric import Total

_MOST_SEGMENT_VALUES = 20
_LEAST_SEGMENT_SEARCHES = 100

ALERT_SERIES = Table(
    "state_alert_series",
    "What alerts are judged on, by day.",
    (
        METRIC_DATE,
        SURFACE,
        Column("subject", "string", "A segment, as name=value. Empty for the whole surface."),
        Column("metric", "string", "The watched metric."),
        Column("numerator", "double", "Its numerator, or its value where it is no ratio."),
        Column("denominator", "double", "Its denominator, or 1."),
        Column("variance", "double", "The numerator's sampling variance."),
    ),
    key=("metric_date", "surface", "subject", "metric"),
)


def alert_series(context: DayContext) -> str | None:
    metrics = [watch.metric for watch in watched(context.settings).values()]
    parts = [_of_system(metric) for metric in metrics if metric.name in SYSTEM_METRICS]
    if of_searches := [metric for metric in metrics if metric.name not in SYSTEM_METRICS]:
        _cache_noise(context, of_searches)
        parts += [_of_surface(metric, n) for n, metric in enumerate(of_searches)]
        parts += [_of_segments(metric, n) for n, metric in enumerate(of_searches) if metric.name in BY_SEGMENT]
    rows = " union all ".join(context.engine.typed(ALERT_SERIES.columns, part) for part in parts)
    return f"select * from ({rows}) as series where numerator is not null and denominator <> 0" if parts else None


def _cache_noise(context: DayContext, metrics: list[Metric]) -> None:
    """A user's searches are alike, so the variance is summed over users: one busy user is one piece of evidence."""
    engine, totals = context.engine, splittable_metrics(context.settings)
    names = sorted({name for m in metrics for name in (m.numerator or m.name, m.denominator) if name})
    sums = {name: f"sum_{n}" for n, name in enumerate(names)}
    per_user = [
        f"sum(cast({t.per_search} as double)) as {sums[t.name]}" for t in map(totals.get, names) if isinstance(t, Total)
    ]
    searches = scored_searches(context) if any(metric.family == "ranking" for metric in metrics) else "fct_search"
    engine.cache(
        "alert_users",
        f"""select search_date as metric_date, surface, {", ".join(per_user)} from {searches}
        group by search_date, surface, case when user_id is null then first_serp_id else xxhash64(user_id) end""",
    )
    figures = []
    for n, metric in enumerate(metrics):
        top = sums[metric.numerator or metric.name]
        bottom, residual = "1", f"users.{top}"
        if metric.denominator:
            below = sums[metric.denominator]
            bottom = f"max(days.{below})"
            residual = f"coalesce({residual}, 0) - coalesce(users.{below}, 0) * days.{top} / nullif(days.{below}, 0)"
        square = f"({residual}) * ({residual})"
        figures += [f"max(days.{top}) as numerator_{n}", f"{bottom} as denominator_{n}"]
        figures += [f"sum({square}) as variance_{n}", f"max({square}) as largest_{n}"]
    engine.cache(
        "alert_noise",
        f"""select metric_date, surface, {", ".join(figures)}
        from alert_users as users
        join (
            select metric_date, surface, {", ".join(f"sum({column}) as {column}" for column in sums.values())}
            from alert_users group by metric_date, surface
        ) as days using (metric_date, surface)
        group by metric_date, surface""",
    )
    engine.drop("alert_users")


def _of_surface(metric: Metric, n: int) -> str:
    return f"""
        select metric_date, surface, '' as subject, {literal(metric.name)} as metric,
            numerator_{n} as numerator, denominator_{n} as denominator, variance_{n} as variance
        from alert_noise"""


def _of_segments(metric: Metric, n: int) -> str:
    """A segment has the surface's design effect, and may hold its most extreme user."""
    sums = f"sum({metric.numerator}) as numerator, sum({metric.denominator}) as denominator"
    groups = f"""
        select metric_date, surface, segment_name, segment_value, {sums}
        from mart_segment_daily where segment_name <> 'query_band'
        group by metric_date, surface, segment_name, segment_value"""
    # A query that found nothing has no top category.
    if metric.name != "zero_hit_rate":
        groups += f"""
            union all
            select metric_date, surface, 'top_category', top_category, {sums}
            from mart_query_daily where top_category is not null group by metric_date, surface, top_category"""
    design_effect = f"(variance_{n} - largest_{n}) / nullif(numerator_{n} * (1 - numerator_{n} / denominator_{n}), 0)"
    return f"""
        select metric_date, surface, segment_name || '=' || segment_value as subject, {literal(metric.name)} as metric,
            numerator, denominator,
            greatest(coalesce({design_effect}, 1), 1) * numerator * (1 - numerator / denominator) + largest_{n}
                as variance
        from (
            select *, row_number() over (
                partition by metric_date, surface, segment_name order by denominator desc, segment_value
            ) as place
            from ({groups}) as segments where denominator >= {_LEAST_SEGMENT_SEARCHES}
        ) as ranked
        join (select * from alert_noise where denominator_{n} > 0) as noise using (metric_date, surface)
        where place <= {_MOST_SEGMENT_VALUES} and denominator < denominator_{n}"""


def _of_system(metric: Metric) -> str:
    top, bottom = identifier(metric.numerator or metric.name), metric.denominator or "1"
    variance = top
    if metric.unit in ("milliseconds", "seconds"):
        # A high percentile of n skewed times has a relative error of about 2 ÷ √n.
        count = "indexed_items" if metric.needs == "indexed_at" else "requests"
        variance = f"4 * {top} * {top} / nullif({count}, 0)"
    return f"""
        select metric_date, '' as surface, '' as subject, {literal(metric.name)} as metric,
            {top} as numerator, {bottom} as denominator, {variance} as variance
        from mart_system_daily"""
