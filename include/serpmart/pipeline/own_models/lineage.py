"""Our models and marts as the nodes of a dbt package, for users' models to `ref` and for dbt's docs to show."""

from collections.abc import Sequence
from dataclasses import dataclass

from serpmart.audit import QUALITY_TABLE
from serpmart.base.tables import Column
from serpmart.config import Settings
from serpmart.facts import dbt
from serpmart.marts.queries import is_intermediate, queries, upstream
from serpmart.offline.tables import OFFLINE_QUERY, UNJUDGED
from serpmart.pipeline.catalog import all_marts
from serpmart.pipeline.tables import DAY_STATUS, lake_tables
from serpmart.storage.reference import REFERENCE_TABLES

_COLLECTIONS = {"judgments": "The stored relevance judgments.", "runs": "The stored rankings of offline systems."}
# What is read without a `ref`.
_UNDECLARED_READS = {
    QUALITY_TABLE.name: ["fct_serp", "run_event_type", "run_row_count"],
    DAY_STATUS.name: [QUALITY_TABLE.name],
    OFFLINE_QUERY.name: list(_COLLECTIONS),
    UNJUDGED.name: list(_COLLECTIONS),
}


@dataclass(frozen=True)
class Node:
    name: str
    description: str
    columns: Sequence[Column] = ()
    reads: Sequence[str] = ()
    code: str = ""
    is_source: bool = False


def published_nodes(settings: Settings) -> list[Node]:
    """The tables that users' models can read, without what they are built from."""
    return [Node(t.name, t.description, t.columns) for t in lake_tables(settings).values() if t.is_public]


def all_nodes(settings: Settings) -> list[Node]:
    """Every step from the logs to the marts."""
    project, tables = dbt.manifest("duckdb"), lake_tables(settings)
    nodes = {source.name: Node(source.name, source.description, is_source=True) for source in project.sources.values()}
    nodes |= {name: Node(name, t.description, t.columns, is_source=True) for name, t in REFERENCE_TABLES.items()}
    nodes |= {name: Node(name, description, is_source=True) for name, description in _COLLECTIONS.items()}
    for model in project.nodes.values():
        if model.resource_type == "model":
            columns = tables[model.name].columns if model.name in tables else ()
            reads = [unique_id.rpartition(".")[2] for unique_id in model.depends_on.nodes]
            nodes[model.name] = Node(model.name, model.description, columns, reads, model.raw_code)
    read_by_marts = {name: set(reads) for name, reads in _UNDECLARED_READS.items()}
    for mart in all_marts(settings):
        name = mart.table.name
        found = upstream([*mart.reads, *(queries()[name].reads if name in queries() else ())])
        read_by_marts.setdefault(name, set()).update(read for read in found - {name} if not is_intermediate(read))
    for name, read in read_by_marts.items():
        code = queries()[name].text if name in queries() else "-- Computed in Python."
        nodes[name] = Node(name, tables[name].description, tables[name].columns, sorted(read), code)
    return list(nodes.values())
