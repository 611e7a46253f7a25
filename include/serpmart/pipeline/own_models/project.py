"""A temporary dbt project: the workspace's files, with our tables as the package `serpmart`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict

from serpmart.base.resources import shipped
from serpmart.config.base import load_yaml
from serpmart.pipeline.own_models.lineage import Node
from serpmart.workspace import Workspace

PACKAGE = "serpmart"
_LINKED = ("models", "tests", "macros", "seeds", "analyses", "packages.yml")
_INSTALLED = "dbt_packages"
_MACROS = """
{# serpmart builds these tables itself, and gives dbt a view of each. #}
{% materialization serpmart, default %}
    {% call noop_statement('main', 'BUILT BY SERPMART') %}{% endcall %}
    {{ return({'relations': []}) }}
{% endmaterialization %}

{% macro generate_schema_name(custom_schema_name, node) %}{{ target.schema }}{% endmacro %}
"""


class _ProjectFile(BaseModel):
    model_config = ConfigDict(extra="allow")

    name: str = "workspace"


def has_own_models(workspace: Workspace) -> bool:
    return any(file for folder in ("models", "tests") for file in (workspace.root / folder).rglob("*.sql"))


def own_files(workspace: Workspace) -> list[Path]:
    places = [workspace.root / name for name in (*_LINKED, "dbt_project.yml", _INSTALLED)]
    return sorted(file for place in places for file in (place, *place.rglob("*")) if file.is_file())


@contextmanager
def dbt_project(workspace: Workspace, nodes: Sequence[Node], is_installing: bool = False) -> Iterator[None]:
    """Have dbt use the workspace's project during the block. `is_installing` lets `dbt deps` write to the workspace."""
    own_file = workspace.root / "dbt_project.yml"
    own = load_yaml(own_file, _ProjectFile) if own_file.exists() else _ProjectFile()
    with TemporaryDirectory(prefix="serpmart-") as scratch:
        root = Path(scratch)
        _write_package(root / _INSTALLED / PACKAGE, nodes)
        for path in (*(workspace.root / name for name in _LINKED), *workspace.root.glob(f"{_INSTALLED}/*")):
            if path.exists():
                (root / path.relative_to(workspace.root)).symlink_to(path)
        config = {key: value for key, value in own.model_dump().items() if not key.endswith(("-path", "-paths"))}
        installed = workspace.root / _INSTALLED if is_installing else _INSTALLED
        _write(root / "dbt_project.yml", config | {"profile": PACKAGE, "packages-install-path": str(installed)})
        selector = {"name": "own", "default": True, "definition": f"package:{own.name}"}
        _write(root / "selectors.yml", {"selectors": [selector]})
        with _dbt_options(
            project_dir=root,
            profiles_dir=shipped("dbt_project"),
            profile=PACKAGE,
            target="duckdb",
            target_path=workspace.root / "target",
            log_path=root,
            log_level_file="none",
            partial_parse=False,
            send_anonymous_usage_stats=False,
        ):
            yield


@contextmanager
def _dbt_options(**options: object) -> Iterator[None]:
    """Set options in the environment, where every dbt command reads them. Those of another project are overridden."""
    before = os.environ.copy()
    for name, value in options.items():
        os.environ[f"DBT_{name.upper()}"] = os.environ[f"DBT_ENGINE_{name.upper()}"] = str(value)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def _write_package(folder: Path, nodes: Sequence[Node]) -> None:
    for part in ("models", "macros"):
        (folder / part).mkdir(parents=True)
    _write(folder / "dbt_project.yml", {"name": PACKAGE, "models": {PACKAGE: {"+materialized": PACKAGE}}})
    (folder / "macros" / "serpmart.sql").write_text(_MACROS)
    models, sources = [node for node in nodes if not node.is_source], [node for node in nodes if node.is_source]
    calls = {node.name: f"ref('{node.name}')" for node in models}
    calls |= {node.name: f"source('stored', '{node.name}')" for node in sources}
    for node in models:
        reads = "".join(f"-- depends_on: {{{{ {calls[name]} }}}}\n" for name in node.reads)
        (folder / "models" / f"{node.name}.sql").write_text(reads + _as_text(node.code), encoding="utf-8")
    stored = {"name": "stored", "schema": "main", "tables": list(map(_properties, sources))}
    _write(folder / "models" / "serpmart.yml", {"models": list(map(_properties, models)), "sources": [stored]})


def _properties(node: Node) -> dict[str, Any]:
    columns = [{"name": c.name, "data_type": c.type, "description": _as_text(c.description)} for c in node.columns]
    return {"name": node.name, "description": _as_text(node.description), "columns": columns}


def _as_text(text: str) -> str:
    """Keep dbt from reading a text as a template."""
    return f"{{% raw %}}{text}{{% endraw %}}" if "{" in text else text


def _write(file: Path, content: dict[str, Any]) -> None:
    file.write_text(yaml.dump(content, Dumper=yaml.CSafeDumper), encoding="utf-8")
