"""Writing files so that a crash or a power cut leaves the old one or the new one, and noticing damage to them."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from serpmart.base.errors import DataError


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def swap_in(draft: Path, path: Path) -> None:
    flush(draft)
    draft.replace(path)
    flush(path.parent)


def link_or_copy(source: Path, path: Path) -> Path:
    """Give a file a second name. It is copied on a volume without hard links, or to another volume."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.hardlink_to(source)
    except OSError:
        shutil.copy2(source, path)
    return path


def write_bytes(path: Path, content: bytes) -> None:
    draft = path.with_suffix(".draft")
    draft.write_bytes(content)
    swap_in(draft, path)


def write_json(path: Path, content: Any) -> None:
    write_bytes(path, json.dumps(content, separators=(",", ":")).encode())


def read_json(path: Path) -> Any:
    """None where the file is missing or is not JSON. For content that can't be made again, use a `Record`."""
    with suppress(FileNotFoundError, ValueError):
        return json.loads(path.read_bytes())
    return None


class Record:
    """The JSON file that lists a folder's content. A spare copy in the state folder is read if the file is damaged."""

    def __init__(self, path: Path, state: Path) -> None:
        self.path = path
        self.spare = state / "spare" / f"{path.parent.name}.json"

    def read(self) -> Any:
        """None where it has never been written."""
        files = [file for file in (self.path, self.spare) if file.exists()]
        for file in files:
            if (content := read_json(file)) is not None:
                return content
        if files:
            raise DataError(f"{files[0]} is damaged, and has no good copy. Restore it from a backup.")
        return None

    def write(self, content: Any) -> None:
        for file in (self.path, self.spare):
            file.parent.mkdir(parents=True, exist_ok=True)
            write_json(file, content)

    def repair(self) -> None:
        """Make the file and its copy equal. The caller holds the lock that writers take."""
        if self.path.exists() and self.spare.exists() and self.path.read_bytes() == self.spare.read_bytes():
            return
        if (content := self.read()) is not None:
            self.write(content)


def is_whole_parquet(path: Path) -> bool:
    """A quick check that the file is there and has not been cut off."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        return file.seek(max(file.seek(0, os.SEEK_END) - 4, 0)) > 0 and file.read() == b"PAR1"
    return False


def is_readable_parquet(path: Path) -> bool:
    """A slow check, which decodes every row."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    if not is_whole_parquet(path):
        return False
    with path.open("rb") as stream, suppress(OSError, ValueError, pa.ArrowException):
        file = ParquetFile(stream)
        return sum(map(len, file.iter_batches())) == file.metadata.num_rows
    return False
