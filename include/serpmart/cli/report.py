from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from serpmart.base.tables import Language
from serpmart.cli.options import WorkspaceFolder, day_option


def report(
    workspace: WorkspaceFolder = Path(),
    day: Annotated[date | None, day_option("--date", "The day to report on. By default the latest.")] = None,
    language: Annotated[Language | None, typer.Option(help="By default report.language in serpmart.yml.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write this file, and none in reports/.")
    ] = None,
) -> None:
    """Write the morning report, one HTML file: what moved, why, and what to fix first."""
    from serpmart.report import write_report
    from serpmart.workspace import Workspace

    print(write_report(Workspace.open(workspace), day, language, output))
