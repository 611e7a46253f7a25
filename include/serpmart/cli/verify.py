from pathlib import Path
from typing import Annotated

import typer

from serpmart.cli.options import WorkspaceFolder
from serpmart.cli.run import run

_ACCEPT_LOSS = "Discard what can't be rebuilt, and build its days from what is left. Their figures may fall."


def verify(
    workspace: WorkspaceFolder = Path(),
    accept_loss: Annotated[bool, typer.Option("--accept-loss", help=_ACCEPT_LOSS)] = False,
) -> None:
    """Read every stored file, and rebuild those that are missing or damaged."""
    from serpmart.pipeline import verifying
    from serpmart.workspace import Workspace

    opened = Workspace.open(workspace)
    found = verifying.verify(opened, accept_loss)
    lines = [f"Replaced   {file.relative_to(opened.root)}" for file in found.repaired]
    lines += [f"Damaged    {message}" for message in found.lost]
    print("\n".join(lines) or "Verified   every stored file is whole")
    if found.needs_run:
        run(workspace)
    if found.lost:
        raise typer.Exit(1)
