"""Delivered runs and live rankers, scored against the workspace's judgments."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from serpmart.base.errors import UsageError
from serpmart.base.tables import Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.metrics.ranking.judgments import DOUBT_DEPTH
from serpmart.metrics.ranking.measures import MEASURES
from serpmart.metrics.ranking.names import parse_metrics
from serpmart.metrics.ranking.scoring import Choice, score_query
from serpmart.metrics.ranking.stored import attach_judgments, run_rows
from serpmart.offline.tables import (
    OFFLINE_DAILY,
    OFFLINE_QUERY,
    OFFLINE_RESULT,
    RESULT_DEPTH,
    UNJUDGED,
    UNJUDGED_DEPTH,
    UNJUDGED_PAIRS,
)
from serpmart.storage.collection_store import CollectionStore

if TYPE_CHECKING:
    import pandas as pd

_LIST_KEYS = ("metric_date", "collection", '"system"', "source", "query", "list_id", "depth")


def marts(settings: Settings) -> list[Mart]:
    try:
        choices = parse_metrics(settings.offline.metrics)
    except UsageError as error:
        raise UsageError(f"offline.metrics: {error}") from None
    columns: dict[str, Choice] = {}
    for number, choice in enumerate(choices.values(), 1):
        columns |= {f"score_{number}": choice, f"judged_{number}": Choice(MEASURES["judged"], choice.k)}
        columns[f"hopeful_{number}"] = replace(choice, is_hopeful=True)

    def score_lists(judged_items: str) -> str:
        return score_query(columns, f"select * from {judged_items}", _LIST_KEYS, settings.offline.min_grade)

    builds: dict[Table, Callable[[DayContext], Any]] = {
        OFFLINE_QUERY: partial(
            _with_judgments, name=OFFLINE_QUERY.name, metrics=choices, score_lists=score_lists, doubt_depth=DOUBT_DEPTH
        ),
        OFFLINE_DAILY: _offline_daily,
        OFFLINE_RESULT: partial(_with_judgments, name=OFFLINE_RESULT.name, depth=RESULT_DEPTH),
        UNJUDGED: partial(_with_judgments, name=UNJUDGED.name, depth=UNJUDGED_DEPTH, most_pairs=UNJUDGED_PAIRS),
    }
    return [DailyMart(table, build, [table.name]) for table, build in builds.items()]


def _with_judgments(context: DayContext, name: str, **variables: Any) -> str | None:
    """Attach the days' judgments and runs, and return the query of this name. None if there are no judgments."""
    engine, settings, store = context.engine, context.settings, CollectionStore(context.workspace)
    if not attach_judgments(engine, store, settings, context.days):
        return None
    runs = {day: store.runs_on(day) for day in context.days}
    return context.sql(name, runs=any(runs.values()) and run_rows(engine, store, settings, runs), **variables)


def _offline_daily(context: DayContext) -> "pd.DataFrame":
    from serpmart.offline.statistics import half_width

    rows = context.engine.frame(context.sql(OFFLINE_DAILY.name))
    margin = half_width(rows["deviation"].to_numpy(float), rows["queries"].to_numpy(float))
    return rows.assign(ci_low=rows["value"] - margin, ci_high=rows["value"] + margin)
