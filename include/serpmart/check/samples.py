"""Cutting a small sample from a file, in the file's own format, without reading all of it.

A large file gives two samples. Its start shows whether clicks find their searches, which needs neighbouring rows.
Short pieces from all over it show the hours of the day.
"""

import gzip
import io
import re
import shutil
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from serpmart.readers.content import HEAD_BYTES, MAX_LINE_BYTES
from serpmart.readers.json_files import is_json
from serpmart.readers.table_files import TITLE_ROWS, parquet_batches, parquet_reader

START = " (start)"  # ends the name of the sample of a file's start, if the file has another sample
_PIECES = 400
_ROW_BYTES = 400  # turns a budget of bytes into one of Parquet rows
# Where a reader can't skip, as in gzip, it reads at most this many times the sample's size.
_MOST_READ = 40
_GZIP = b"\x1f\x8b"
# Archives, workbooks and JSON documents, which are valid only when whole.
_INDIVISIBLE = re.compile(rb"PK[\x03\x05]|(?s:.{257})ustar|(\xef\xbb\xbf)?\s*(\[\s*[{\]]|\{\s*\n)")


@dataclass(frozen=True)
class Cut:
    start_share: float = 1  # of the file, in the sample of its start
    covers_file: bool = True  # some sample has rows from all over the file


def cut(source: IO[bytes], size: int, target: Path, budget: int) -> Cut:
    """Write a file's samples, of about `budget` bytes in all. A small file is copied whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    head = source.read(HEAD_BYTES)
    source.seek(0)
    # A damaged file is copied whole too, so that ingest says what is wrong with it.
    with suppress(EOFError, OSError, zlib.error, pa.ArrowException):
        if head.startswith(b"PAR1"):
            return _cut_parquet(source, target, budget)
        if head.startswith(_GZIP):
            unpacked = gzip.GzipFile(fileobj=source)
            if not _is_indivisible(inner := unpacked.read(HEAD_BYTES)) and not inner.startswith(b"PAR1"):
                return _cut_stream(inner, unpacked, source, size, target, budget)
        elif size > budget and not _is_indivisible(head):
            if isinstance(source, io.BufferedReader):  # a local file, in which skipping is free
                return _cut_lines(source, size, target, budget)
            return _cut_stream(b"", source, source, size, target, budget)
    source.seek(0)
    with target.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return Cut()


def _is_indivisible(head: bytes) -> bool:
    return bool(_INDIVISIBLE.match(head)) or b"\n" not in head


def _cut_stream(
    head: bytes, rest: IO[bytes] | gzip.GzipFile, source: IO[bytes], size: int, target: Path, budget: int
) -> Cut:
    with TemporaryFile(dir=target.parent) as copy:
        copy.write(head + rest.read(_MOST_READ * budget))
        share, is_all = min(source.tell() / size, 1), not rest.read(1)
        found = _cut_lines(copy, copy.tell(), target, budget, is_spread=is_all)
    return found if is_all else Cut(found.start_share * share, covers_file=False)


def _cut_lines(source: IO[bytes], size: int, target: Path, budget: int, is_spread: bool = True) -> Cut:
    source.seek(0)
    if size <= budget:
        target.write_bytes(source.read())
        return Cut()
    start = source.read(budget // 2) + source.readline(MAX_LINE_BYTES)
    if start.startswith((b"\xff\xfe", b"\xfe\xff")) or 0 in start[:4]:  # UTF-16, in which a line ends in two bytes
        line_end = b"\n\0" if start.startswith(b"\xff\xfe") or start[1] == 0 else b"\0\n"
        ends = [found.end() for found in re.finditer(line_end, start) if found.end() % 2 == 0]
        target.write_bytes(start[: max(ends, default=None)])
        return Cut(len(start) / size, covers_file=False)
    has_quoted_lines = not is_json(start[:HEAD_BYTES].removeprefix(b"\xef\xbb\xbf"))
    lines = io.BytesIO(start).readlines()
    pieces = [_whole_rows(lines[:TITLE_ROWS], has_quoted_lines) if has_quoted_lines else b""]  # with the header
    for number in range(_PIECES if is_spread else 0):
        source.seek(max(size * number // _PIECES, source.tell() if number else len(pieces[0])))
        source.readline(MAX_LINE_BYTES)
        piece = source.readlines(max(budget // 2 // _PIECES, 1))
        # A piece that has part of a cell of several lines may begin inside that cell.
        if not (has_quoted_lines and any(line.count(b'"') % 2 for line in piece)):
            pieces.append(b"".join(piece))
    if not is_spread or 2 * len(pieces) < _PIECES:
        target.write_bytes(_whole_rows(lines, has_quoted_lines))
        return Cut(len(start) / size, covers_file=False)
    target.write_bytes(b"".join(pieces))
    Path(f"{target}{START}").write_bytes(_whole_rows(lines, has_quoted_lines))
    return Cut(len(start) / size)


def _whole_rows(lines: list[bytes], has_quoted_lines: bool) -> bytes:
    """Join lines, without the last ones if they end inside quotes."""
    quotes, end = 0, 0
    for number, line in enumerate(lines, 1):
        quotes += line.count(b'"') * has_quoted_lines
        end = end if quotes % 2 else number
    # A quote that stays open for long is plain text, as in TSV.
    return b"".join(lines[:end] if 2 * end > len(lines) else lines)


def _cut_parquet(source: IO[bytes], target: Path, budget: int) -> Cut:
    file = parquet_reader(source)
    total, wanted = file.metadata.num_rows, budget // 2 // _ROW_BYTES
    if total <= 2 * wanted:
        source.seek(0)
        target.write_bytes(source.read())
        return Cut()
    batches = parquet_batches(file)
    first = next(batches)
    start = pa.table(first.slice(0, wanted))
    if total > 6 * _MOST_READ * wanted:
        pq.write_table(start, target)
        return Cut(len(start) / total, covers_file=False)
    step = total // wanted
    spread = [rows.take(list(range(0, len(rows), step))) for part in ([first], batches) for rows in part]
    pq.write_table(pa.Table.from_batches(spread), target)
    pq.write_table(start, f"{target}{START}")
    return Cut(len(start) / total)
