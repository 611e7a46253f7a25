"""Publishing: the lake's Delta tables, `warehouse.duckdb` and the PostgreSQL mirror."""

from serpmart.base.tables import Table
from serpmart.publish.lake import Lake
from serpmart.publish.postgres import URL_VARIABLE, update_mirror
from serpmart.publish.transaction import Publish
from serpmart.workspace import Workspace

__all__ = ["URL_VARIABLE", "Lake", "Publish", "refresh"]


def refresh(workspace: Workspace, tables: dict[str, Table]) -> list[str]:
    """Update the Delta logs, the warehouse and the mirror to the last publish. Returns warnings."""
    Lake(workspace).settle(tables)
    return update_mirror(workspace)
