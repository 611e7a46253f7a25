"""The steps that turn a planned chunk into audited facts and marts, in its scratch folder. Each can be retried."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date

from pydantic import TypeAdapter

from serpmart import audit
from serpmart.audit import CheckResult
from serpmart.base.digests import digest_of
from serpmart.base.durable import link_or_copy, read_json, write_json
from serpmart.base.tables import Table
from serpmart.engines import open_engine
from serpmart.pipeline.catalog import daily_tables
from serpmart.pipeline.planning import CONTENTS_FILE, open_chunk
from serpmart.storage import reference
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables
from serpmart.storage.ledger import Ledger
from serpmart.workspace import Workspace

_PAGES_FILE = "pages.json"
_RESULTS = TypeAdapter(list[CheckResult])


def build_facts(workspace: Workspace, chunk_id: str, progress: Callable[[float], None] = lambda share: None) -> None:
    from serpmart.engines.lanes import Lanes
    from serpmart.facts.builder import Builder
    from serpmart.facts.sources import Sources

    workspace, chunk, plan = open_chunk(workspace, chunk_id)
    chunk = replace(chunk, days=sorted(plan.inputs))
    (chunk.folder / CONTENTS_FILE).unlink(missing_ok=True)
    for folder in ("stages", "tables"):
        shutil.rmtree(chunk.folder / folder, ignore_errors=True)
    reference.stage(workspace, plan.start_us, plan.end_us, chunk)
    pieces = [replace(piece, path=workspace.root / piece.path) for piece in plan.pieces]
    catalogue = chunk.files(reference.REFERENCE_TABLES["ref_items"])
    settings = workspace.settings
    with open_engine(settings, chunk.folder) as engine, Lanes(settings, chunk.folder, plan.searches) as lanes:
        sources = Sources(engine, settings, pieces, catalogue, plan.kinds_known_from)
        builder = Builder(workspace, chunk, lanes, sources)
        builder.build(plan.searches.keys(), progress)
    contents = {}
    for day, inputs in plan.inputs.items():
        facts = [builder.digest(name, day) for name in fact_tables()]
        contents[str(day)] = digest_of((facts, inputs.settings, inputs.reference, plan.other_inputs[day]))
        if contents[str(day)] != plan.published.get(day):
            for table in fact_tables().values():
                for file in builder.files(table.name, [day]):
                    link_or_copy(file, chunk.table_folder(table) / file.parent.name / file.name)
    write_json(chunk.folder / _PAGES_FILE, {str(day): builder.placed_pages_digest(day) for day in plan.inputs})
    write_json(chunk.folder / CONTENTS_FILE, contents)


def audit_facts(workspace: Workspace, chunk_id: str) -> None:
    workspace, chunk, plan = open_chunk(workspace, chunk_id)
    (chunk.folder / "audit-marts.json").unlink(missing_ok=True)
    days = [day for day in chunk.days if day not in plan.emptied]
    _audit(workspace, replace(chunk, days=days), list(fact_tables().values()), "facts")


def compute_metrics(workspace: Workspace, chunk_id: str) -> None:
    from serpmart.engines.lanes import Lanes
    from serpmart.pipeline.measure import measure_days
    from serpmart.pipeline.shown import ShownInputs

    workspace, chunk, plan = open_chunk(workspace, chunk_id)
    for folder in (chunk.folder / "batches", *map(chunk.table_folder, daily_tables(workspace.settings))):
        shutil.rmtree(folder, ignore_errors=True)  # from an earlier try
    pages = read_json(chunk.folder / _PAGES_FILE)
    shown = {
        day: ShownInputs(pages[str(day)], inputs.settings, inputs.reference, may_reuse=day in plan.published)
        for day, inputs in plan.inputs.items()
    }
    with Lanes(workspace.settings, chunk.folder, plan.searches) as lanes:
        measure_days(lanes, workspace, chunk, shown)


def audit_marts(workspace: Workspace, chunk_id: str) -> None:
    workspace, chunk, plan = open_chunk(workspace, chunk_id)
    blocked = blocked_days(audit_results(chunk, ["facts"]))
    days = [day for day in chunk.days if day not in plan.emptied and day not in blocked]
    _audit(workspace, replace(chunk, days=days), daily_tables(workspace.settings), "marts")


def audit_results(chunk: Chunk, stages: Iterable[str] = ("facts", "marts")) -> list[CheckResult]:
    """An audit that hasn't run is an error, so that nothing unchecked gets past."""
    saved = ((chunk.folder / f"audit-{stage}.json").read_bytes() for stage in stages)
    return [result for text in saved for result in _RESULTS.validate_json(text)]


def blocked_days(results: Iterable[CheckResult]) -> dict[date, list[str]]:
    blocked: dict[date, list[str]] = {}
    for result in results:
        if result.severity == "block" and not result.passed:
            blocked.setdefault(result.day, []).append(result.message)
    return blocked


def _audit(workspace: Workspace, chunk: Chunk, tables: list[Table], stage: str) -> None:
    results = audit.check(workspace, chunk, tables, Ledger(workspace).snapshot()) if chunk.days else []
    (chunk.folder / f"audit-{stage}.json").write_bytes(_RESULTS.dump_json(results))
