"""Judgments and runs as nested objects: Python dicts, ranx's JSON and the Search Relevance Workbench's."""

import json
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any

import pyarrow as pa

from serpmart.errors import DataError
from serpmart.ingest.content import Content, block, open_bytes
from serpmart.offline.roles import JUDGMENTS, Role
from serpmart.offline.trec import numbered_lines

_BLOCK_ROWS = 100_000


def read_document(path: Path) -> Mapping[str, Any] | None:
    """None for a file that is rows: anything but JSON, JSON Lines, or an array."""
    first = next((line.strip() for _, line in numbered_lines(path) if line.strip()), "")
    if not first.startswith("{") or _is_row(first):
        return None
    try:
        with open_bytes(path) as stream:
            document = json.load(stream)
    except json.JSONDecodeError as error:
        raise DataError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except (UnicodeError, RecursionError) as error:
        raise DataError(f"it is not valid JSON in UTF-8: {error}") from None
    return document


def as_content(lists: Mapping[Any, Any], role: Role) -> Content:
    """`{query: {item: number}}` or `{query: [item, ...]}`: a run's items in order, or the relevant ones."""

    def blocks() -> Iterator[pa.Table]:
        queries: list[str] = []
        items: list[str | None] = []
        values: list[str | None] = []
        for query, listed in _workbench_lists(lists) or lists.items():
            pairs = _pairs(query, listed, role)
            queries += [str(query)] * len(pairs)
            items += [None if item is None else str(item) for item, _ in pairs]
            values += [None if value is None else str(value) for _, value in pairs]
            if len(queries) >= _BLOCK_ROWS:
                yield _block(queries, items, values)
                queries, items, values = [], [], []
        yield _block(queries, items, values)

    return Content(("query", "item_id", role.value), blocks)


def _block(*columns: list) -> pa.Table:
    return block([pa.array(column, pa.string()) for column in columns], len(columns[0]))


def _is_row(line: str) -> bool:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return not _workbench_lists(row) and any(not isinstance(value, dict | list) for value in row.values())


def _pairs(query: object, listed: object, role: Role) -> list[tuple[Any, Any]]:
    if isinstance(listed, Mapping):
        return list(listed.items())
    if (
        isinstance(listed, Iterable)
        and not isinstance(listed, str)
        and (role is JUDGMENTS or not isinstance(listed, Set))
    ):
        pairs = [(item, 1 if role is JUDGMENTS else -place) for place, item in enumerate(listed)]
        if not any(isinstance(item, dict | list | tuple) for item, _ in pairs):
            return pairs
    raise DataError(f"query {query!r} should hold {{item: {role.value}}} or a list of ids, but holds {listed!r:.80}")


def _workbench_lists(document: Mapping[Any, Any]) -> list[tuple[str, dict]]:
    """The Workbench's judgments as they are imported, or as its API returns them inside a search response."""
    try:
        if isinstance(document.get("hits"), dict) and isinstance(document["hits"].get("hits"), list):
            return [pair for hit in document["hits"]["hits"] for pair in _workbench_lists(hit["_source"])]
        return [
            (judged["query"], {rating["docId"]: rating["rating"] for rating in judged["ratings"]})
            for judged in document.get("judgmentRatings", [])
        ]
    except (KeyError, TypeError, AttributeError):
        raise DataError("each of judgmentRatings should have a query, and ratings with a docId and a rating") from None
