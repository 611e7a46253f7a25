"""Publishing, in one commit, a chunk's days that passed their audit, the marts that span them and each status."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any
from uuid import uuid4

from serpmart import audit
from serpmart.base.tables import Table
from serpmart.engines import open_engine
from serpmart.marts.mart import SpanContext
from serpmart.pipeline import scratch
from serpmart.pipeline.building import audit_results, blocked_days
from serpmart.pipeline.catalog import daily_tables
from serpmart.pipeline.keeping import kept_messages, remember
from serpmart.pipeline.measure import PublishedTables, measure_spans, write_rows
from serpmart.pipeline.outcome import Outcome
from serpmart.pipeline.planning import Plan, day_contents, open_chunk
from serpmart.pipeline.reach import DayDependencies
from serpmart.pipeline.state import DayState, first_day_with_facts, read_days, write_days
from serpmart.pipeline.tables import DAY_STATUS, lake_tables
from serpmart.pipeline.zone_change import refuse_other_zone, refuse_torn_days
from serpmart.publish import Lake, Publish
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables
from serpmart.storage.ledger import Ledger
from serpmart.workspace import Workspace


def publish_chunk(workspace: Workspace, chunk_id: str) -> dict[str, Any]:
    """After a change of zone, the last chunk to be ready publishes them all, and the others' outcomes are empty."""
    kept = kept_messages(workspace)
    workspace, chunk, plan = open_chunk(workspace, chunk_id)
    outcome = Outcome()
    chunk_ids = plan.published_with or [chunk_id]
    if len(chunk_ids) > 1 and not _is_last(workspace, chunk, chunk_ids):
        return outcome.model_dump(mode="json")
    planned = [open_chunk(workspace, id)[1:] for id in chunk_ids]
    chunks, ledger = [chunk for chunk, _ in planned], Ledger(workspace)
    with Lake(workspace).publishing(lake_tables(workspace.settings)) as publish:
        moved = [day for chunk in chunks for day in chunk.days] if plan.published_with else []
        refuse_other_zone(workspace, publish.state, moved)
        if moved:
            refuse_torn_days(workspace, publish, chunks, blocked_days(r for c in chunks for r in audit_results(c)))
        publish.state.update(timezone=workspace.settings.timezone, ledger_id=ledger.id())
        for chunk, plan in planned:
            _add_chunk(workspace, publish, chunk, plan, outcome)
            remember(workspace, chunk)
    outcome.mart_warnings += kept
    for id in chunk_ids:
        scratch.discard(workspace, id)
    return outcome.model_dump(mode="json")


def _is_last(workspace: Workspace, chunk: Chunk, chunk_ids: list[str]) -> bool:
    audit_results(chunk)  # raises unless both audits have run
    with workspace.lock("publish"):
        (chunk.folder / "ready").touch()
        return all((scratch.runs_folder(workspace) / id / "ready").exists() for id in chunk_ids)


def _add_chunk(workspace: Workspace, publish: Publish, chunk: Chunk, plan: Plan, outcome: Outcome) -> None:
    settings, results = workspace.settings, audit_results(chunk)
    tables, blocked, contents = lake_tables(settings), blocked_days(results), day_contents(chunk.folder)
    with open_engine(settings, chunk.folder, chunk.searches) as engine:

        def replace_rows(table: Table, days: Sequence[date] | None, rows: Any) -> None:
            folder: Path = chunk.folder / "publishing" / uuid4().hex
            write_rows(engine, table, rows, folder, days or ())
            publish.replace(table, days, sorted(folder.rglob("*.parquet")))

        known, first_kept = read_days(publish.state), first_day_with_facts(publish.state)
        # A day may have been dropped, and its raw rows with it, while it was being built.
        kept = [day for day in chunk.days if day >= (first_kept or day)]
        days = [day for day in kept if day not in known or known[day].built_from <= plan.built_from]
        passed = [day for day in days if day not in blocked]
        for day in days:
            was_published = day in known and known[day].is_published
            known[day] = DayState(
                inputs=plan.inputs[day],
                built_from=plan.built_from,
                is_published=was_published if day in blocked else day not in plan.emptied,
                blocked_by=blocked.get(day, []),
                content="" if day in blocked else contents[day],
            )
        for day in contents.keys() - chunk.days:
            # If another run has published other content since the plan, the day stays due.
            if known[day].content == contents[day] and known[day].built_from <= plan.built_from:
                known[day] = known[day].model_copy(update={"inputs": plan.inputs[day], "built_from": plan.built_from})
        write_days(publish.state, known)

        for table in [*fact_tables().values(), *daily_tables(settings)]:
            if table.name in tables:
                publish.replace(table, passed, chunk.files(table))
        snapshot = Ledger(workspace).snapshot()
        quality = audit.quality_rows(engine, chunk, results, snapshot)
        replace_rows(audit.QUALITY_TABLE, days, quality[~quality.metric_date.isin(plan.emptied)])
        replace_rows(DAY_STATUS, None, _status_rows(known, DayDependencies(settings, snapshot), first_kept))
        published_days = sorted(day for day, state in known.items() if state.is_published)
        view = PublishedTables(engine, tables, publish.files, published_days, first_kept)
        measure_spans(SpanContext(engine, workspace, passed, view, outcome.mart_warnings, list(blocked)), replace_rows)
        outcome.mart_warnings += Ledger(workspace).losses().values() if snapshot.lost else ()
    outcome.published += [day for day in kept if day not in blocked and day not in plan.emptied]
    outcome.blocked |= blocked
    outcome.emptied += plan.emptied
    outcome.warnings += [result for result in results if result.severity == "warn" and not result.passed]


def _status_rows(known: dict[date, DayState], reach: DayDependencies, first_kept: date | None) -> Any:
    import pandas as pd

    def has_all_its_logs(day: date) -> bool:
        """False if a run of other days has stored more logs for this one."""
        return day < (first_kept or day) or known[day].inputs.logs.startswith(reach.digest(day))

    rows = [
        (
            day,
            "blocked" if state.blocked_by else "published",
            not state.blocked_by and reach.is_final(day) and has_all_its_logs(day),
            " ".join(state.blocked_by) or None,
        )
        for day, state in known.items()
        if state.is_published or state.blocked_by
    ]
    return pd.DataFrame(rows, columns=DAY_STATUS.column_names)
