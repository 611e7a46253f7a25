"""A workspace's stored judgments and runs, as queries on either engine."""

from collections.abc import Mapping, Sequence
from datetime import date

from serpmart.base.queries import HIRAGANA, KATAKANA
from serpmart.config import Settings
from serpmart.engines import Engine
from serpmart.engines.sql import literal
from serpmart.metrics.ranking.judgments import merged_judgments, query_names
from serpmart.storage.collection_store import STORED, CollectionStore, Entry

# metric_date, collection, query, item_id, grade, is_model_grade, top_grade and has_fractions.
JUDGMENTS = "offline_judgments"
_NAMES = "offline_query_names"


def attach_judgments(engine: Engine, store: CollectionStore, settings: Settings, days: Sequence[date]) -> bool:
    """Create JUDGMENTS in the engine. Return False, and create nothing, if these days have no judgments."""
    entries = {day: store.judgments_on(day) for day in days}
    if not any(entries.values()):
        return False
    labels = f"""
        select metric_date, owner as collection, query, query_id, item_id, "value" as grade,
            coalesce(is_model, false) as is_model
        from ({_stored_rows(engine, store, settings, entries, "stored_judgments")}) as stored"""
    scope = ["metric_date", "collection"]
    engine.cache(
        JUDGMENTS,
        f"""select *, max(grade) over (partition by metric_date, collection) as top_grade,
            bool_or(has_fraction) over (partition by metric_date, collection) as has_fractions
        from ({merged_judgments(labels, [*scope, "query"])}) as merged""",
    )
    engine.cache(_NAMES, query_names(labels, scope))
    return True


def run_rows(engine: Engine, store: CollectionStore, settings: Settings, runs: Mapping[date, list[Entry]]) -> str:
    """The runs' rows, once for each collection that judges their query. Queries match by text, or else by id."""
    stored = _stored_rows(engine, store, settings, runs, "stored_runs")
    return f"""
        select stored.metric_date, collection, owner as "system", matches.judged_query as query, item_id,
            "value" as score
        from ({stored}) as stored
        join (
            select asked.metric_date, asked.query, asked.query_id, collection,
                coalesce(min(case when names.name = asked.query then names.query end), min(names.query)) as judged_query
            from (
                select metric_date, query, query_id, query as name from ({stored}) as texts
                union select metric_date, query, query_id, query_id from ({stored}) as ids
            ) as asked
            join {_NAMES} as names on names.metric_date = asked.metric_date and names.name = asked.name
            group by asked.metric_date, asked.query, asked.query_id, collection
        ) as matches
            on matches.metric_date = stored.metric_date and matches.query = stored.query
            and matches.query_id is not distinct from stored.query_id"""


def _stored_rows(
    engine: Engine, store: CollectionStore, settings: Settings, entries: Mapping[date, list[Entry]], name: str
) -> str:
    uses = sorted({(day, entry.name, entry.content) for day, listed in entries.items() for entry in listed})
    engine.attach(STORED, sorted({store.path(content) for *_, content in uses}), name)
    values = ", ".join(f"({literal(day)}, {literal(owner)}, {literal(content)})" for day, owner, content in uses)
    query, query_id = (
        f"translate({column}, {literal(KATAKANA)}, {literal(HIRAGANA)})" if settings.definitions.fold_kana else column
        for column in ("query", "query_id")
    )
    return f"""
        select metric_date, owner, {query} as query, {query_id} as query_id, item_id, "value", is_model
        from {name} join (values {values}) as uses (metric_date, owner, content) using (content)"""
