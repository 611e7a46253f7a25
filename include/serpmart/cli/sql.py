import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, get_args

import typer

from serpmart.base.errors import UsageError
from serpmart.cli.options import WorkspaceFolder

_SHOWN_ROWS = 1000
_UNLIMITED_WIDTH = 1_000_000

Format = Literal["table", "csv", "json", "parquet", "xlsx"]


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

    chosen = _choose_format(form, output)
    workspace = Workspace.open(folder)
    with TemporaryDirectory() as scratch, warehouse.connect(workspace) as db:
        db.execute(f"set TimeZone = {literal(workspace.settings.timezone)}")
        db.execute(f"set temp_directory = {literal(f'{scratch}/spill')}; set preserve_insertion_order = true")
        try:
            if (result := db.sql(query)) is None:
                return
            if chosen == "table":
                width = None if sys.stdout.isatty() else _UNLIMITED_WIDTH
                result.show(max_rows=_SHOWN_ROWS, max_width=width, max_col_width=width)
            else:
                export.save(db, result, chosen, output)
        except duckdb.Error as error:
            raise UsageError(str(error)) from None


def _choose_format(form: Format | None, output: Path | None) -> str:
    if output is None:
        if form in ("parquet", "xlsx"):
            raise UsageError(f"--format {form} needs --output FILE.")
        return form or "table"
    chosen = form or output.suffix.lower().removeprefix(".")
    if chosen == "table" or chosen not in get_args(Format):
        raise UsageError("--output needs a file that ends in .csv, .json, .parquet or .xlsx, or such a --format.")
    if not output.parent.is_dir():
        raise UsageError(f"There is no folder {output.parent} to write {output.name} in.")
    return chosen
