"""The catalogue and the blocklist, read as of any time."""

from collections.abc import Iterable
from datetime import date

from serpmart.storage.chunk import Chunk
from serpmart.storage.reference.store import open_store
from serpmart.storage.reference.tables import REFERENCE_TABLES
from serpmart.workspace import Workspace

__all__ = ["REFERENCE_TABLES", "digests", "stage"]


def stage(workspace: Workspace, start_us: int, end_us: int, chunk: Chunk, only_latest_indexing: bool = False) -> None:
    """Write what was valid in a window to the chunk's folders. A table with no rows gets no file.

    With `only_latest_indexing`, ref_indexing has each item's latest row, whether that is in the window or not.
    """
    from serpmart.storage.reference.staging import write_window

    with open_store(workspace) as store:
        if not store.is_empty:
            write_window(workspace, store, start_us, end_us, chunk, only_latest_indexing)


def digests(workspace: Workspace, days: Iterable[date]) -> dict[date, str]:
    """For each day, a text that changes when an edit would change that day. It is empty where nothing is known."""
    from serpmart.storage.reference.day_digests import cached_digests

    with open_store(workspace) as store:
        return dict.fromkeys(days, "") if store.is_empty else cached_digests(workspace, store, list(days))
