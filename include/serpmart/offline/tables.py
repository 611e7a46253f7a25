"""The tables of evaluation against judgments."""

from dataclasses import replace

from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.metrics.ranking.measures import MEASURES

UNJUDGED_DEPTH = 10
UNJUDGED_PAIRS = 200
RESULT_DEPTH = 10

_COLLECTION = Column("collection", "string", "The sub-folder of judgments, or `default`.")
_QUERY = Column("query", "string", "The judged query, query id or user, normalised as the logs' queries are.")
_SYSTEM = (
    METRIC_DATE,
    _COLLECTION,
    Column(
        "system",
        "string",
        "A run's file name, or a ranker (`live` if none was logged) with any surface but `search` in brackets.",
    ),
    Column("source", "string", "`run` for a delivered run, `live` for what was served."),
)
_METRIC = Column("metric", "string", "As written in offline.metrics, such as ndcg@10.")
_JUDGED_SHARE = Column(
    "judged_share", "double", "The share of the listed items, down to the metric's cutoff, that have a judgment."
)

OFFLINE_QUERY = Table(
    "mart_offline_query",
    "Each system's scores for each judged query.",
    (
        *_SYSTEM,
        _QUERY,
        _METRIC,
        Column("value", "double", "For a live ranker, the mean over the lists scored."),
        _JUDGED_SHARE,
        Column("lists", "bigint", "The searches scored, or 1 for a run. 0 where the query is missing from a run."),
        Column(
            "unjudged_gain", "double", "What the listed unjudged items would add at the top grade, to the same ideal."
        ),
        Column("judged_items", "bigint", "The items that have a grade for the query."),
        Column("zero_grades", "bigint", "Those of them whose grade is 0."),
    ),
    key=("metric_date", "collection", "system", "source", "query", "metric"),
    is_partitioned=True,
)

OFFLINE_DAILY = Table(
    "mart_offline_daily",
    "Delivered runs and live rankers against each collection of judgments.",
    (
        *_SYSTEM,
        _METRIC,
        Column("value", "double", "value_sum ÷ queries."),
        Column("value_sum", "double", "The sum of the queries' scores."),
        Column("queries", "bigint", "For a run, every judged query; for a live ranker, those that users typed."),
        Column("missing_queries", "bigint", "Judged queries that are missing from a run. They score 0."),
        Column("ci_low", "double", "The 95% t interval of the mean over queries. NULL for one query."),
        Column("ci_high", "double", "Its upper end."),
        _JUDGED_SHARE,
        Column("judged_share_sum", "double", "The sum of the queries' judged shares."),
        Column("answered_queries", "bigint", "Queries with any result, over which judged_share is the mean."),
    ),
    key=("metric_date", "collection", "system", "source", "metric"),
    # Click ranking has metrics with some of the bare names.
    row_metrics=tuple(replace(m.as_metric(), name=m.name + "@k" * m.takes_cutoff) for m in MEASURES.values()),
)

OFFLINE_RESULT = Table(
    "mart_offline_result",
    f"Each system's top {RESULT_DEPTH} for each judged query. For a live ranker, the commonest of the lists scored.",
    (
        *_SYSTEM,
        _QUERY,
        Column("position", "int", "From 1. An item that is repeated in a list has only its first."),
        Column("item_id", "string", "The item."),
        Column("grade", "double", "NULL if it is unjudged."),
    ),
    key=("metric_date", "collection", "system", "source", "query", "position", "item_id"),
    is_partitioned=True,
)

UNJUDGED = Table(
    "mart_offline_unjudged",
    f"The {UNJUDGED_PAIRS} pairs of each collection that are most worth judging next.",
    (
        METRIC_DATE,
        _COLLECTION,
        _QUERY,
        Column("item_id", "string", f"An unjudged item in some system's top {UNJUDGED_DEPTH}."),
        Column("priority", "int", "1 for the pair to judge first."),
        Column("weight", "double", "What a grade of 1 would add to the query's dcg, summed over the systems."),
        Column("systems", "bigint", "The systems that list it there."),
        Column("best_position", "int", "Its highest place in any of them."),
    ),
    key=("metric_date", "collection", "query", "item_id"),
)
