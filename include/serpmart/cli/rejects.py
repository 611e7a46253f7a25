from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from serpmart.base.errors import UsageError
from serpmart.cli.options import WorkspaceFolder

_EXAMPLE_CHARACTERS = 300


def rejects(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="Only files with this in their path.")] = "",
    folder: WorkspaceFolder = Path(),
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.csv", dir_okay=False, help="Save every row.")
    ] = None,
) -> None:
    """Show the rows that were rejected, by file and reason."""
    from serpmart.engines.duck import connect
    from serpmart.engines.sql import literal
    from serpmart.ingest.inbox import Inbox
    from serpmart.ingest.rejects import view_rejects
    from serpmart.publish import export
    from serpmart.storage.ledger import Ledger
    from serpmart.workspace import Workspace

    if output and (output.suffix.lower() != ".csv" or not output.parent.is_dir()):
        raise UsageError("--output needs a file that ends in .csv, in a folder that exists.")
    workspace = Workspace.open(folder)
    with TemporaryDirectory() as scratch, connect(Path(scratch)) as db:
        view_rejects(workspace, db)
        rows = f"from (from rejects select * replace ('inbox/' || file as file)) where contains(file, {literal(name)})"
        if name and not db.sql(f"{rows} limit 1").fetchall():
            known = Ledger(workspace).names() | {file.name for file in Inbox(workspace).files()}
            if not any(name in f"inbox/{file}" for file in known):
                raise UsageError(f"No file has '{name}' in its path. Leave it out to see every file's rejected rows.")
        if output:
            export.save(db, db.sql(f"{rows} order by all"), "csv", output)
            return
        counts = db.sql(f"select file, reason, count(*), min(row_text) {rows} group by all order by all").fetchall()
    lines = []
    for file, reasons in groupby(counts, key=lambda count: count[0]):
        lines.append(file)
        for _, reason, count, example in reasons:
            lines += [f"{count:>9,}  {reason}", f"{'':11}{(example or '')[:_EXAMPLE_CHARACTERS]}"]
    for line in lines or ["No rows were rejected. serpmart status lists the files that were refused whole."]:
        # A log's control characters must not reach the terminal.
        print("".join(letter if letter.isprintable() else " " for letter in line))
