"""Building, testing and publishing users' models. Each is built whole, so the order of runs doesn't matter."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from serpmart.base.digests import digest_of
from serpmart.base.errors import DataError, UsageError, format_count, is_full_disk
from serpmart.base.tables import Column, Table, Type
from serpmart.engines.sql import identifier
from serpmart.phrases import Phrases
from serpmart.pipeline.outcome import Outcome
from serpmart.pipeline.own_models.database import models_database
from serpmart.pipeline.own_models.lineage import published_nodes
from serpmart.pipeline.own_models.project import PACKAGE, dbt_project, has_own_models, own_files
from serpmart.pipeline.state import first_day_with_facts
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake, Publish
from serpmart.publish.manifest import Manifest
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from serpmart.engines.duck import DuckEngine

_STATE = "own_models"
_UNPUBLISHED = ("stg_", "int_", "base_")
# Every publish copies these tables into the warehouse's file.
_MOST_ROWS = 10_000_000
_LONGEST_NAME = 63  # PostgreSQL's, in bytes
# DuckDB's types by the lake's. Any other is published as text.
_TYPES: dict[Type, str] = {
    "int": "U?(TINY|SMALL)INT|INTEGER",
    "bigint": "U?(BIG|HUGE)INT|UINTEGER",
    "double": r"DOUBLE|FLOAT|DECIMAL\([\d, ]+\)",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "timestamp": r"TIMESTAMP[\w ]*",
    "list": r"VARCHAR\[\]",
    "map": r"MAP\(VARCHAR, VARCHAR\)",
}


def publish_own_models(workspace: Workspace) -> Outcome:
    """Build the models if anything changed. One that fails, or fails a test, stays as it was published."""
    outcome, lake = Outcome(), Lake(workspace)
    state = lake.state()
    if not state or not (has_own_models(workspace) or _STATE in state):
        return outcome
    sources = _sources_digest(workspace)
    if state.get(_STATE, {}).get("built_from") == digest_of((sources, Manifest.read(workspace.lake).versions())):
        return outcome
    # Under the lock, no `forget` can come between reading a row and publishing it.
    with lake.publishing(lake_tables(workspace.settings)) as publish:
        # For each model made from facts, the first day that had facts then.
        facts_from = publish.state.pop(_STATE, {}).get("facts_from", {})
        wanted = _build(workspace, publish, facts_from, outcome) if has_own_models(workspace) else set()
        first_kept = str(first_day_with_facts(publish.state))
        for table in publish.own_tables:
            if table.name not in wanted:
                publish.withdraw_own(table)
            elif facts_from.get(table.name, first_kept) != first_kept:
                publish.replace_own(table, [])
                outcome.mart_warnings.append(f"{table.name} is emptied, as it held rows past privacy.keep_days.")
        if has_own_models(workspace):
            built_from = None if outcome.failures else digest_of((sources, publish.versions))
            publish.state[_STATE] = {"built_from": built_from, "facts_from": facts_from}
    if outcome.failures:
        outcome.notices.append(Phrases(workspace.settings.alerts.language)("failure.own_models"))
    return outcome


def _sources_digest(workspace: Workspace) -> str:
    """Today is in it, as a model may read the clock or another file."""
    files = [(str(file.relative_to(workspace.root)), file.read_bytes()) for file in own_files(workspace)]
    return digest_of((files, str(datetime.now(workspace.settings.zone).date())))


def _build(workspace: Workspace, publish: Publish, facts_from: dict[str, str], outcome: Outcome) -> set[str]:
    """Publish each model that passes, after those that it reads. Returns the names of all models to publish."""
    with models_database(workspace, publish.scratch, with_own_tables=False) as engine:
        try:
            with dbt_project(workspace, published_nodes(workspace.settings)):
                project = _invoke("parse", publish.scratch, None)
                results = list(_invoke("build", publish.scratch, project))
        except UsageError as error:
            outcome.failures.append(f"No model of yours was built. {error}")
            return {table.name for table in publish.own_tables}
        held, wanted = _held_back(results, outcome), set()
        for model in (result.node for result in results if _is_to_publish(result.node)):
            wanted.add(model.alias)
            lineage = {model.unique_id, *_ancestors(project, model.unique_id)}
            if held & lineage:
                outcome.mart_warnings.append(f"{model.alias} was not updated.")
                continue
            try:
                table, files = _write(engine, workspace, model, publish.scratch / model.unique_id, outcome)
            except DataError as error:
                outcome.failures.append(f"{model.original_file_path}: {error}")
                held.add(model.unique_id)
                continue
            publish.replace_own(table, files)
            facts_from.pop(table.name, None)
            # The text is searched, as a model can also name a fact without `ref`.
            if any("fct_" in node + getattr(project.nodes.get(node), "raw_code", "") for node in lineage):
                facts_from[table.name] = str(first_day_with_facts(publish.state))
    return wanted


def _invoke(command: str, scratch: Path, project: Any) -> Any:
    from dbt.cli.main import dbtRunner

    quiet = ["--log-level", "none", "--no-write-json", "--no-fail-fast", "--target-path", str(scratch / "dbt")]
    outcome = dbtRunner(manifest=project).invoke([command, *quiet])
    if isinstance(outcome.exception, Exception) and not isinstance(outcome.exception, OSError):
        raise UsageError(" ".join(str(outcome.exception).split()))
    if outcome.exception:
        raise outcome.exception
    return outcome.result


def _held_back(results: list[Any], outcome: Outcome) -> set[str]:
    """Report each failure and warning. Returns the models that failed or were skipped, or that a failed test reads."""
    held = set()
    for result in results:
        node, is_test = result.node, result.node.resource_type in ("test", "unit_test")
        found = f"The test {node.name} found {format_count(result.failures or 0, 'wrong row')}."
        if result.status == "warn":
            outcome.mart_warnings.append(found)
        elif result.status == "fail":
            outcome.failures.append(found)
        elif result.status == "error":
            outcome.failures.append(without_cells(" ".join(result.message.split())))
        if result.status in ("fail", "error", "skipped"):
            held |= set(node.depends_on.nodes) if is_test else {node.unique_id}
    return {node for node in held if node.split(".")[1] != PACKAGE}


def without_cells(message: str) -> str:
    """Cut DuckDB's errors about a value. They quote it, and it may be a user's id."""
    advice = "To see the value, run the model with `serpmart dbt`."
    return re.sub(r"((?:Conversion|Invalid Input|Out of Range) Error):.*", rf"\1. {advice}", message)


def _is_to_publish(node: Any) -> bool:
    return node.resource_type == "model" and node.package_name != PACKAGE and not node.name.startswith(_UNPUBLISHED)


def _ancestors(project: Any, unique_id: str) -> Iterator[str]:
    for parent in project.nodes[unique_id].depends_on_nodes if unique_id in project.nodes else ():
        yield from (parent, *_ancestors(project, parent))


def _write(
    engine: "DuckEngine", workspace: Workspace, model: Any, folder: Path, outcome: Outcome
) -> tuple[Table, list[Path]]:
    import duckdb

    if model.alias in lake_tables(workspace.settings) or model.alias.startswith("state_"):
        raise DataError(f"The name {model.alias} is taken by serpmart. Rename the model.")
    if not re.fullmatch(rf"[a-z][a-z0-9_]{{0,{_LONGEST_NAME - 1}}}", model.alias):
        raise DataError(f"Name the model in at most {_LONGEST_NAME} small letters, digits and _.")
    try:
        rows = engine.db.sql(f"from {model.relation_name}")
        columns = tuple(_column(model, name, str(kind)) for name, kind in zip(rows.columns, rows.types, strict=True))
        table = Table(model.alias, model.description, columns, day_column=None)
        engine.write(table, f"from {model.relation_name} limit {_MOST_ROWS + 1}", folder, [])
    except duckdb.Error as error:
        if is_full_disk(error):
            raise
        raise DataError(without_cells(str(error).splitlines()[0])) from None
    files = list(folder.glob("*.parquet"))
    written, numbers = engine.db.sql(engine.scan(table, files)), [c.name for c in columns if c.type == "double"]
    counts = ["count(*)", *(f"count(*) filter (not isfinite({identifier(name)}))" for name in numbers)]
    ((row_count, *odd_counts),) = written.aggregate(", ".join(counts)).fetchall()
    if row_count > _MOST_ROWS:
        raise DataError(f"It has over {_MOST_ROWS:,} rows. Sum them, or start its name with int_ to leave it out.")
    outcome.mart_warnings += [
        f"{table.name}.{name} is NaN or infinite in {format_count(count, 'row')}. Divide by nullif(x, 0)."
        for name, count in zip(numbers, odd_counts, strict=True)
        if count
    ]
    return table, files


def _column(model: Any, name: str, duckdb_type: str) -> Column:
    if not re.fullmatch(r"\w+", name) or len(name.encode()) > _LONGEST_NAME:
        raise DataError(f"Give the column {name} a short name of letters, digits and _, with `as`.")
    kinds = (kind for kind, pattern in _TYPES.items() if re.fullmatch(pattern, duckdb_type))
    return Column(name, next(kinds, "string"), model.columns[name].description if name in model.columns else "")
