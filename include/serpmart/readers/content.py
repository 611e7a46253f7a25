"""What every file format is read into: named columns, and rows in blocks of bounded size."""

import io
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from serpmart.base.errors import DataError
from serpmart.readers.wanted import FAULT, TEXT

MAX_LINE_BYTES = 2_000_000
HEAD_BYTES = 128_000

TOO_LONG = f"the line is over {MAX_LINE_BYTES:,} bytes"
SET_ENCODING = "set inputs.encoding to the file's encoding, such as cp932 (Shift_JIS), cp1252 or utf-16"
NOT_UTF8 = f"not UTF-8: {SET_ENCODING}"


@dataclass(frozen=True)
class Content:
    """A file's rows. A block has the columns `c0`, `c1` and so on, one for each name, then FAULT and TEXT.

    JSON is left unparsed, in TEXT, and its names are the keys that were seen.
    """

    names: tuple[str, ...]
    blocks: Callable[[], Iterator[pa.Table]]
    is_json: bool = False
    is_grid: bool = False  # its names are one of its rows, as in a CSV or a sheet
    separator: str = ""
    may_hold_commas: bool = True  # in its cells
    arrays: frozenset[str] = frozenset()  # the keys of JSON that hold an array in one of the first lines

    @property
    def is_delimited(self) -> bool:
        return bool(self.separator)


@lru_cache(10_000)
def fold(name: str) -> str:
    """Normalise a column name, so that `Search ID`, `searchId` and `search_id` are equal."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def block(columns: list[pa.Array], rows: int, fault: pa.Array | None = None, text: pa.Array | None = None) -> pa.Table:
    nothing = pa.nulls(rows, pa.string())
    cells = {f"c{n}": column for n, column in enumerate(columns)}
    return pa.table({**cells, FAULT: nothing if fault is None else fault, TEXT: nothing if text is None else text})


def open_utf8(path: Path, encoding: str) -> io.BufferedReader:
    """The file's text as UTF-8, without a byte order mark."""
    stream = path.open("rb")
    if encoding != "utf-8":
        stream = io.BufferedReader(pa.transcoding_input_stream(pa.PythonFile(stream, "r"), encoding, "utf-8"))
    if stream.peek(3).startswith(b"\xef\xbb\xbf"):
        stream.read(3)
    return stream


def choose_encoding(path: Path, head: bytes, configured: str) -> str:
    """UTF-8 if any of the first three lines that are not ASCII is UTF-8, else the configured encoding.

    One folder often holds both kinds. One damaged line must not decide, so no detector of whole files is used.
    """
    is_wide = head.startswith((b"\xff\xfe", b"\xfe\xff")) or 0 in head[:4]
    with path.open("rb") as stream:
        while configured != "utf-8" and head.isascii() and (more := stream.read(HEAD_BYTES) + stream.readline()):
            head = more
    lines = [line for line in head.splitlines() if not line.isascii()][:3]
    is_foreign = is_wide or (lines and all(line.decode(errors="ignore").encode() != line for line in lines))
    if configured == "utf-8" and is_foreign and (is_wide or len(lines) > 1):
        raise DataError(f"it is {NOT_UTF8}")
    # ISO-2022-JP is all ASCII bytes.
    return configured if is_foreign or configured.startswith("iso2022") else "utf-8"


def decoded(cells: pa.Array) -> tuple[pa.Array, pa.Array | None]:
    """Bytes as text, and the fault of each cell that is not UTF-8."""
    try:
        return cells.cast(pa.string()), None
    except pa.ArrowInvalid:
        text = pa.array([cell and cell.decode(errors="replace") for cell in cells.to_pylist()], pa.string())
        return text, pc.if_else(pc.not_equal(text.cast(pa.binary()), cells), NOT_UTF8, None)
