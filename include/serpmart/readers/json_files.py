"""JSON Lines, and the JSON arrays and indented objects that people save in their place."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.base.errors import DataError
from serpmart.readers.content import FAULT, MAX_LINE_BYTES, TEXT, TOO_LONG, Content, block, decoded, fold, open_utf8
from serpmart.readers.layout import register_block

_READ_BYTES = 4_000_000
_MAX_DOCUMENT_BYTES = 100_000_000
_SAMPLE_LINES = 20
_KEPT_OF_LONG_LINE = 1000
# Dumps of UBI's indexes may start each line with the index's name and a tab.
_INDEX_NAME = rb"^\.?ubi[\w.-]*\t"
_ENVELOPE = re.compile(rb'"hits"\s*:\s*\{|^\s*\{\s*"events"\s*:\s*\[')


def is_json(head: bytes) -> bool:
    return bool(re.match(rb'\s*\[\s*[{\]]|\s*\{\s*["}]|(.*\n){1,3}\{\s*"|%b\{' % _INDEX_NAME, head))


def open_json(
    db: duckdb.DuckDBPyConnection,
    path: Path,
    head: bytes,
    encoding: str,
    expected: Collection[str],
    required: set[str],
    all_keys: bool,
) -> Content:
    """Open a JSON file. Its keys are those of its first lines; of all lines if one is missing or named unusually."""
    keys, arrays = set[str](), set[str]()
    for line in head.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES]:
        with suppress(ValueError, AttributeError, RecursionError):
            row = json.loads(line)
            keys |= row.keys()
            arrays.update(key for key, value in row.items() if isinstance(value, list))
    folded = set(map(fold, expected))
    is_run_together = b'}{"' in head and b"\n" not in head.rstrip()  # as Amazon Data Firehose writes records
    is_enveloped = _is_envelope(keys, folded) and _ENVELOPE.search(head)
    if is_run_together or is_enveloped or re.match(rb"\s*(\[\s*[{\]]|\{\s*\n)", head):
        blocks = partial(_document_blocks, path, encoding, folded)
    else:
        blocks = partial(_line_blocks, path, encoding, bool(re.match(_INDEX_NAME, head)))
    if all_keys or not keys or required - keys or any(fold(key) in folded for key in keys.difference(expected)):
        for rows in blocks():
            register_block(db, rows)
            found = db.execute(f"select distinct unnest(try(json_keys({TEXT}))) from block").fetchall()
            keys.update(key for (key,) in found)
    return Content(tuple(sorted(keys)), blocks, is_json=True, arrays=frozenset(arrays))


def _line_blocks(path: Path, encoding: str, has_index_names: bool) -> Iterator[pa.Table]:
    size = min(_READ_BYTES, path.stat().st_size)  # the blocks of many small files are held at once
    with open_utf8(path, encoding) as stream:
        begun = b""  # the line that the last read ended in; of one that is too long, just enough to show that
        while True:
            buffer = pa.allocate_buffer(len(begun) + size)
            text = np.frombuffer(buffer, np.uint8)
            text[: len(begun)] = np.frombuffer(begun, np.uint8)
            if not (read := stream.readinto(text[len(begun) :].data)):
                break
            text = text[: len(begun) + read]
            ends = np.flatnonzero(text == ord("\n"))
            ends = ends if len(ends) else np.flatnonzero(text == ord("\r"))
            offsets = np.concatenate([[0], ends + 1], dtype=np.int32)
            begun = text[offsets[-1] :][: MAX_LINE_BYTES + 1].tobytes()
            if len(ends):
                lines = pa.Array.from_buffers(pa.binary(), len(ends), [None, pa.py_buffer(offsets), buffer])
                yield _block(lines, has_index_names)
    if begun:
        yield _block(pa.array([begun], pa.binary()), has_index_names)


def _block(lines: pa.Array, has_index_names: bool = False) -> pa.Table:
    if has_index_names:
        lines = pc.replace_substring_regex(lines, _INDEX_NAME, b"")
    text, fault = decoded(lines)
    rows = block([], len(text), fault, text)
    is_long = pc.greater(pc.binary_length(lines), MAX_LINE_BYTES)
    if is_long.true_count:
        start = pc.if_else(is_long, pc.utf8_slice_codeunits(text, 0, _KEPT_OF_LONG_LINE), text)
        return block([], len(text), pc.if_else(is_long, TOO_LONG, rows[FAULT]), start)
    return rows


def _document_blocks(path: Path, encoding: str, expected: set[str]) -> Iterator[pa.Table]:
    with open_utf8(path, encoding) as stream:
        document = stream.read(_MAX_DOCUMENT_BYTES + 1)
    if len(document) > _MAX_DOCUMENT_BYTES:
        raise DataError(f"it is one JSON document of over {_MAX_DOCUMENT_BYTES:,} bytes: save it as JSON Lines")
    try:
        rows = (row for value in _values(document.decode()) for row in _unwrapped(value, expected))
        lines = [json.dumps(row, ensure_ascii=False).encode(errors="replace") for row in rows]
    except (json.JSONDecodeError, RecursionError) as error:
        raise DataError(f"it is not valid JSON: {error}") from None
    yield _block(pa.array(lines, pa.binary()))


def _values(document: str) -> Iterator[object]:
    decoder, start, end = json.JSONDecoder(), re.compile(r"\S"), 0
    while following := start.search(document, end):
        value, end = decoder.raw_decode(document, following.start())
        yield from value if isinstance(value, list) else [value]


def _is_envelope(keys: Collection[str], expected: set[str]) -> bool:
    """Whether an object may wrap rows: it has no expected key. A SELECT expects none, and gets objects unchanged."""
    return bool(expected) and expected.isdisjoint(map(fold, keys))


def _unwrapped(value: object, expected: set[str]) -> list[object]:
    """The documents in a reply to a search, scroll or multi-search, or in a file from Data Prepper's JSON codec."""
    if isinstance(value, dict) and _is_envelope(value, expected):
        match value:
            case {"hits": {"hits": list(hits)}}:
                return list(map(_document, hits))
            case {"responses": list(replies)}:
                return [row for reply in replies for row in _unwrapped(reply, expected)]
            case {"events": list(events)}:
                return events
    return [value]


def _document(hit: object) -> object:
    match hit:
        case {"_source": dict(source), **about}:
            return {"_id": about.get("_id"), **source}
    return hit
