"""The catalogue and the blocklist, read as of any time."""

from collections.abc import Iterable
from datetime import date

from serpmart.chunk import Chunk
from serpmart.reference.tables import REFERENCE_TABLES
from serpmart.workspace import Workspace

__all__ = ["REFERENCE_TABLES", "digests", "stage"]


def stage(workspace: Workspace, start_us: int, end_us: int, chunk: Chunk) -> None:
    """Write what was valid in a window to the chunk's folders. A table with no rows gets no file."""


def digests(workspace: Workspace, days: Iterable[date]) -> dict[date, str]:
    """For each day, a text that changes when an edit would change that day."""
    return dict.fromkeys(days, "")
