"""Running the dbt project inside this process."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from serpmart.base.loading import once_per_engine
from serpmart.base.resources import shipped
from serpmart.engines import Engine
from serpmart.facts.user_cache import cache_file, keep
from serpmart.storage.fact_tables import stored_models

_PARSE_CACHE = "partial_parse.msgpack"


def invoke(command: list[str], target: str, scratch: Path, variables: dict[str, Any]) -> Any:
    """Variables are read as models compile, so one parse serves every chunk."""
    return _invoke([*command, "--vars", json.dumps(variables, ensure_ascii=False)], target, scratch, manifest(target))


def models_of(stored: Sequence[str], target: str) -> list[str]:
    """These stored models and those that they are built from, back to the other stored ones, in the order to build."""
    nodes, earlier = _nodes(target), stored_models().keys() - set(stored)
    names, refs = list(stored), {}
    for name in names:
        refs[name] = sorted({ref.name for ref in nodes[name].refs} - earlier)
        names += [ref for ref in refs[name] if ref not in names]
    return list(TopologicalSorter(refs).static_order())


def _nodes(target: str) -> dict[str, Any]:
    return {node.name: node for node in manifest(target).nodes.values()}


@contextmanager
def lent_to_dbt(engine: Engine) -> Iterator[None]:
    """Have dbt work in the engine's own DuckDB database."""
    from serpmart.facts.dbt_plugin import Plugin

    Plugin.lent = getattr(engine, "db", None)
    try:
        yield
    finally:
        Plugin.lent = None


@once_per_engine
def manifest(target: str) -> Any:
    """The parsed project. dbt's own parse cache is kept between processes, which saves about three seconds."""
    _skip_repeated_setup()
    kept = cache_file(f"{target}-{_PARSE_CACHE}")
    with tempfile.TemporaryDirectory(prefix="serpmart-") as scratch:
        parsed = _invoke(["parse", *_cache_option(kept)], target, Path(scratch), None)
        with suppress(FileNotFoundError):  # nothing new was parsed
            keep(kept, (Path(scratch) / _PARSE_CACHE).read_bytes())
    return parsed


@cache
def _skip_repeated_setup() -> None:
    """On each command dbt lists every installed module and inspects the call stack. That is half of a stage's setup."""
    from dbt.plugins.manager import PluginManager
    from dbt_common.behavior_flags import BehaviorFlagRendered

    plugins = PluginManager.get_prefixed_modules()
    PluginManager.get_prefixed_modules = lambda: plugins  # type: ignore[method-assign]
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")  # type: ignore[method-assign]


def _cache_option(kept: Path) -> list[str]:
    return ["--partial-parse-file-path", str(kept)] if kept.exists() else []


def _invoke(command: list[str], target: str, scratch: Path, parsed: Any) -> Any:
    from dbt.cli.main import dbtRunner

    project = str(shipped("dbt_project"))
    places = ["--project-dir", project, "--profiles-dir", project, "--target", target]
    places += ["--target-path", str(scratch), "--log-path", str(scratch)]
    quiet = ["--log-level", "none", "--log-level-file", "none", "--no-write-json", "--no-send-anonymous-usage-stats"]
    outcome = dbtRunner(manifest=parsed).invoke([*command, *places, *quiet])
    if outcome.exception:
        raise outcome.exception
    if not outcome.success:
        results: Any = outcome.result
        faults = [result.message for result in results if result.status in ("error", "fail")]
        raise RuntimeError("dbt failed: " + "\n".join(faults))
    return outcome.result
