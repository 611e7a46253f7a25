"""The rejected rows of every input, for a user to look at."""

import duckdb

from serpmart.storage.ledger import REJECTS, Ledger
from serpmart.storage.raw_store import read_files
from serpmart.storage.reference.store import INPUTS, open_store
from serpmart.workspace import Workspace


def view_rejects(workspace: Workspace, db: duckdb.DuckDBPyConnection) -> None:
    """Make the view `rejects`, with the columns file, reason and row_text."""
    columns = "file, reason, row_text"
    db.execute("create temp table of_reference (file varchar, reason varchar, row_text varchar)")
    # Copy these few rows, because their files may be deleted once the store is closed.
    with open_store(workspace) as store:
        if files := [store.folder / file for name in INPUTS for file in store.shelf(name).rejects.values()]:
            db.execute(f"insert into of_reference select {columns} from {read_files(files)}")
    files = Ledger(workspace).files(REJECTS)
    of_logs = f"union all select {columns} from {read_files(files)}"
    db.execute(f"create temp view rejects as from of_reference {of_logs if files else ''}")
