from pathlib import Path
from typing import Annotated

import typer

from serpmart.cli.options import WorkspaceFolder


def dbt(
    arguments: Annotated[list[str], typer.Argument(metavar="-- ARGS...", help="Such as: -- build, -- docs generate")],
    folder: WorkspaceFolder = Path(),
) -> None:
    """Run a dbt command on your own models and the published tables. It publishes nothing."""
    from serpmart.pipeline.own_models.command import run_dbt
    from serpmart.workspace import Workspace

    if not run_dbt(Workspace.open(folder), arguments):
        raise typer.Exit(1)
