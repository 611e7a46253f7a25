import sys
import time
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from serpmart.cli.options import WorkspaceFolder, day_option


def run(
    workspace: WorkspaceFolder = Path(),
    first: Annotated[date | None, day_option("--from", "The first day to build, changed or not.")] = None,
    last: Annotated[date | None, day_option("--to", "The last day to build, changed or not.")] = None,
) -> None:
    """Read new logs, then build, audit, measure and publish every day that they touch."""
    started = time.monotonic()
    from serpmart import pipeline
    from serpmart.workspace import Workspace

    def progress(message: str) -> None:
        print(f"{time.monotonic() - started:6.1f} s  {message}", file=sys.stderr, flush=True)

    report = pipeline.run(Workspace.open(workspace), first, last, progress)
    print(report.summary())
    if not report.is_ok:
        raise typer.Exit(1)
