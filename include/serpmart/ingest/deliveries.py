"""A delivery is a file's content, whatever its name and whether or not it is compressed."""

import gzip
import hashlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from serpmart.errors import DataError
from serpmart.ingest.inbox import Inbox, InboxFile
from serpmart.ingest.reading import explained

_READ_BYTES = 4_000_000
_ID_LENGTH = 24
# Far past any line that is read, and past the largest JSON document: a small gzip file can't fill the disk with it.
_MAX_UNBROKEN_BYTES = 104_000_000


@dataclass
class Delivery:
    """A still copy of a file, since the file itself may grow or be rotated while it is read."""

    file: InboxFile
    copy: Path
    id: str = ""
    size: int = 0
    head: str | None = None  # a digest of its first two lines, if it has two whole ones
    refusal: str | None = None
    rows_read: int = 0
    reasons: Counter[str] = field(default_factory=Counter)  # rejected rows by reason
    examples: dict[str, str] = field(default_factory=dict)  # for some reasons, a value that was unreadable

    def beginnings(self, sizes: dict[str, int]) -> list[str]:
        """Those of the deliveries, given as ids with sizes, that this one starts with."""
        digest, found = _digest(self.file.folder), []
        with self.copy.open("rb") as stream:
            for id in sorted(sizes, key=sizes.__getitem__):
                while chunk := stream.read(min(sizes[id] - stream.tell(), _READ_BYTES)):
                    digest.update(chunk)
                if digest.hexdigest().startswith(id):
                    found.append(id)
        return found


def fetch(inbox: Inbox, file: InboxFile, copy: Path) -> Delivery:
    delivery = Delivery(file, copy)
    try:
        with explained(), inbox.open(file) as source, copy.open("wb") as target:
            is_gzip = source.read(2) == b"\x1f\x8b"
            source.seek(0)
            _copy(gzip.GzipFile(fileobj=source) if is_gzip else source, target, delivery)
    except (DataError, PermissionError) as error:
        delivery.refusal = "it can't be opened: permission denied" if isinstance(error, OSError) else str(error)
    return delivery


def _copy(source: IO[bytes] | gzip.GzipFile, target: IO[bytes], delivery: Delivery) -> None:
    digest, unbroken = _digest(delivery.file.folder), 0
    while chunk := source.read(_READ_BYTES):
        if not delivery.size and (end := chunk.find(b"\n", chunk.find(b"\n") + 1)) > 0:
            delivery.head = hashlib.sha256(chunk[:end]).hexdigest()[:16]
        unbroken = 0 if b"\n" in chunk or b"\r" in chunk else unbroken + len(chunk)
        if unbroken > _MAX_UNBROKEN_BYTES:
            raise DataError(f"it has a line of over {_MAX_UNBROKEN_BYTES:,} bytes")
        digest.update(chunk)
        delivery.size += target.write(chunk)
    delivery.id = digest.hexdigest()[:_ID_LENGTH]


def _digest(folder: str) -> Any:
    return hashlib.sha256(f"{folder}/".encode())
