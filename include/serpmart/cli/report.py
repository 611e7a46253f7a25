from pathlib import Path
from typing import Annotated

import typer

from serpmart.base.periods import Period
from serpmart.base.tables import Language
from serpmart.cli.options import WorkspaceFolder, period_option


def report(
    workspace: WorkspaceFolder = Path(),
    period: Annotated[
        Period | None,
        period_option("--date", "2026-12-01, 2026-12-01..2026-12-07, 2026-W49 or 2026-12. By default the latest day."),
    ] = None,
    against: Annotated[
        Period | None, period_option("--against", "The period to compare with. By default the one before.")
    ] = None,
    surface: Annotated[str | None, typer.Option(metavar="NAME", help="Report on this surface alone.")] = None,
    segment: Annotated[
        str | None, typer.Option(metavar="NAME=VALUE", help="Report on one segment, such as device=mobile.")
    ] = None,
    language: Annotated[Language | None, typer.Option(help="By default report.language in serpmart.yml.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write this file, and none in reports/.")
    ] = None,
) -> None:
    """Write the report of a day or a period, one HTML file: what moved, why, and what to fix first."""
    from serpmart.report import write_report
    from serpmart.workspace import Workspace

    name, equals, value = (segment or "").partition("=")
    if segment is not None and not (name and equals):
        raise typer.BadParameter("Give a name and a value, such as device=mobile.", param_hint="--segment")
    chosen = (name, value) if segment else None
    print(
        write_report(
            Workspace.open(workspace), period, language, output, against=against, surface=surface, segment=chosen
        )
    )
