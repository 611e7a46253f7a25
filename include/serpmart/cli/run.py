import sys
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
    from serpmart import pipeline
    from serpmart.cli.progress import progress_bar, progress_lines
    from serpmart.workspace import Workspace

    with progress_bar() if sys.stderr.isatty() else progress_lines() as show:
        opened = Workspace.open(workspace)
        report = pipeline.run(opened, first, last, show)
    print(report.summary())
    if opened.settings.report.periods:
        from serpmart.report import write_period_reports

        for path in write_period_reports(opened):
            print(f"Report     {path}")
    if not report.is_ok:
        raise typer.Exit(1)
