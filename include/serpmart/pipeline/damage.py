"""Finding stored files that are missing or damaged."""

from collections.abc import Collection
from pathlib import Path

from serpmart.base.durable import is_readable_parquet, is_whole_parquet
from serpmart.base.errors import DataError, format_count
from serpmart.publish.manifest import Manifest
from serpmart.publish.repair import damaged_files
from serpmart.storage.collection_store import CollectionStore
from serpmart.storage.reference.store import Store
from serpmart.workspace import Workspace


def find_damage(workspace: Workspace, reads_rows: bool = False) -> list[Path]:
    """The damaged files of the lake, the reference data and the collections. The ledger tracks those of the logs."""
    if not _find(workspace, reads_rows):
        return []
    # Another run may have replaced a file just after its name was read.
    with workspace.reading_lock("ingest"), workspace.reading_lock("publish"):
        return _find(workspace, reads_rows)


def refuse_damage(workspace: Workspace) -> None:
    if damaged := find_damage(workspace):
        raise DataError(f"{describe(workspace, damaged)} Nothing was built. Run: serpmart verify")


def describe(workspace: Workspace, damaged: Collection[Path]) -> str:
    others = f", and so {'is' if len(damaged) == 2 else 'are'} {format_count(len(damaged) - 1, 'other file')}"
    return f"{min(damaged).relative_to(workspace.root)} is missing or damaged{others * (len(damaged) > 1)}."


def _find(workspace: Workspace, reads_rows: bool) -> list[Path]:
    reference, collections = Store(workspace.state / "reference"), CollectionStore(workspace)
    inputs = {
        *(reference.folder / name for name in reference.files()),
        *(collections.path(entry.content) for entry in collections.entries.values()),
    }
    is_good = is_readable_parquet if reads_rows else is_whole_parquet
    published = damaged_files(workspace.lake, Manifest.read(workspace.lake), reads_rows)
    return sorted([*(file.path for file in published), *(file for file in inputs if not is_good(file))])
