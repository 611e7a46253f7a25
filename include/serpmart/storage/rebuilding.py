"""Making a ledger from the raw files alone: the last resort when it has no good copy and no backup."""

from serpmart.base.durable import is_readable_parquet
from serpmart.storage.ledger import REJECTS, Ledger
from serpmart.storage.raw_store import database, read_files, record_files
from serpmart.workspace import Workspace

# No file is this large, so none is mistaken for a grown version of a delivery whose size is unknown.
_UNKNOWN_SIZE = 2**62


def rebuild_ledger(workspace: Workspace) -> None:
    """Add the raw files that are missing from the ledger. An older ledger's forgotten users and retractions stay."""
    ledger = Ledger(workspace)
    with workspace.lock("ingest"), database(workspace) as db, ledger.file.starting_again() as book:
        retired = {ledger.folder / path for (path,) in book.execute("select path from retired")}
        known = {ledger.folder / path for (path,) in book.execute("select path from file")}
        found = {file for file in ledger.folder.glob("raw/*/*.parquet") if is_readable_parquet(file)} - retired
        replaced = set()
        if logs := sorted(file for file in found if file.parent.name != REJECTS):
            rows = read_files(logs)
            # Rows are taken out of a file by writing the rest to a new one, so the smaller of two is the newer.
            names = db.execute(f"""
                with sized as (select filename, row_id, count(*) over (partition by filename) as size from {rows})
                select distinct parse_filename(filename) from sized
                qualify size > min(size) over (partition by parse_dirpath(filename), row_id)""").fetchall()
            replaced = {file for file in logs if (file.name,) in names}
            [(next_row_id,)] = db.execute(f"select coalesce(max(row_id) + 1, 0) from {rows}").fetchall()
            book.execute("update counter set rows = max(rows, ?)", [next_row_id])
        for file in sorted(replaced | (found - known)):
            place = file.relative_to(ledger.folder).as_posix()
            if file in replaced:
                book.execute("delete from file where path = ?", [place])
                book.execute("replace into retired values (?, 0)", [place])
            elif db.execute(f"from {read_files([file])} limit 1").fetchall():
                record_files(ledger, db, book, file.parent.name, [place])
        book.execute(f"""
            insert or ignore into delivery (id, name, size, settings, rows_read, rows_rejected)
            select delivery_id, 'recovered/' || delivery_id, {_UNKNOWN_SIZE}, '', sum(holding.rows),
                sum(holding.rows * (input = '{REJECTS}'))
            from holding join file using (path) group by delivery_id""")
