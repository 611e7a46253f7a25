"""Delivered runs and live rankers, scored against the workspace's judgments."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from serpmart.base.errors import UsageError
from serpmart.config import Settings
from serpmart.engines.sql import is_in, literal
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.metrics.ranking.judgments import placed
from serpmart.metrics.ranking.measures import MEASURES
from serpmart.metrics.ranking.names import parse_metrics
from serpmart.metrics.ranking.scoring import Choice, score_query
from serpmart.metrics.ranking.stored import JUDGMENTS, attach_judgments, run_rows
from serpmart.offline.tables import OFFLINE_DAILY, OFFLINE_QUERY, UNJUDGED, UNJUDGED_DEPTH, UNJUDGED_PAIRS
from serpmart.storage.collection_store import CollectionStore

if TYPE_CHECKING:
    import pandas as pd

    from serpmart.marts.mart import Rows

_SYSTEM = ["metric_date", "collection", '"system"', "source"]
_QUERY = ", ".join([*_SYSTEM, "query"])
# A list is a run's answer to a query, or one search.
_LIST = f"{_QUERY}, list_id"
# Where clicked items are almost never in their lists, the lists don't hold item ids.
_LISTS_OF_OTHER_IDS = """
    select metric_date as search_date, surface from mart_search_daily
    where item_views is not null and impressions is not null and clicked_impressions is null"""


def marts(settings: Settings) -> list[Mart]:
    _choices(settings)
    return [
        DailyMart(OFFLINE_QUERY, _offline_query),
        DailyMart(OFFLINE_DAILY, _where_judged(_offline_daily)),
        DailyMart(UNJUDGED, _where_judged(_unjudged)),
    ]


def is_ranked(settings: Settings) -> str:
    """Whether the ranker, and not a sort that the user chose, ordered a search's results."""
    return f"""("sort" is null or {is_in('lower("sort")', map(str.lower, settings.offline.relevance_sorts))})"""


def _choices(settings: Settings) -> dict[str, Choice]:
    try:
        return parse_metrics(settings.offline.metrics)
    except UsageError as error:
        raise UsageError(f"offline.metrics: {error}") from None


def _where_judged(build: "Callable[[DayContext], Rows]") -> "Callable[[DayContext], Rows | None]":
    def guarded(context: DayContext) -> "Rows | None":
        store = CollectionStore(context.workspace)
        return build(context) if any(map(store.judgments_on, context.days)) else None

    return guarded


def _offline_query(context: DayContext) -> str | None:
    """It leaves offline_lists and offline_places in the engine, for the list of unjudged pairs."""
    engine, settings, store = context.engine, context.settings, CollectionStore(context.workspace)
    if not attach_judgments(engine, store, settings, context.days):
        return None
    engine.view("offline_queries", f"select distinct metric_date, collection, query from {JUDGMENTS}")
    engine.cache("offline_searches", _sampled_searches(settings))
    lists, places = [_LIVE_LISTS], [_LIVE_PLACES]
    if any((runs := {day: store.runs_on(day) for day in context.days}).values()):
        engine.cache("offline_runs", placed(run_rows(engine, store, settings, runs), [*_SYSTEM[:3], "query"]))
        lists.append(_RUN_LISTS)
        places.append(_RUN_PLACES)
    engine.cache("offline_lists", " union all ".join(lists))
    engine.cache(
        "offline_places",
        f"""select {_LIST}, item_id, min(place) as place
        from ({" union all ".join(places)}) as listed group by {_LIST}, item_id""",
    )
    return _scores(context)


def _sampled_searches(settings: Settings) -> str:
    """First pages with the ranker's own order. A page's id is a digest, so the lowest are a fair sample."""
    system = (
        "concat(coalesce(ranker, 'live'), case when surface = 'search' then '' else concat(' (', surface, ')') end)"
    )
    return f"""
        select metric_date, collection, "system", 'live' as source, query, list_id, depth
        from (
            select search_date as metric_date, {system} as "system", query, serp_id as list_id,
                coalesce(shown_items, 0) as depth,
                row_number() over (partition by search_date, {system}, query order by serp_id) as draw
            from fct_serp anti join ({_LISTS_OF_OTHER_IDS}) as unusable using (search_date, surface)
            where is_counted and page = 1 and filters is null and {is_ranked(settings)}
                and (shown_items is not null or is_zero_hit) and query in (select query from offline_queries)
        ) as pages
        join offline_queries using (metric_date, query)
        where draw <= {settings.offline.searches_per_query}"""


