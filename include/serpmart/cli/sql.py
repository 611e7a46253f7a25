import sys
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from serpmart.base.errors import UsageError
from serpmart.cli.options import WorkspaceFolder

_SHOWN_ROWS = 1000
_UNLIMITED_WIDTH = 1_000_000


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"
    XLSX = "xlsx"


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB SQL. Try: show tables")],
    folder: WorkspaceFolder = Path(),
    form: Annotated[Format | None, typer.Option("--format", help="By default the file's suffix, else table.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", dir_okay=False)] = None,
) -> None:
    """Query the published tables, and print the result or save it."""
    import duckdb

    from serpmart import warehouse
    from serpmart.engines.sql import literal
    from serpmart.publish import export
    from serpmart.workspace import Workspace

    form = _choose_format(form, output)
    workspace = Workspace.open(folder)
    with TemporaryDirectory() as scratch, warehouse.connect(workspace) as db:
        db.execute(f"set TimeZone = {literal(workspace.settings.timezone)}")
        db.execute(f"set temp_directory = {literal(f'{scratch}/spill')}; set preserve_insertion_order = true")
        # Written aside, so that a query that fails halfway leaves the user's file as it was.
        draft = Path(scratch) / "result"
        try:
            if (result := db.sql(query)) is None:
                return
            if form is Format.TABLE:
                width = None if sys.stdout.isatty() else _UNLIMITED_WIDTH
                result.show(max_rows=_SHOWN_ROWS, max_width=width, max_col_width=width)
                return
            export.WRITERS[form](db, result, draft)
        except duckdb.Error as error:
            raise UsageError(str(error)) from None
        if output is None:
            export.send(draft, sys.stdout.buffer)
        else:
            with output.open("wb") as target:
                export.send(draft, target, marks_encoding=form is Format.CSV)


def _choose_format(form: Format | None, output: Path | None) -> Format:
    if output is None:
        if form in (Format.PARQUET, Format.XLSX):
            raise UsageError(f"--format {form} needs --output FILE.")
        return form or Format.TABLE
    chosen = form or output.suffix.lower().removeprefix(".")
    if chosen == Format.TABLE or chosen not in list(Format):
        raise UsageError("--output needs a file that ends in .csv, .json, .parquet or .xlsx, or such a --format.")
    if not output.parent.is_dir():
        raise UsageError(f"There is no folder {output.parent} to write {output.name} in.")
    return Format(chosen)
