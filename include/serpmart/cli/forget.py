from pathlib import Path
from typing import Annotated

import typer

from serpmart.cli.options import WorkspaceFolder
from serpmart.cli.run import run


def forget(
    user_ids: Annotated[list[str], typer.Argument(metavar="USER_ID...", help="As it was logged.")],
    workspace: WorkspaceFolder = Path(),
) -> None:
    """Erase users from everything but the inbox, for good, and build their days again."""
    from serpmart.ingest import forgetting
    from serpmart.workspace import Workspace

    removed = forgetting.forget(Workspace.open(workspace), user_ids)
    found = ", ".join(f"{rows:,} in {input}" for input, rows in removed.items())
    print(f"Forgot     stored rows: {found or 'none, as no log has that id'}. Later ones are left out.")
    print("Inbox      serpmart never changes your files. Remove the user from the inbox and from backups yourself.")
    run(workspace)
