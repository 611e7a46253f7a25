"""Reading an engine's answer: its items in order, or why it doesn't count."""

from typing import Any

from serpmart.offline.replay.system import System

MOST_ITEMS = 10_000
# Engines answer 200 OK with these set, when they have searched only a part of the index.
_SIGNS_OF_FAILURE = (
    *("timed_out", "_shards.failed", "_clusters.partial", "_clusters.skipped"),  # OpenSearch and Elasticsearch
    "responseHeader.partialResults",  # Solr
    *("hits.*._rankingScoreDetails.skipped", "remoteErrors"),  # Meilisearch
    "search_cutoff",  # Typesense
    "timeoutHits",  # Algolia
    "root.errors",  # Vespa, as are the next
    *(f"root.coverage.degraded.{cause}" for cause in ("timeout", "adaptive-timeout", "non-ideal-state")),
    *("error", "errors"),
)


class AnswerError(Exception):
    """The text holds nothing from the answer. It `may_pass` if another try could succeed."""

    def __init__(self, cause: str, *, may_pass: bool = False, wait_seconds: float | None = None) -> None:
        super().__init__(cause)
        self.may_pass, self.wait_seconds = may_pass, wait_seconds


def items_of(answer: Any, system: System) -> list[str]:
    for path in (*_SIGNS_OF_FAILURE, *system.failed_if):
        if any(_values(answer, path)):
            raise AnswerError(f"the answer is partial or failed: it has {path}", may_pass=True)
    # A shard that no node holds is not counted as failed.
    if _values(answer, "_shards.successful") != _values(answer, "_shards.total"):
        raise AnswerError("the answer is partial: not every shard was searched", may_pass=True)
    before, _, after = (part.strip(".") for part in system.items.partition("*"))
    listed = next(iter(_values(answer, before)), None)
    totals = _values(answer, system.total) if system.total else []
    if not listed and totals == [0]:
        return []
    if not isinstance(listed, list):
        raise AnswerError(f"the answer has no list at {before or 'its top'}. Check `items`")
    if not listed and totals:
        raise AnswerError(f"the answer lists no items, but {system.total} is not 0", may_pass=True)
    if len(listed) > MOST_ITEMS:
        raise AnswerError(f"the answer has over {MOST_ITEMS:,} items. Ask for fewer")
    return [_item_id(_values(hit, after), after) for hit in listed]


def _item_id(found: list[Any], path: str) -> str:
    value = found[0] if found else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise AnswerError(f"a result has no id{f' at {path}' * bool(path)}. Check `items`")
    return str(value).encode(errors="replace").decode()


def _values(answer: Any, path: str) -> list[Any]:
    """The values at a path of keys, list positions and `*`, which is every element of a list."""
    found = [answer]
    for step in filter(None, path.split(".")):
        found = [child for value in found for child in _children(value, step)]
    return found


def _children(value: Any, step: str) -> list[Any]:
    if isinstance(value, list):
        return value if step == "*" else value[int(step) : int(step) + 1] if step.isdecimal() else []
    return [value[step]] if isinstance(value, dict) and step in value else []
