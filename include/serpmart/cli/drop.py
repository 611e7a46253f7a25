from pathlib import Path
from typing import Annotated

import typer

from serpmart.cli.options import WorkspaceFolder


def drop(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A custom metric, a segment, a column or a table.")],
    workspace: WorkspaceFolder = Path(),
) -> None:
    """Delete the history of something that is no longer in serpmart.yml."""
    from serpmart.pipeline import keeping
    from serpmart.workspace import Workspace

    print(f"Dropped    {keeping.drop(Workspace.open(workspace), name)}")
