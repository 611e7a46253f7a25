from pathlib import Path
from typing import Annotated, Literal

import typer

from serpmart.base.periods import Period
from serpmart.cli.options import WorkspaceFolder, period_option


def explain(
    metric: Annotated[str, typer.Argument(metavar="METRIC", help="A ratio or a total, such as ctr or revenue.")],
    folder: WorkspaceFolder = Path(),
    day: Annotated[
        Period | None, period_option("--date", "A day, 2026-W49, 2026-12 or FIRST..LAST. By default the latest day.")
    ] = None,
    against: Annotated[
        Period | None, period_option("--against", "By default the period before. For a day, a week earlier.")
    ] = None,
    surface: Annotated[str | None, typer.Option(metavar="NAME", help="By default search, else the busiest.")] = None,
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="Only this query, with its results.")] = None,
    segment: Annotated[str | None, typer.Option(metavar="NAME=VALUE", help="Such as device=mobile.")] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="The rows of each table. JSON has them all.")] = 5,
    form: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    language: Annotated[Literal["en", "ja"], typer.Option()] = "en",
) -> None:
    """Split a metric's change into traffic mix and rate, by query and by segment, and rank its causes."""
    from serpmart import warehouse
    from serpmart.explain import explain as explain_change
    from serpmart.explain import output
    from serpmart.workspace import Workspace

    workspace = Workspace.open(folder)
    with warehouse.connect(workspace) as db:
        explanation = explain_change(
            db, workspace.settings, metric, day, against, surface, query=query, segment=segment
        )
    if form == "json":
        print(output.as_json(explanation, language))
    else:
        output.show(explanation, language, top)
