import sys
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from serpmart.base.periods import Period
from serpmart.cli.options import WorkspaceFolder, period_option

_DEFAULT_DAYS = 28


def synonyms(
    folder: WorkspaceFolder = Path(),
    period: Annotated[
        Period | None, period_option("--date", f"A day or a period. By default the latest {_DEFAULT_DAYS} days.")
    ] = None,
    surface: Annotated[str | None, typer.Option(metavar="NAME", help="By default search, else the busiest.")] = None,
    top: Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="The most lines.")] = 200,
) -> None:
    """Print users' commonest corrections as synonym candidates, for Solr, Elasticsearch or OpenSearch."""
    from serpmart import warehouse
    from serpmart.explain import work
    from serpmart.explain.choosing import choose_surface, latest_period
    from serpmart.workspace import Workspace

    with warehouse.connect(Workspace.open(folder)) as db:
        if period is None:
            last = latest_period(db).last
            period = Period(last - timedelta(days=_DEFAULT_DAYS - 1), last)
        rows = work.corrections(db, period, choose_surface(db, surface, period), top)
    sys.stdout.write(work.synonyms(rows))
    if not rows:
        print(f"No correction was made often enough in {period}.", file=sys.stderr)
