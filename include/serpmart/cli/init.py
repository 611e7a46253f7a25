from pathlib import Path
from typing import Annotated

import typer


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make it.")] = Path()) -> None:
    """Make a workspace: a commented serpmart.yml and empty inbox folders."""
    from serpmart.workspace import SETTINGS_FILE, Workspace

    root = Workspace.create(folder).root
    print(f"Workspace ready: {root}")
    print(f"Set the timezone in {SETTINGS_FILE}, put logs under inbox/, then: serpmart run -w {folder}")
