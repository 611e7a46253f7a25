"""Unpacking gzip, tar and zip files, within limits on what they may expand to."""

import gzip
import re
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from serpmart.base.errors import DataError

# What editors, uploaders, Spark and file managers leave beside the data.
NOT_DATA = re.compile(
    r"(^|/)(\.|~\$|__MACOSX/|_temporary/|_delta_log/|_(SUCCESS|metadata|common_metadata|started_|committed_))"
    r"|(^|/)(thumbs\.db|desktop\.ini|readme(\.\w+)?)$"
    r"|(\.(tmp|temp|part|partial|filepart|crdownload|crc|md|md5|sha256|bak|orig)|~|/)$",
    re.IGNORECASE,
)
EMPTY = "it is empty, as after a failed export. An empty list needs its header, or []"

# Real logs shrink 5 to 50 times. Small files may be more repetitive, so their first bytes are not counted.
_MAX_EXPANSION = 200
_FREE_BYTES = 128_000_000
_MAX_MEMBERS = 20_000
_READ_BYTES = 4_000_000
_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_TAR_HEADER_BYTES = 512


@dataclass(frozen=True)
class Member:
    """An uncompressed file."""

    name: str  # its path in an archive; empty for a file that was in none
    path: Path

    def full_name(self, file_name: str) -> str:
        return f"{file_name}/{self.name}" if self.name else file_name


def unpack(source: IO[bytes], copy: Path) -> list[Member]:
    """Copy a file without its gzip. If it is an archive, write its data files beside the copy, and return those."""
    with _explaining_damage():
        for _ in _write(source, copy):
            pass
        packed_bytes, total, members = source.tell(), 0, list[Member]()
        if not _is_archive(copy):
            return [Member("", copy)]
        for name, stream in _data_files(copy):
            # The archive's own names never become paths. Only the suffix is kept, which some readers use.
            suffix = re.sub(r"[^\w.]", "", PurePosixPath(name.removesuffix(".gz")).suffix)[:10]
            member = Member(name, copy.with_name(f"{copy.name}-{len(members)}{suffix}"))
            members.append(member)
            with naming(member), _explaining_damage():
                for size in _write(stream, member.path):
                    _limit_expansion(total := total + size, packed_bytes)
                if _is_archive(member.path):
                    raise DataError("it is an archive within an archive: unpack the outer one")
    return sorted(members, key=lambda member: member.name)


@contextmanager
def unpacked(path: Path, scratch: Path | None = None) -> Iterator[list[Member]]:
    """Yield the files in a delivery of reference data. An empty one is refused, as probably a failed export."""
    with TemporaryDirectory(dir=scratch) as folder, path.open("rb") as source:
        with _explaining_damage():
            is_packed = source.peek(2).startswith(_GZIP) or _is_archive(path)
        members = unpack(source, Path(folder, path.name.removesuffix(".gz"))) if is_packed else [Member("", path)]
        if not members:
            raise DataError("it is an archive with no data files")
        for member in members:
            with naming(member), member.path.open("rb") as file:
                if not file.read(_READ_BYTES).strip(b" \t\r\n\0\x1a\xef\xbb\xbf\xff\xfe") and not file.read(1):
                    raise DataError(EMPTY)
        yield members


@contextmanager
def naming(member: Member | None) -> Iterator[None]:
    """Start a refusal with the name of the archive's file that caused it."""
    try:
        yield
    except DataError as error:
        if member and member.name:
            raise DataError(f"{member.name}: {error}") from None
        raise


def _write(source: IO[bytes], target: Path) -> Iterator[int]:
    """Copy a stream without its gzip, and yield the size of each piece."""
    is_gzip = source.read(2) == _GZIP
    source.seek(0)
    stream = gzip.GzipFile(fileobj=source, mode="rb") if is_gzip else source
    with target.open("wb") as file:
        while chunk := stream.read(_READ_BYTES):
            _limit_expansion(file.tell() + len(chunk), source.tell())
            yield file.write(chunk)


def _limit_expansion(unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > _FREE_BYTES + _MAX_EXPANSION * packed_bytes:
        raise DataError(f"it expands to over {_MAX_EXPANSION} times its size. If it is real data, deliver it unpacked")


def _is_archive(path: Path) -> bool:
    """Whether a file is a tar or zip archive. A workbook is not, but the limits on zip files apply to it too."""
    with path.open("rb") as file:
        head = file.read(tarfile.RECORDSIZE + 1)
    if not head.startswith(_ZIP):
        is_empty_tar = head in (bytes(2 * _TAR_HEADER_BYTES), bytes(tarfile.RECORDSIZE))
        return is_empty_tar or (head[257:263] in (b"ustar\0", b"ustar ") and 0 in head[:257])
    with ZipFile(path) as archive:
        entries = archive.infolist()
    _limit_members(len(entries))
    _limit_expansion(sum(entry.file_size for entry in entries), path.stat().st_size)
    if any(entry.flag_bits & 1 or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise DataError("it is a zip file with a password, or with another compression than deflate: unpack it")
    return all(entry.filename != "xl/workbook.xml" for entry in entries)


def _limit_members(count: int) -> None:
    if count > _MAX_MEMBERS:
        raise DataError(f"it is an archive of over {_MAX_MEMBERS:,} files: split it or unpack it")


def _data_files(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with path.open("rb") as file:
        files = _zip_files(file) if file.peek(4).startswith(_ZIP) else _tar_files(file)
        for name, stream in files:
            parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
            if not NOT_DATA.search(plain := "/".join(parts)):
                yield "".join(letter if letter.isprintable() else "?" for letter in plain[-200:]), stream


def _zip_files(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with ZipFile(file) as archive:
        for entry in archive.infolist():
            if not entry.is_dir():
                with archive.open(entry) as stream:
                    yield entry.filename, stream


def _tar_files(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=file, mode="r:") as archive:
        for count, entry in enumerate(archive, 1):
            _limit_members(count)
            if entry.isfile() and (stream := archive.extractfile(entry)):
                yield entry.name, stream
        # tarfile stops without an error at a header that is cut off or damaged. A whole archive ends in zeros.
        file.seek(archive.offset)
        if file.read(_TAR_HEADER_BYTES) != bytes(_TAR_HEADER_BYTES):
            raise tarfile.ReadError


@contextmanager
def _explaining_damage() -> Iterator[None]:
    """Raise DataError for a damaged file, without the library's message, which may quote the file's bytes."""
    try:
        yield
    except (EOFError, gzip.BadGzipFile, zlib.error, BadZipFile, tarfile.TarError, UnicodeError):
        raise DataError("it is damaged or cut off; it is read once it is whole") from None
