import sys
from pathlib import Path
from typing import Annotated

import typer

from serpmart.base.errors import UsageError
from serpmart.base.periods import Period
from serpmart.cli.options import WorkspaceFolder, period_option


def queries(
    folder: WorkspaceFolder = Path(),
    size: Annotated[int, typer.Option(metavar="N", min=3, max=100_000, help="How many queries to draw.")] = 300,
    period: Annotated[
        Period | None, period_option("--date", "The days to draw from. By default the latest 28.")
    ] = None,
    surface: Annotated[str, typer.Option(metavar="NAME", help="The search box whose queries to draw.")] = "search",
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Another seed gives another sample.")] = 0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", dir_okay=False, help="A .csv, .parquet, .json or .xlsx file."),
    ] = None,
) -> None:
    """Draw a weighted sample of the queries that users typed, for `replay` and `evaluate --weights`."""
    from serpmart import warehouse
    from serpmart.offline.files import TABLE_SUFFIXES, check_folder, write_table
    from serpmart.offline.sampling import sample_queries
    from serpmart.workspace import Workspace

    if output:
        if output.suffix.lower() not in TABLE_SUFFIXES:
            raise UsageError(f"Give {output.name} one of the endings {', '.join(TABLE_SUFFIXES)}.")
        check_folder(output)
    with warehouse.connect(Workspace.open(folder)) as db:
        sample = sample_queries(db, surface, period, size, seed)
        write_table(db, sample.rows, output)
    print(sample.summary, file=sys.stderr)
