"""Loading dbt and Great Expectations, which takes seconds, in less time and while the engine is at work."""

import gc
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, wraps
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from threading import Lock
from typing import TypeVar

_Loaded = TypeVar("_Loaded")
# The thread that feeds the engine waits this long for Python's lock after each query. The default is ten times as long.
_SWITCH_SECONDS = 0.0005


def once_per_engine(load: Callable[[str], _Loaded]) -> Callable[[str], _Loaded]:
    """A second caller waits for the first. What is loaded stays for good, so the garbage collector skips it."""
    lock = Lock()

    @cache
    def long_lived(engine: str) -> _Loaded:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            return load(engine)
        finally:
            gc.freeze()
            if was_enabled:
                gc.enable()

    @wraps(load)
    def loaded(engine: str) -> _Loaded:
        with lock:
            return long_lived(engine)

    return loaded


def import_on_first_use(package: str, part: str) -> None:
    """From now on, `from package import part` loads nothing until the part is used."""
    name = f"{package}.{part}"
    if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(sys.modules[package], part, module)


@contextmanager
def in_background(*loads: Callable[[], object]) -> Iterator[Callable[[], None]]:
    """Gives a function that starts the loads, once and in turn. If one fails, so will the step that needs it."""
    usual_switch = sys.getswitchinterval()
    thread = ThreadPoolExecutor(1)

    @cache
    def start() -> None:
        # Both threads need it, and two that import one package at once can deadlock.
        import_module("pandas")
        sys.setswitchinterval(_SWITCH_SECONDS)
        for load in loads:
            thread.submit(load)

    try:
        yield start
    finally:
        thread.shutdown(cancel_futures=True)
        sys.setswitchinterval(usual_switch)
