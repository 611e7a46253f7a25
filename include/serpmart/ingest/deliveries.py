"""A delivery is a file's content, whatever its name and whether or not it is compressed."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from serpmart.base.errors import DataError
from serpmart.ingest.inbox import Fetch, Inbox, InboxFile, UnreachableFileError
from serpmart.readers.archives import Member, unpack

_READ_BYTES = 4_000_000
_ID_LENGTH = 24
# Longer than any line that is read, and than the largest JSON document.
_MAX_UNBROKEN_BYTES = 104_000_000


@dataclass
class Delivery:
    """A copy of a file of the inbox. The file itself may grow or be rotated while it is read."""

    file: InboxFile
    copy: Path
    members: list[Member] = field(default_factory=list)  # the copy itself, or the files of an archive
    id: str = ""
    size: int = 0
    head: str | None = None  # a digest of its first two lines, if it has two whole ones
    refusal: str | None = None
    warnings: list[str] = field(default_factory=list)
    rows_read: int = 0
    reasons: Counter[str] = field(default_factory=Counter)  # rejected rows by reason
    unreadable: Counter[str] = field(default_factory=Counter)  # cells of stored rows, by "input.column"

    def discard(self) -> None:
        """Delete the copy, and whatever was unpacked from it."""
        for path in (self.copy, *(member.path for member in self.members)):
            path.unlink(missing_ok=True)

    def prefixes(self, sizes: dict[str, int]) -> list[str]:
        """Return the deliveries whose content is the start of this one. `sizes` has the candidates by id."""
        digest, found = _digest(self.file.folder), []
        with self.copy.open("rb") as stream:
            for id in sorted(sizes, key=sizes.__getitem__):
                while chunk := stream.read(min(sizes[id] - stream.tell(), _READ_BYTES)):
                    digest.update(chunk)
                if digest.hexdigest().startswith(id):
                    found.append(id)
        return found


def fetch(inbox: Inbox, file: InboxFile, copy: Path) -> Delivery:
    """Copy, unpack and identify a file. A failure becomes the delivery's `refusal`."""
    if isinstance(file, Fetch):
        id = _digest(f"{file.name} {file.content}").hexdigest()[:_ID_LENGTH]
        return Delivery(file, file.path, [Member("", file.path)], id, file.path.stat().st_size)
    delivery = Delivery(file, copy)
    try:
        with inbox.open(file) as source:
            delivery.members = unpack(source, copy)
        if len(delivery.members) == 1:
            # Log rotation may zip a file that was already read, and it must stay the same delivery.
            delivery.members = [replace(delivery.members[0], path=delivery.members[0].path.replace(copy))]
        _identify(delivery)
    except DataError as error:
        delivery.refusal = str(error)
        for path in copy.parent.glob(f"{copy.name}*"):
            path.unlink()
        if isinstance(error, UnreachableFileError):
            # No file has this stamp, so the next run treats the file as changed and tries again.
            delivery.file = replace(file, stamp="")
    return delivery


def _identify(delivery: Delivery) -> None:
    """Set the delivery's id, size and head from its content."""
    digest = _digest(delivery.file.folder)
    for member in delivery.members:
        with member.path.open("rb") as stream:
            unbroken = 0
            while chunk := stream.read(_READ_BYTES):
                if not delivery.size and (end := chunk.find(b"\n", chunk.find(b"\n") + 1)) > 0:
                    delivery.head = hashlib.sha256(chunk[:end]).hexdigest()[:16]
                unbroken = 0 if b"\n" in chunk or b"\r" in chunk else unbroken + len(chunk)
                if unbroken > _MAX_UNBROKEN_BYTES:
                    raise DataError(f"it has a line of over {_MAX_UNBROKEN_BYTES:,} bytes")
                digest.update(chunk)
                delivery.size += len(chunk)
    delivery.id = digest.hexdigest()[:_ID_LENGTH]


def _digest(folder: str) -> Any:
    return hashlib.sha256(f"{folder}/".encode())
