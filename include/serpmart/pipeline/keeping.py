"""Custom metrics, segments, columns and tables that left the settings are kept until `serpmart drop`."""

from serpmart.base.durable import write_json
from serpmart.base.errors import UsageError, did_you_mean
from serpmart.engines.sql import literal
from serpmart.metrics.custom import PARTS
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake, refresh
from serpmart.publish.manifest import Manifest
from serpmart.publish.scan import open_duck
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables
from serpmart.workspace import KEPT_FILE, Workspace, read_kept


def remember(workspace: Workspace, chunk: Chunk) -> None:
    """Record the chunk's custom metrics, and its segments that have a value. The caller holds the `publish` lock."""
    settings, before = workspace.settings, read_kept(workspace.root)
    metrics = {name: metric.model_dump(exclude_unset=True) for name, metric in settings.metrics.items()}
    segments = [
        name for name in settings.segments if name not in before["segments"] and _has_values(workspace, chunk, name)
    ]
    now = {"metrics": before["metrics"] | metrics, "segments": before["segments"] + segments}
    if now != before:
        write_json(workspace.root / KEPT_FILE, now)


def kept_messages(workspace: Workspace) -> list[str]:
    return [
        f"{name} is no longer in serpmart.yml, and is still computed so that its history stays whole. "
        f"To end it: serpmart drop {name}"
        for name in workspace.kept
    ]


def drop(workspace: Workspace, name: str) -> str:
    """Delete a kept metric, segment, column or table. Returns a sentence that says what was done."""
    tables = Manifest.read(workspace.lake).tables
    hidden = {column.name for stored in tables.values() for column in stored.hidden_columns}
    hidden |= {table for table, stored in tables.items() if not stored.is_declared and stored.files}
    if name not in (known := hidden | set(workspace.kept)):
        if name in (*workspace.settings.metrics, *workspace.settings.segments):
            raise UsageError(f"{name} is still in serpmart.yml. Remove it there first.")
        listed = f"These are: {', '.join(sorted(known))}." if known else "Nothing is."
        raise UsageError(f"'{name}' is not kept from earlier settings.{did_you_mean(name, known) or f' {listed}'}")
    with workspace.lock("publish"):
        kept = read_kept(workspace.root)
        is_segment = name in kept["segments"]
        kept["metrics"].pop(name, None)
        write_json(workspace.root / KEPT_FILE, kept | {"segments": [s for s in kept["segments"] if s != name]})
    workspace = Workspace.open(workspace.root)
    declared = lake_tables(workspace.settings)
    with Lake(workspace).publishing(declared) as publish:
        publish.delete_hidden({name, *(f"{name}_{part}" for part in PARTS)})
    refresh(workspace, declared)
    if is_segment:
        return f"{name} is no longer computed. A backfill removes it from the published days."
    return f"{name} and its history are deleted."


def _has_values(workspace: Workspace, chunk: Chunk, segment: str) -> bool:
    table = fact_tables()["fct_search"]
    with open_duck(workspace) as engine:
        rows = f"from ({engine.scan(table, chunk.files(table))}) where segments[{literal(segment)}] is not null"
        return bool(engine.db.sql(f"{rows} limit 1").fetchall())
