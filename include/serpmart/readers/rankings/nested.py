"""Judgments and runs as nested objects: Python dicts, ranx's JSON and the Search Relevance Workbench's."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any

import pyarrow as pa

from serpmart.base.errors import DataError
from serpmart.readers.content import HEAD_BYTES, Content, block
from serpmart.readers.rankings.roles import JUDGMENTS, Role
from serpmart.readers.rankings.trec import numbered_lines

_BLOCK_ROWS = 100_000
_RATINGS = re.compile(rb'"ratings"\s*:\s*\[\s*\{[^{}]*"docId"')
# The Workbench joins a reference answer to its query with a bare `#`. In `c# book` or `#10 envelope` it is text.
_REFERENCE_ANSWER = re.compile(r"(?<=\S)#\S.*", re.DOTALL)


def read_document(path: Path) -> Mapping[str, Any] | None:
    """Parse a file that is one JSON document. None for a table, JSON Lines, or any array but the Workbench's."""
    first = next((line.strip() for _, line in numbered_lines(path) if line.strip()), "")
    with path.open("rb") as stream:
        is_ratings = first.startswith("[") and _RATINGS.search(stream.read(HEAD_BYTES))
    if not is_ratings and (not first.startswith("{") or _is_row(first)):
        return None
    try:
        document = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise DataError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except (UnicodeError, RecursionError):
        raise DataError("it is not valid JSON in UTF-8") from None
    return {"judgmentRatings": document} if is_ratings else document


def as_content(lists: Mapping[Any, Any], role: Role) -> Content:
    """Rows from `{query: {item: number}}` or `{query: [item, ...]}`. A list is a ranking, or the relevant items."""
    judged = _workbench_lists(lists)
    # A query that loses its reference answer keeps its whole text as an id, so that a run may use either.
    texts = _without_answers({str(query) for query, _ in judged})

    def blocks() -> Iterator[pa.Table]:
        queries: list[str] = []
        items: list[str | None] = []
        values: list[str | None] = []

        def full_block() -> pa.Table:
            names = [[texts.get(query, query) for query in queries], queries] if texts else [queries]
            return block([pa.array(column, pa.string()) for column in (*names, items, values)], len(items))

        for number, (query, listed) in enumerate(judged or lists.items(), 1):
            pairs = _pairs(number, listed, role)
            queries += [str(query)] * len(pairs)
            items += [None if item is None else str(item) for item, _ in pairs]
            values += [None if value is None else str(value) for _, value in pairs]
            if len(queries) >= _BLOCK_ROWS:
                yield full_block()
                queries, items, values = [], [], []
        yield full_block()

    return Content(("query", *["query_id"] * bool(texts), "item_id", role.value), blocks)


def _without_answers(queries: set[str]) -> dict[str, str]:
    """The text of each query that has a reference answer. Queries that differ only after the `#` stay whole."""
    texts = {query: _REFERENCE_ANSWER.sub("", query) for query in queries}
    uses = Counter(texts.values())
    return {query: text for query, text in texts.items() if text != query and uses[text] == 1}


def _is_row(line: str) -> bool:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return False
    return not _workbench_lists(row) and any(not isinstance(value, dict | list) for value in row.values())


def _pairs(number: int, listed: object, role: Role) -> list[tuple[Any, Any]]:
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
    raise DataError(f"query number {number} should hold {{item: {role.value}}} or a list of ids")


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
