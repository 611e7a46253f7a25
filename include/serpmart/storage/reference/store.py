"""Where the catalogue and the blocklist are kept between runs: Parquet files, and a manifest that names them.

A stored time is a struct of `us` and `has_zone`, so that a new time zone needs no new delivery. A row's `content` is a
digest of its other columns.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from serpmart.base.durable import Record
from serpmart.workspace import Workspace

Input = Literal["items", "blocklist"]
INPUTS: tuple[Input, ...] = ("items", "blocklist")

ALWAYS = -(2**62)
FOREVER = 2**62

TIME = "struct(us bigint, has_zone boolean)"
_MAP = "map(varchar, varchar)"
COLUMNS = {
    "items": {
        "item_id": "varchar",
        "parent_item_id": "varchar",
        "category": "varchar",
        "price": "double",
        "attributes": _MAP,
        "updated_at": TIME,
        "created_at": TIME,
        "removed_at": TIME,
    },
    "blocklist": {
        "item_id": "varchar",
        "attributes": _MAP,
        "reason": "varchar",
        "blocked_from": TIME,
        "blocked_until": TIME,
    },
    "indexing": {"item_id": "varchar", "indexed_at": TIME, "changed_at": TIME},
}


class Part(BaseModel):
    """A file of a timeline, whose rows each hold from `from_us` to `to_us`."""

    file: str
    first_us: int
    last_us: int


class StoredInput(BaseModel):
    """What is stored of one input."""

    # What each undated file and dated folder looked like when it was read.
    seen: dict[str, str] = {}
    # The stored file of each inbox file's rows that hold for all time.
    undated: dict[str, str] = {}
    snapshot_days: list[date] = []
    # The inbox files that each day's snapshot was read from.
    snapshot_files: dict[date, list[str]] = {}
    snapshots: list[Part] = []
    changes: list[Part] = []
    # The stored file of each one's rejected rows: their file, reason and row_text.
    rejects: dict[str, str] = {}

    @property
    def has_undated_file(self) -> bool:
        """Whether an undated file was read, even an empty one. The other keys of `seen` are days."""
        return any("/" in unit for unit in self.seen)


class Manifest(BaseModel):
    items: StoredInput = StoredInput()
    blocklist: StoredInput = StoredInput()
    indexing: list[Part] = []
    # Every column that the catalogue has had, which is what a line of the blocklist can name.
    attributes: list[str] = []


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record = Record(folder / "manifest.json", folder.parent)
        self.manifest = Manifest.model_validate(self.record.read() or {})

    @property
    def is_empty(self) -> bool:
        return not (self.files() or self.manifest.blocklist.seen or self.manifest.blocklist.snapshot_days)

    def shelf(self, name: Input) -> StoredInput:
        return self.manifest.items if name == "items" else self.manifest.blocklist

    def files(self) -> set[str]:
        shelves = (self.manifest.items, self.manifest.blocklist)
        parts = [part for shelf in shelves for part in (*shelf.snapshots, *shelf.changes)] + self.manifest.indexing
        whole = [file for shelf in shelves for file in (*shelf.undated.values(), *shelf.rejects.values())]
        return {*whole, *(part.file for part in parts)}

    def commit(self) -> None:
        """Keep the manifest as it now is, and delete the files that it no longer names."""
        self.record.write(self.manifest.model_dump(mode="json"))
        kept = self.files()
        for file in self.folder.glob("*.parquet"):
            if file.name not in kept:
                file.unlink()


@contextmanager
def open_store(workspace: Workspace) -> Iterator[Store]:
    """Open the store under its lock. Readers need the lock too, because a commit deletes files."""
    folder = workspace.state / "reference"
    if workspace.is_writable:
        folder.mkdir(exist_ok=True)
    with workspace.reading_lock("reference"):
        yield Store(folder)
