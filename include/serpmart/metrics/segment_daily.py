"""`mart_segment_daily`: every search and click-ranking metric, by one segment at a time."""

from collections.abc import Sequence

from serpmart.config import Settings
from serpmart.engines.sql import identifier, literal
from serpmart.metrics.click_scores import click_metrics, scored_searches
from serpmart.metrics.distincts import counted, distincts_by_subject, marks
from serpmart.metrics.mart import DailyMart, DayContext, Mart
from serpmart.metrics.query_daily import NO_VALUE
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.search_metric import Distinct, SearchMetric, Total, aggregate_query, with_ratios
from serpmart.tables import METRIC_DATE, SURFACE, Column, Table

# UBI names the application. No other log has one, so its rows are left out where no search has a value.
_APPLICATION = "application"


def marts(settings: Settings) -> list[Mart]:
    table = Table(
        "mart_segment_daily",
        "Service quality and click ranking by day, surface and segment. Each segment_name holds every search once.",
        (
            METRIC_DATE,
            SURFACE,
            Column("segment_name", "string", "ranker, sort, query_band, application, or one of `segments`."),
            Column("segment_value", "string", f"Its value, or {NO_VALUE}."),
            *_metrics(settings),
        ),
        key=("metric_date", "surface", "segment_name", "segment_value"),
        is_partitioned=True,
    )
    return [DailyMart(table, _segment_daily)]


def _metrics(settings: Settings) -> list[SearchMetric]:
    return [*search_metrics(settings), *(metric for k in settings.definitions.cutoffs for metric in click_metrics(k))]


def _segment_daily(context: DayContext) -> str:
    engine, settings = context.engine, context.settings
    metrics = _metrics(settings)
    totals = [metric for metric in metrics if isinstance(metric, Total)]
    segments = {name: f"segments[{literal(name)}]" for name in (*settings.segments, _APPLICATION)}
    segments |= {"ranker": "ranker", "sort": "sort", "query_band": "query_band"}
    columns = {name: f"segment_{n}" for n, name in enumerate(segments)}
    labels = ", ".join(f"coalesce({segments[name]}, '{NO_VALUE}') as {column}" for name, column in columns.items())
    for name, searches in (("segmented_scores", scored_searches(context)), ("segmented_searches", "fct_search")):
        engine.view(name, f"select *, {labels} from ({_with_band(searches)}) as banded")
    # Totals add up, so one pass over the searches serves every segment.
    grain = {key: key for key in ("search_date", "surface", *columns.values())}
    engine.cache("segment_totals", aggregate_query(totals, "segmented_scores", grain))
    parts = []
    for name, column in columns.items():
        part = _one_segment(context, metrics, column)
        where = "true"
        if name == _APPLICATION and name not in settings.segments:
            where = f"search_date in (select search_date from segment_totals where {column} <> '{NO_VALUE}')"
        parts.append(f"select {literal(name)} as segment_name, * from ({part}) as part where {where}")
    return with_ratios(metrics, f"select search_date as metric_date, * from ({' union all '.join(parts)}) as parts")


def _with_band(searches: str) -> str:
    """Most queries are in the tail, so only the others are looked up."""
    return f"""
        select searches.*, coalesce(queries.query_band, case when searches.query <> '' then 'tail' end) as query_band
        from {searches} as searches
        left join (select * from mart_query_daily where query_band in ('head', 'torso')) as queries
            on queries.metric_date = searches.search_date and queries.surface = searches.surface
            and queries.query = searches.query"""


def _one_segment(context: DayContext, metrics: Sequence[SearchMetric], column: str) -> str:
    keys = ["search_date", "surface", column]
    names = [identifier(metric.name) for metric in metrics if isinstance(metric, Total)]
    sums = ", ".join(f"sum({name}) as {name}" for name in names)
    rows = f"(select {', '.join(keys)}, {sums} from segment_totals group by {', '.join(keys)}) as totals"
    distincts = [identifier(metric.name) for metric in metrics if isinstance(metric, Distinct)]
    split = f"select 1 from segment_totals group by search_date, surface having min({column}) <> max({column}) limit 1"
    if len(context.engine.frame(split)):
        for n, (subject, alike) in enumerate(distincts_by_subject(metrics).items()):
            # One at a time, so that only one table of subjects is in memory.
            counts = f"{column}_distincts_{n}"
            context.engine.cache(counts, counted(alike, marks(alike, "segmented_searches", keys, subject), keys))
            rows += f" join {counts} using ({', '.join(keys)})"
    else:
        whole = f"select metric_date as search_date, surface, {', '.join(distincts)} from mart_search_daily"
        rows += f" join ({whole}) as whole using (search_date, surface)"
    return f"select search_date, surface, {column} as segment_value, {', '.join([*names, *distincts])} from {rows}"
