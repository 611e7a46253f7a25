"""Response time, errors, load and indexing."""

from collections.abc import Iterator

from serpmart.report import charts
from serpmart.report.blocks import Block, Figure, Heading, Listing, Note
from serpmart.report.charts import Axes, Series
from serpmart.report.figures import column, marked_days, over_days, so_far, trends, y_label
from serpmart.report.source import IN_PERIOD, Source
from serpmart.report.wording import Wording

_PERCENTILES = (50, 95, 99)
_OVER_DAYS = ("error_rate", "peak_qps", "index_lag_p95_seconds")


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    history = source.trend_of(source.history("mart_system_daily", "true"))
    figures = source.over(history, source.period)
    latencies = {f"p{percentile}": column(history, f"latency_p{percentile}_ms") for percentile in _PERCENTILES}
    if len(history) > 1:
        if latencies["p50"]:
            dots = marked_days(source, "latency_p95_ms", latencies["p95"], charts.PENS[1])
            yield over_days(say, say("system.latency"), "milliseconds", latencies, so_far(source), dots=dots)
    else:
        known = [name for name in ("requests", "latency_p95_ms", *_OVER_DAYS) if figures.get(name) is not None]
        headings = [Heading(say("common.metric"), "text"), Heading(say.period(source.period))]
        yield Listing("", headings, [[say.name(name), say.value(name, figures[name])] for name in known], width=1)
    yield from _by_hour(source, say)
    if len(history) > 1:
        yield from trends(source, say, history, *_OVER_DAYS)
    if unknown := [name for name in ("latency_p50_ms", "index_lag_p95_seconds") if not column(history, name)]:
        yield Note(say.missing(*source.needs(*unknown)))


def _by_hour(source: Source, say: Wording) -> Iterator[Figure]:
    # An hour that comes twice, as the clocks go back, shows its higher figure. Percentiles can't be added up over days.
    rows = source.rows(f"""
        select hour, max(latency_p95_ms) as latency_p95_ms, sum(requests) as requests
        from (
            select hour, max(latency_p95_ms) as latency_p95_ms, max(requests) as requests
            from mart_system_hourly where {IN_PERIOD} and surface = $surface group by metric_date, hour
        )
        group by hour""")
    ticks = {hour: say("system.hour", n=hour) for hour in range(0, 24, 6)}
    for metric, otherwise in (("latency_p95_ms", None), ("requests", 0)):
        points = dict.fromkeys(range(24), otherwise) | {row["hour"]: row[metric] for row in rows}
        if any(points.values()):
            tips = {hour: f"{say('system.hour', n=hour)}  {say.value(metric, value)}" for hour, value in points.items()}
            svg = charts.lines([Series(points)], (0, 23), Axes(ticks, y_label(say, say.unit(metric))), tips=tips)
            caption = "" if source.is_one_day else say(f"system.period_{metric}")
            yield Figure(say(f"system.hourly_{metric}"), svg, caption=caption)
