"""The temporary database in which dbt builds users' models."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from serpmart.engines.sql import literal
from serpmart.facts.dbt import lent_to_dbt
from serpmart.pipeline.tables import lake_tables
from serpmart.publish.manifest import Manifest
from serpmart.publish.scan import open_duck, scan
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from serpmart.engines.duck import DuckEngine


@contextmanager
def models_database(workspace: Workspace, scratch: Path, with_own_tables: bool) -> Iterator["DuckEngine"]:
    """Lend dbt a database that has a view of each published table. Times are on the workspace's clock."""
    published = {stored.table.name: stored for stored in Manifest.read(workspace.lake).public()}
    with open_duck(workspace, scratch) as engine, lent_to_dbt(engine):
        zone = literal(workspace.settings.timezone)
        engine.db.execute(f"set global TimeZone = {zone}; set global preserve_insertion_order = true")
        for name, table in lake_tables(workspace.settings).items():
            if table.is_public and name not in published:
                engine.attach(table, [])
        for name, stored in published.items():
            if with_own_tables or not stored.is_own:
                engine.view(name, scan(engine, workspace.lake, stored))
        yield engine
