import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from serpmart.base.periods import Period
from serpmart.cli.options import WorkspaceFolder, period_option


class Style(StrEnum):
    json = "json"
    trec = "trec"


def qrels(
    folder: WorkspaceFolder = Path(),
    surface: Annotated[str, typer.Option(metavar="NAME", help="The search box whose clicks to use.")] = "search",
    period: Annotated[
        Period | None,
        period_option("--date", "The days whose clicks to use. By default the latest offline.click_days."),
    ] = None,
    style: Annotated[
        Style, typer.Option("--format", help="TREC has no room for white space, which it gets as %20.")
    ] = Style.json,
) -> None:
    """Print the click judgments as qrels, for `evaluate` or for the inbox."""
    from serpmart import warehouse
    from serpmart.offline.qrels import as_json, as_trec, click_qrels, fitted_on
    from serpmart.publish import Lake
    from serpmart.workspace import Workspace

    workspace = Workspace.open(folder)
    Lake(workspace).restore_warehouse()
    with fitted_on(workspace, period) if period else warehouse.connect(workspace) as db:
        grades, notes = click_qrels(db, surface)
    sys.stdout.buffer.write((as_trec if style is Style.trec else as_json)(grades).encode())
    print(*notes, sep="\n", file=sys.stderr)
