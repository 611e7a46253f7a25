"""Publishing: the lake's Delta tables, `warehouse.duckdb`, the PostgreSQL mirror and other warehouses."""

from serpmart.base.errors import MirrorError
from serpmart.base.tables import Table
from serpmart.publish.destinations import update_destinations
from serpmart.publish.lake import Lake
from serpmart.publish.postgres import URL_VARIABLE, update_mirror
from serpmart.publish.transaction import Publish
from serpmart.workspace import Workspace

__all__ = ["URL_VARIABLE", "Lake", "Publish", "refresh"]


def refresh(workspace: Workspace, tables: dict[str, Table]) -> list[str]:
    """Update the Delta logs, the warehouse, the mirror and the destinations to the last publish. Returns warnings."""
    Lake(workspace).settle(tables)
    failures = update_destinations(workspace)
    try:
        warnings = update_mirror(workspace)
    except MirrorError as error:
        failures.append(str(error))
    if failures:
        raise MirrorError(" ".join(failures))
    return warnings
