"""Running the dbt project inside this process."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from serpmart.base.loading import once_per_engine
from serpmart.base.resources import shipped

_PARSE_CACHE = "partial_parse.msgpack"


def invoke(command: list[str], target: str, scratch: Path, variables: dict[str, Any]) -> Any:
    """Variables are read as models compile, so one parse serves every chunk."""
    return _invoke([*command, "--vars", json.dumps(variables, ensure_ascii=False)], target, scratch, manifest(target))


@once_per_engine
def manifest(target: str) -> Any:
    """The parsed project. dbt's own parse cache is kept between processes, which saves about three seconds."""
    kept = user_cache_path("serpmart") / f"{target}-{_PARSE_CACHE}"
    with tempfile.TemporaryDirectory(prefix="serpmart-") as scratch:
        parsed = _invoke(["parse", *_cache_option(kept)], target, Path(scratch), None)
        _keep(Path(scratch) / _PARSE_CACHE, kept)
    return parsed


def _cache_option(kept: Path) -> list[str]:
    return ["--partial-parse-file-path", str(kept)] if kept.exists() else []


def _keep(written: Path, kept: Path) -> None:
    arriving = kept.with_suffix(f".{os.getpid()}")
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(written, arriving)
        arriving.replace(kept)
    except OSError:
        # Nothing new was parsed, or the home folder is read-only.
        return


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
