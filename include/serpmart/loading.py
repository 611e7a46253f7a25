"""Loading dbt and Great Expectations, which takes seconds, in less time and while the engine is at work."""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib import import_module


@contextmanager
def long_lived() -> Iterator[None]:
    """What is loaded in here stays for good, so the garbage collector needn't search it, now or later."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


@contextmanager
def in_background(load: Callable[[], object]) -> Iterator[Callable[[], None]]:
    """Gives a function that starts `load`, once; leaving waits for it. If it fails, so will the step that needs it."""
    with ThreadPoolExecutor(1) as thread:

        @cache
        def start() -> None:
            # Both threads need it, and two that import one package at once can deadlock.
            import_module("pandas")
            thread.submit(load)

        yield start
