"""`mart_segment_daily`: every search and click-ranking metric, by one segment at a time."""

from dataclasses import dataclass
from functools import partial

from serpmart.base.tables import METRIC_DATE, NO_VALUE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.engines.sql import literal
from serpmart.marts.click_scores import click_metrics
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.metrics.registry import DISTINCTS, search_metrics
from serpmart.metrics.search_metric import Total, by_subject

_COLUMNS = ("ranker", "sort", "query_band")


@dataclass(frozen=True)
class _Segment:
    name: str
    # The SQL of its value, and the column of `segmented_searches` that holds it.
    value: str
    column: str
    # Whether its rows are left out on days when no search has a value.
    is_optional: bool


def marts(settings: Settings) -> list[Mart]:
    click_scores = [metric for k in settings.definitions.cutoffs for metric in click_metrics(k)]
    table = Table(
        "mart_segment_daily",
        "Service quality and click ranking by day, surface and segment. Each segment_name holds every search once.",
        (
            METRIC_DATE,
            SURFACE,
            Column("segment_name", "string", "ranker, sort, query_band, application, or one of `segments`."),
            Column("segment_value", "string", f"Its value, or {NO_VALUE}."),
            *search_metrics(settings),
            *click_scores,
        ),
        key=("metric_date", "surface", "segment_name", "segment_value"),
        is_partitioned=True,
    )
    build = partial(_segment_daily, table, [metric for metric in click_scores if isinstance(metric, Total)])
    return [DailyMart(table, build, reads=(table.name, "segment_splits", "segment_distincts", "band_distincts"))]


def segment_value(name: str) -> str:
    """The SQL of a segment's value, over a row of fct_search with its query_band."""
    return name if name in _COLUMNS else f"segments[{literal(name)}]"


def segment_values(settings: Settings) -> dict[str, str]:
    # Only UBI logs name an application.
    return {name: segment_value(name) for name in (*settings.segments, "application", *_COLUMNS)}


def _segments(settings: Settings) -> list[_Segment]:
    return [
        _Segment(name, value, f"segment_{number}", name == "application" and name not in settings.segments)
        for number, (name, value) in enumerate(segment_values(settings).items())
    ]


def _segment_daily(table: Table, click_totals: list[Total], context: DayContext) -> str:
    segments = _segments(context.settings)
    context.ref("segment_totals", segments=segments, click_totals=click_totals)
    counts = {segment.name: _count_distincts(context, segment) for segment in segments}
    return context.sql(table.name, table=table, segments=segments, click_totals=click_totals, distinct_counts=counts)


def _count_distincts(context: DayContext, segment: _Segment) -> list[str]:
    """Build the relations that hold a segment's distinct metrics. A segment with one value needs none."""
    if context.engine.frame(context.sql("segment_splits", segment=segment)).empty:
        return []
    relations, metrics = [], DISTINCTS
    if segment.name == "query_band":
        relations, metrics = [context.ref("band_distincts")], [m for m in metrics if not m.is_per_query]
    # One subject at a time, so that only one hash table is in memory.
    for subject, alike in by_subject(metrics).items():
        relations.append(f"{segment.column}_distincts_{len(relations)}")
        query = context.sql("segment_distincts", segment=segment, subject=subject, metrics=alike)
        context.engine.cache(relations[-1], query)
    return relations
