"""The user's files, on this machine or behind an fsspec URL."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from serpmart.base.errors import DataError, SerpmartError, UsageError, is_full_disk
from serpmart.readers.archives import NOT_DATA
from serpmart.workspace import Workspace

# 2026-12-01, 20261201, dt=2026-12-01, 2026/12/01 or year=2026/month=12/day=01.
DATED_FOLDER = re.compile(r"/(?:\w+=)?(20\d\d)(?:[-_.]|/(?:\w+=)?)?(\d\d)(?:[-_.]|/(?:\w+=)?)?(\d\d)(?=/)")


class UnreachableFileError(DataError):
    """The store or the disk could not be read. The file itself may be valid, so the next run tries again."""


@dataclass(frozen=True)
class InboxFile:
    name: str  # from the inbox down, such as searches/2026/12-01.csv
    size: int
    stamp: str  # changes when the file does

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0].split("/")[0]


@dataclass(frozen=True)
class Fetch(InboxFile):
    """The result of a source's query. It is read like a file, but is kept in scratch. Its `size` counts rows."""

    content: str  # a digest of its rows, in any order
    path: Path = field(repr=False, compare=False)


def fetch_name(folder: str, source: str, day: date | None = None) -> str:
    return f"{folder}/@{source}" + (f"/{day}" if day else "")


def is_fetch(name: str) -> bool:
    return bool(re.search(r"/@\w+(/\d{4}-\d\d-\d\d)?$", name))


def snapshot_day(name: str) -> date | None:
    """The day of the dated folder that a file of the inbox is in."""
    for found in DATED_FOLDER.finditer(name):
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    return None


class Inbox:
    def __init__(self, workspace: Workspace, fetches: Iterable[Fetch] = ()) -> None:
        self._fetches = list(fetches)
        place = workspace.settings.inputs.inbox
        self._remote: Any = None
        self._root = workspace.root / Path(place).expanduser()
        if "://" in place:
            with _reaching_store():
                from fsspec import url_to_fs

                self._remote, prefix = url_to_fs(place, skip_instance_cache=True)
            self._prefix = prefix.rstrip("/") + "/"
        elif place != "inbox" and not self._root.is_dir():
            raise UsageError(f"inputs.inbox: there is no folder {self._root}")

    def files(self, folder: str = "") -> list[InboxFile]:
        """The data files at any depth below a folder, or below the inbox, by name."""
        found = self._remote_files(folder) if self._remote else _local_files(self._root / folder, folder, frozenset())
        files = [file for file in found if not NOT_DATA.search(file.name)]
        files += [file for file in self._fetches if folder in ("", file.folder)]
        return sorted(files, key=lambda file: file.name)

    @contextmanager
    def open(self, file: InboxFile) -> Iterator[IO[bytes]]:
        """Raises UnreachableFileError for what goes wrong while the file is opened or read, unless it is gone."""
        # Each store's client has errors of its own.
        failures = Exception if self._remote else OSError
        try:
            path = self._root / file.name
            with self._remote.open(self._prefix + file.name) if self._remote else path.open("rb") as stream:
                yield stream
        except failures as error:
            if isinstance(error, SerpmartError | FileNotFoundError) or is_full_disk(error):
                raise
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise UnreachableFileError(f"it can't be opened now ({cause}), and the next run tries again") from None

    @contextmanager
    def local(self, file: InboxFile) -> Iterator[Path]:
        """The file's path, or that of a temporary copy if the inbox is remote."""
        if isinstance(file, Fetch) or not self._remote:
            yield file.path if isinstance(file, Fetch) else self._root / file.name
            return
        with TemporaryDirectory() as folder:
            copy = Path(folder, Path(file.name).name)
            with self.open(file) as source, copy.open("wb") as target:
                shutil.copyfileobj(source, target)
            yield copy

    def _remote_files(self, folder: str) -> Iterator[InboxFile]:
        with _reaching_store():
            found = self._remote.find(self._prefix + folder, detail=True)
            if not found:
                self._remote.ls(self._prefix)  # `find` returns nothing for a wrong bucket or password; `ls` raises
        for path, info in found.items():
            marks = (
                info.get(key) for key in ("size", "ETag", "etag", "LastModified", "last_modified", "updated", "mtime")
            )
            yield InboxFile(
                path.removeprefix(self._prefix), info["size"], " ".join(str(mark) for mark in marks if mark)
            )


def _local_files(folder: Path, name: str, above: frozenset[Path]) -> Iterator[InboxFile]:
    if not folder.is_dir() or folder.resolve() in above:
        return
    try:
        entries = list(folder.iterdir())
    except PermissionError:
        raise DataError(f"{folder} can't be listed: permission denied") from None
    for entry in entries:
        below = f"{name}/{entry.name}".lstrip("/")
        if entry.is_file():
            stat = entry.stat()
            yield InboxFile(below, stat.st_size, f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}")
        elif not entry.name.startswith("."):
            yield from _local_files(entry, below, above | {folder.resolve()})


@contextmanager
def _reaching_store() -> Iterator[None]:
    try:
        yield
    except (ImportError, ValueError) as error:
        raise UsageError(f"inputs.inbox can't be opened: {error}. For S3, install serpmart[s3].") from None
    except (FileNotFoundError, PermissionError) as error:
        raise UsageError(f"inputs.inbox can't be listed; check the URL and the credentials: {error}") from None
    except Exception as error:  # each store's client has errors of its own
        raise ConnectionError(f"inputs.inbox can't be reached: {error}") from None
