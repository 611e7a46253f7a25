from pathlib import Path
from typing import Annotated

import typer

from serpmart.cli.options import WorkspaceFolder
from serpmart.cli.run import run


def retract(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Such as inbox/events/a.csv. It needn't still be there.")],
    workspace: WorkspaceFolder = Path(),
    delivery: Annotated[str | None, typer.Option(metavar="ID", help="Which, if several files had that name.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Read a retracted file again.")] = False,
) -> None:
    """Take back a file that was delivered by mistake. The days of a file of logs are built again."""
    from serpmart.ingest.removal import retraction
    from serpmart.workspace import Workspace

    act, label = (retraction.restore, "Restored") if undo else (retraction.retract, "Retracted")
    print(f"{label:<11}{act(Workspace.open(workspace), file, delivery)}")
    run(workspace)
