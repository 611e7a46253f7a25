"""`mart_segment_daily`: every search and click-ranking metric, by one segment at a time."""

from collections.abc import Sequence

from serpmart.base.tables import METRIC_DATE, NO_VALUE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.engines.sql import identifier, literal
from serpmart.marts.as_of import has_rows
from serpmart.marts.click_scores import (
    CLICK_SCORES,
    PATTERN_SCORES,
    SEARCH_PATTERNS,
    click_metrics,
    score_patterns,
    search_score,
)
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.marts.query_totals import adding_up_over_queries, name_query_totals, sums_of
from serpmart.metrics.distincts import counted, distincts_by_subject, marks
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.search_metric import Distinct, SearchMetric, Total, aggregate_query, with_ratios

# UBI names the application. No other log has one, so its rows are left out where no search has a value.
_APPLICATION = "application"
_BAND = "query_band"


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
    settings = context.settings
    segments = {name: f"segments[{literal(name)}]" for name in (*settings.segments, _APPLICATION)}
    segments |= {"ranker": "ranker", "sort": "sort", _BAND: _BAND}
    columns = {name: f"segment_{n}" for n, name in enumerate(segments)}
    labels = ", ".join(f"coalesce({segments[name]}, '{NO_VALUE}') as {column}" for name, column in columns.items())
    score_patterns(context)
    for name, searches in (("segmented_patterns", SEARCH_PATTERNS), ("segmented_searches", "fct_search")):
        context.engine.view(name, f"select *, {labels} from ({_with_band(searches)}) as banded")
    context.engine.cache("segment_totals", _totals(settings, list(columns.values())))
    totals, distincts = [], []
    for name, column in columns.items():
        labelled = f"{literal(name)} as segment_name, {column} as segment_value"
        where = "true"
        if name == _APPLICATION and name not in settings.segments:
            where = f"search_date in (select search_date from segment_totals where {column} <> '{NO_VALUE}')"
        totals.append(f"select {labelled}, * from segment_totals where {where}")
        distincts.append(f"select {literal(name)} as segment_name, * from ({_distincts(context, name, column)}) as one")
    metrics, keys = _metrics(settings), "search_date, surface, segment_name, segment_value"
    rows = f"""
        select search_date as metric_date, *
        from (
            select {keys}, {sums_of([metric for metric in metrics if isinstance(metric, Total)])}
            from ({" union all ".join(totals)}) as stacked group by {keys}
        ) as sums
        join ({" union all ".join(distincts)}) as distincts using ({keys})"""
    return with_ratios(metrics, rows)


def _totals(settings: Settings, segments: Sequence[str]) -> str:
    """By every segment at once, since totals add up. A pattern of clicks is scored after its searches are counted."""
    grain, cutoffs = ", ".join(["search_date", "surface", *segments]), settings.definitions.cutoffs
    totals = [metric for metric in search_metrics(settings) if isinstance(metric, Total)]
    keys = {key: key for key in ("search_date", "surface", *segments, "pattern_id", "is_rankable")}
    scores = {f"{score.name}_at_{k}": (identifier(score.name), k) for k in cutoffs for score in CLICK_SCORES}
    pivoted = ", ".join(f"max(case when k = {k} then {name} end) as {wide}" for wide, (name, k) in scores.items())
    weighted = (metric for k in cutoffs for metric in click_metrics(k) if isinstance(metric, Total))
    return f"""
        select {grain}, {sums_of(totals)}, {", ".join(f"sum(searches * {m.per_search}) as {m.name}" for m in weighted)}
        from (
            select patterns.*, {", ".join(f"{search_score(wide)} as {wide}" for wide in scores)}
            from ({aggregate_query(totals, "segmented_patterns", keys)}) as patterns
            left join (select pattern_id, {pivoted} from {PATTERN_SCORES} group by pattern_id) as scores
                on scores.pattern_id = patterns.pattern_id
        ) as scored
        group by {grain}"""


def _with_band(searches: str) -> str:
    """Most queries are in the tail, so only the others are looked up."""
    return f"""
        select searches.*, coalesce(queries.query_band, case when searches.query <> '' then 'tail' end) as query_band
        from {searches} as searches
        left join (select * from mart_query_daily where query_band in ('head', 'torso')) as queries
            on queries.metric_date = searches.search_date and queries.surface = searches.surface
            and queries.query = searches.query"""


def _distincts(context: DayContext, name: str, column: str) -> str:
    """The distinct metrics by search_date, surface and segment_value, each from the cheapest rows that give it."""
    keys = ["search_date", "surface", column]
    metrics = [metric for metric in search_metrics(context.settings) if isinstance(metric, Distinct)]
    names = ", ".join(identifier(metric.name) for metric in metrics)
    rows = f"(select distinct {', '.join(keys)} from segment_totals) as cells"
    split = f"select 1 from segment_totals group by search_date, surface having min({column}) <> max({column})"
    if not has_rows(context, split):
        whole = f"select metric_date as search_date, surface, {names} from mart_search_daily"
        rows, metrics = f"{rows} join ({whole}) as whole using (search_date, surface)", []
    elif name == _BAND:
        name_query_totals(context)
        bands = f"""
            select metric_date as search_date, surface, query_band as {column},
                {sums_of(adding_up_over_queries(metrics))}
            from query_totals join mart_query_daily using (metric_date, surface, query)
            group by metric_date, surface, query_band"""
        rows += f" join ({bands}) as bands using ({', '.join(keys)})"
        metrics = [metric for metric in metrics if not metric.is_per_query]
    for n, (subject, alike) in enumerate(distincts_by_subject(metrics).items()):
        # One at a time, so that only one table of subjects is in memory.
        counts = f"{column}_distincts_{n}"
        context.engine.cache(counts, counted(alike, marks(alike, "segmented_searches", keys, subject), keys))
        rows += f" join {counts} using ({', '.join(keys)})"
    return f"select search_date, surface, {column} as segment_value, {names} from {rows}"
