"""Daily search and recommendation quality marts from your own logs."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that a service calling `interleave` imports nothing heavy.
_HOMES = {
    "compare": "serpmart.offline.api",
    "evaluate": "serpmart.offline.api",
    "interleave": "serpmart.experiments.interleaving",
}
__all__ = ["compare", "evaluate", "interleave"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'serpmart' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