_LIVE_LISTS = f"select {_LIST}, depth from offline_searches"
_LIVE_PLACES = f"""
    select {_LIST}, item_id, "position" as place from fct_impression join offline_searches on serp_id = list_id"""

# A run is scored on every query of each collection with which it shares one.
_RUN_LISTS = """
    select metric_date, collection, "system", 'run', query, 0, coalesce(depth, 0)
    from (select distinct metric_date, collection, "system" from offline_runs) as systems
    join offline_queries using (metric_date, collection)
    left join (
        select metric_date, collection, "system", query, count(*) as depth
        from offline_runs group by metric_date, collection, "system", query
    ) as depths using (metric_date, collection, "system", query)"""
_RUN_PLACES = """select metric_date, collection, "system", 'run', query, 0, item_id, place from offline_runs"""


def _scores(context: DayContext) -> str:
    choices = _choices(context.settings)
    scores = {f"score_{n}": choice for n, choice in enumerate(choices.values())}
    shares = {f"judged_{choice.k}": Choice(MEASURES["judged"], choice.k) for choice in choices.values()}
    judged = f"""
        select {_LIST}, grade, top_grade, has_fractions, place, depth
        from offline_lists
        join {JUDGMENTS} using (metric_date, collection, query)
        left join offline_places using ({_LIST}, item_id)"""
    by_list = score_query(scores | shares, judged, [_LIST, "depth"], context.settings.offline.min_grade)
    means = [f"avg({name}) as {name}" for name in scores]
    means += [f"avg(case when depth > 0 then {name} end) as {name}" for name in shares]
    context.engine.cache(
        "offline_scores",
        f"""select {_QUERY}, count(case when source = 'live' or depth > 0 then 1 end) as lists, {", ".join(means)}
        from ({by_list}) as by_list group by {_QUERY}""",
    )
    return " union all ".join(
        f"""select {_QUERY}, {literal(label)} as metric, {name} as "value", judged_{choice.k} as judged_share, lists
        from offline_scores"""
        for label, (name, choice) in zip(choices, scores.items(), strict=True)
    )


def _offline_daily(context: DayContext) -> "pd.DataFrame":
    from serpmart.offline.statistics import half_width

    keys = ", ".join([*_SYSTEM, "metric"])
    rows = context.engine.frame(f"""
        select {keys}, avg("value") as "value", sum("value") as value_sum, stddev_samp("value") as deviation,
            count(*) as queries, count(case when lists = 0 then 1 end) as missing_queries,
            avg(judged_share) as judged_share, sum(judged_share) as judged_share_sum,
            count(judged_share) as answered_queries
        from {OFFLINE_QUERY.name} group by {keys}""")
    margin = half_width(rows["deviation"].to_numpy(float), rows["queries"].to_numpy(float))
    return rows.assign(ci_low=rows["value"] - margin, ci_high=rows["value"] + margin)


def _unjudged(context: DayContext) -> str:
    """Weights are rounded, so that the order of a sum can't break a tie."""
    return f"""
        with pairs as (
            select metric_date, collection, query, item_id, round(sum(1 / log2(place + 1) / lists), 9) as weight,
                count(distinct concat(source, '/', "system")) as systems, min(place) as best_position
            from offline_places
            join (select {_QUERY}, count(*) as lists from offline_lists group by {_QUERY}) as counts using ({_QUERY})
            left join {JUDGMENTS} using (metric_date, collection, query, item_id)
            where place <= {UNJUDGED_DEPTH} and item_id is not null and coalesce(grade, -1) < 0
            group by metric_date, collection, query, item_id
        )
        select * from (
            select *, row_number() over (partition by metric_date, collection order by weight desc, query, item_id)
                as priority
            from pairs
        ) as ordered
        where priority <= {UNJUDGED_PAIRS}"""
