"""Writing `warehouse.duckdb`. It is never changed in place: a new file takes the old one's name."""

from pathlib import Path

from serpmart.base.durable import swap_in
from serpmart.engines.sql import identifier, literal
from serpmart.publish.manifest import Manifest
from serpmart.publish.scan import open_duck, scan
from serpmart.workspace import Workspace

# The oldest drivers that can open the file. Small blocks keep dozens of tiny tables from taking 256 kB each.
_FILE_OPTIONS = "storage_version 'v1.4.0', block_size 16384, recovery_mode 'no_wal_writes'"


def write_warehouse(workspace: Workspace, manifest: Manifest, scratch: Path) -> None:
    draft = workspace.warehouse.with_name(f".{workspace.warehouse.name}.draft")
    draft.unlink(missing_ok=True)
    with open_duck(workspace, scratch) as engine:
        engine.db.execute(f"attach {literal(draft)} as draft ({_FILE_OPTIONS}); use draft; begin")
        for stored in manifest.public():
            table, rows = stored.table, scan(engine, workspace.lake, stored)
            kind, name = "view" if table.is_partitioned else "table", identifier(table.name)
            if kind == "table" and table.key:
                rows += f" order by {', '.join(map(identifier, table.key))}"
            statements = [
                f"create {kind} {name} as {rows}",
                f"comment on {kind} {name} is {literal(table.description)}",
                *(f"comment on column {name}.{identifier(c.name)} is {literal(c.description)}" for c in table.columns),
            ]
            engine.db.execute(";".join(statements))
        # Closing would checkpoint too, but would not report a full disk.
        engine.db.execute("commit; checkpoint draft")
    # A client that opened the old file for writing may have left a log, which must not be replayed onto the new one.
    Path(f"{workspace.warehouse}.wal").unlink(missing_ok=True)
    swap_in(draft, workspace.warehouse)
