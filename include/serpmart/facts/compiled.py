"""The SQL that dbt compiles a stage's models to. It is kept in the user's cache, so a usual night doesn't load dbt."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from serpmart.base.digests import digest_of
from serpmart.facts import dbt
from serpmart.facts.user_cache import cache_file, keep
from serpmart.facts.variables import project_digest


@dataclass(frozen=True)
class Model:
    name: str
    is_table: bool
    sql: str


_MODELS = TypeAdapter(list[Model])


def compiled_models(
    stored: Sequence[str], target: str, variables: Mapping[str, Any], parameters: Mapping[str, Any], scratch: Path
) -> list[Model]:
    """These stored models and those that they are built from, in the order to build them.

    `parameters` are the variables that change every night. dbt gets a placeholder for each of their texts.
    """
    values: list[str] = []
    # The digest keeps a placeholder from matching any text in the variables.
    prefix = f"parameter_{digest_of(variables)}_"

    def placeholders(value: Any) -> Any:
        if isinstance(value, str):
            values.append(value)
            return f"{prefix}{len(values) - 1}"
        if isinstance(value, Mapping):
            return {key: placeholders(part) for key, part in value.items()}
        return [placeholders(part) for part in value]

    models = _kept_or_compiled(stored, target, {**variables, **placeholders(parameters)}, scratch)
    return [
        Model(model.name, model.is_table, re.sub(rf"{prefix}(\d+)", lambda found: values[int(found[1])], model.sql))
        for model in models
    ]


def _kept_or_compiled(stored: Sequence[str], target: str, variables: dict[str, Any], scratch: Path) -> list[Model]:
    key = digest_of((project_digest(), version("dbt-core"), stored, target, variables))
    kept = cache_file(f"{key}.json")
    with suppress(OSError, ValidationError):
        return _MODELS.validate_json(kept.read_bytes())
    selected = dbt.models_of(stored, target)
    command = ["compile", "--no-populate-cache", "--no-introspect", "--indirect-selection", "empty"]
    nodes = {
        run.node.name: run.node for run in dbt.invoke([*command, "--select", *selected], target, scratch, variables)
    }
    models = [Model(name, nodes[name].config.materialized == "table", nodes[name].compiled_code) for name in selected]
    keep(kept, _MODELS.dump_json(models))
    return models
