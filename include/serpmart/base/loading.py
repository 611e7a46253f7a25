"""Ways to spend less time importing dbt and Great Expectations."""

import gc
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, wraps
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from threading import Lock
from typing import Any, TypeVar

_Loaded = TypeVar("_Loaded")
# After each query, the main thread waits this long for Python's interpreter lock. The default is ten times as long.
_SWITCH_SECONDS = 0.0005


def once_per_engine(load: Callable[[str], _Loaded]) -> Callable[[str], _Loaded]:
    """Run `load` once for each engine's name. A second caller waits for the first.

    The garbage collector is off meanwhile, and skips the loaded objects afterwards, as they are never freed.
    """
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
    """Make `from package import part` load nothing until the part is used."""
    name = f"{package}.{part}"
    if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(sys.modules[package], part, module)


def defer_init(package: str, **known: Any) -> None:
    """Let a package's modules be imported without its `__init__.py`, which runs when a name from it is first used.

    The `known` names can be used without running it.
    """
    if package in sys.modules or not (spec := find_spec(package)) or not (loader := spec.loader):
        return
    module = sys.modules[package] = module_from_spec(spec)

    def run_init(name: str) -> Any:
        del vars(module)["__getattr__"]
        loader.exec_module(module)
        return getattr(module, name)

    vars(module).update(known, __getattr__=run_init)
    parent, _, child = package.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)


@contextmanager
def in_background(*loads: Callable[[], object]) -> Iterator[Callable[[], None]]:
    """Yield a function that starts the loads in a thread, so that they run while DuckDB works.

    A load's error is ignored here. The step that needs the library raises it again.
    """
    usual_switch = sys.getswitchinterval()
    thread = ThreadPoolExecutor(1)

    @cache
    def start() -> None:
        # Both threads need pandas, and two threads that import one package at once can deadlock.
        import_module("pandas")
        sys.setswitchinterval(_SWITCH_SECONDS)
        for load in loads:
            thread.submit(load)

    try:
        yield start
    finally:
        thread.shutdown(cancel_futures=True)
        sys.setswitchinterval(usual_switch)
