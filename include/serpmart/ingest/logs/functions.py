"""Python functions that DuckDB calls on batches of values. Each runs once for each distinct value."""

import json
from collections.abc import Callable
from functools import lru_cache

import duckdb
import pyarrow as pa

from serpmart.base.currencies import one_currency
from serpmart.base.queries import normalize_query

_UNNAMED_EXPERIMENT = "default"


def install(db: duckdb.DuckDBPyConnection) -> None:
    def define(name: str, function: Callable[[pa.ChunkedArray], pa.Array], returns: str) -> None:
        db.create_function(name, function, ["varchar"], returns, type="arrow", null_handling="special")  # type: ignore[call-overload]

    define("normal_query", _on_distinct(normalize_query), "varchar")
    define("normal_filters", _on_distinct(_normal_filters), "varchar")
    define("one_currency", _on_distinct(one_currency), "varchar")
    define("experiments_json", _on_distinct(_experiments_json), "varchar")


def _on_distinct(function: Callable[[str], str | None]) -> Callable[[pa.ChunkedArray], pa.Array]:
    cached = lru_cache(200_000)(function)

    def apply(values: pa.ChunkedArray) -> pa.Array:
        coded = values.combine_chunks().dictionary_encode()
        return pa.array(list(map(cached, coded.dictionary.to_pylist())), pa.string()).take(coded.indices)

    return apply


def _normal_filters(text: str) -> str | None:
    """JSON with keys and chosen values sorted and unset filters dropped; other text with its `&` parts sorted."""
    try:
        filters = _sorted(json.loads(text))
    except (ValueError, RecursionError):
        return "&".join(sorted(text.split("&")))
    if not isinstance(filters, dict | list):
        return None if filters is None else text
    return json.dumps(filters, ensure_ascii=False, sort_keys=True, separators=(",", ":")) if filters else None


def _sorted(value: object) -> object:
    if isinstance(value, dict):
        inner = {key: _sorted(one) for key, one in value.items()}
        return {key: one for key, one in inner.items() if one not in (None, "", [], {})}
    if isinstance(value, list):
        # A pair of numbers is a range, whose order matters.
        return sorted(value) if all(isinstance(one, str) for one in value) else list(map(_sorted, value))
    return value


def _experiments_json(pair: str) -> str | None:
    """A JSON object from `[experiment, variant]`: two names, two lists, or one object. None if they don't pair up."""
    try:
        names, variants = map(_names, json.loads(pair))
    except (ValueError, RecursionError):
        return None
    if isinstance(names, dict):
        arms = {name: variant for name, variant in names.items() if variant not in (None, "")}
    elif isinstance(variants, dict):
        return None
    else:
        names = names or [_UNNAMED_EXPERIMENT] * len(variants)
        variants = variants or [None] * len(names)
        arms = dict(zip(map(_label, names), variants, strict=False))
        if not len(arms) == len(names) == len(variants):
            return None
    return json.dumps({name: None if arms[name] is None else _label(arms[name]) for name in sorted(arms)})


def _names(text: str | None) -> list | dict:
    if text and text.startswith(("[", "{")):
        return json.loads(text)
    return text.split("|") if text else []


def _label(value: object) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value)
