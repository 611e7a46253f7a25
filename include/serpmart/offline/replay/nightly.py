"""Replaying a workspace's `systems/` on its judged queries. The answers are stored as delivered runs are."""

import hashlib
from collections import defaultdict
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from serpmart import warehouse
from serpmart.base.errors import DataError, SerpmartError, UsageError, did_you_mean
from serpmart.base.periods import Period
from serpmart.engines.duck import DuckEngine
from serpmart.engines.sql import literal
from serpmart.ingest import IngestReport
from serpmart.ingest.removal.forgetting import is_for_forgotten
from serpmart.storage.collection_store import STORED, CollectionStore, Entry
from serpmart.storage.raw_store import database
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

SYSTEMS_FOLDER = "systems"
_SPELLING_DAYS = 7


def system_files(workspace: Workspace) -> list[Path]:
    found = (workspace.root / SYSTEMS_FOLDER).glob("[!.]*")
    return sorted(file for file in found if file.suffix.lower() in (".yml", ".yaml"))


def replay_workspace(workspace: Workspace) -> tuple[IngestReport, list[str]]:
    """Store each system's present answers as its run of yesterday, unless that day has one. Also return summaries.

    An engine can't say what it would have answered before, so no other day is ever replayed.
    """
    report, summaries = IngestReport(), list[str]()
    if not (files := system_files(workspace)):
        return report, summaries
    from serpmart.offline.replay.queries import Query
    from serpmart.offline.replay.running import Replay
    from serpmart.offline.replay.system import load_system

    day = datetime.now(workspace.settings.zone).date() - timedelta(days=1)
    with workspace.lock("replay"):
        judged = _judged_queries(workspace, day)
        for file in files:
            name = f"{SYSTEMS_FOLDER}/{file.name}"
            try:
                if sum(other.stem == file.stem for other in files) > 1:
                    raise UsageError(f"{name}: two files give the system '{file.stem}'. Rename one.")
                requests = load_system(file, name)
                texts = _texts_to_send(judged, requests.system.collections, name)
                replay = Replay([Query(query, None, text) for query, text in sorted(texts.items())])
                if not texts:
                    why = "the judged queries are all numbers. To send those, name their `collections` in the file"
                    report.warnings.append(f"{name} is not replayed: {why if judged else 'there are no judgments'}.")
                elif _has_run(CollectionStore(workspace), file.stem, day):
                    summaries.append(f"{name}: {day} has its run already.")
                else:
                    replay.ask(requests)
                    if replay.unanswered():
                        raise DataError(" ".join([f"{name} has no run for {day}:", *replay.faults()]))
                    _store(workspace, replay.rows(), file.stem, day, report)
                    summaries.append(f"{name}: {replay.summary()}")
            except (SerpmartError, PermissionError) as error:
                report.refused.append(str(error))
    return report, summaries


def _has_run(store: CollectionStore, system: str, day: date) -> bool:
    return any(entry.name == system for entry in store.runs_dated(day))


def _texts_to_send(judged: dict[str, dict[str, str]], collections: list[str], name: str) -> dict[str, str]:
    """By default, a collection of bare numbers is left out: they may be the ids of topics, which no engine knows."""
    for unknown in sorted(set(collections) - judged.keys()):
        raise UsageError(
            f"{name}: there are no judgments in the collection '{unknown}'.{did_you_mean(unknown, judged)}"
        )
    chosen = collections or [collection for collection, texts in judged.items() if not all(map(str.isdecimal, texts))]
    return {query: text for collection in chosen for query, text in judged[collection].items()}


def _judged_queries(workspace: Workspace, day: date) -> dict[str, dict[str, str]]:
    """For each collection, its queries as they are stored, in lower case, with the spellings to send."""
    from serpmart.offline.sampling import commonest_spellings

    store, texts = CollectionStore(workspace), dict[str, str]()
    if not (entries := store.judgments_on(day)):
        return {}
    collections: dict[str, set[str]] = defaultdict(set)
    with database(workspace) as db:
        for entry in entries:
            stored = DuckEngine(db).scan(STORED, [store.path(entry.content)])
            for query, typed in db.sql(f"select distinct query, coalesce(typed, query) from ({stored})").fetchall():
                collections[entry.name].add(query)
                texts[query] = min(typed, texts.get(query, typed))
    if workspace.settings.definitions.fold_kana and workspace.warehouse.exists():
        # Judgments from clicks then have hiragana where users typed katakana.
        with warehouse.connect(workspace) as db:
            week = Period(day - timedelta(days=_SPELLING_DAYS), day)
            plain = {name for names in collections.values() for name in names if texts[name] == name}
            texts |= commonest_spellings(db, sorted(plain), week)
    return {collection: {name: texts[name] for name in names} for collection, names in collections.items()}


def _store(workspace: Workspace, rows: "pa.Table", system: str, day: date, report: IngestReport) -> None:
    from serpmart.offline.files import draft_of
    from serpmart.readers import parse
    from serpmart.readers.layout import register_block

    name = f"runs/{day}/{system}.replay"
    content = hashlib.sha256(repr((name, rows.select(["query", "item_id"]).to_pydict())).encode()).hexdigest()[:24]
    with workspace.lock("ingest"), database(workspace) as db:
        store = CollectionStore(workspace)
        if _has_run(store, system, day):
            return
        register_block(db, rows)
        # A query with no results keeps its row, so that a system that finds nothing at all is scored too.
        kept = f"""
            select {literal(content)} as content, query, query_id, {parse.id_text("item_id")} as item_id,
                cast(-rank as double) as value
            from block"""
        with draft_of(store.path(content)) as draft:
            copy = f"copy (from ({kept}) where not ({is_for_forgotten(workspace, db)})) to {literal(draft)}"
            report.rows_read += db.execute(f"{copy} (format parquet)").fetchall()[0][0]
        store.replace(store.entries | {name: Entry(folder="runs", name=system, day=day, stamp="", content=content)})
    report.files += 1
