from pathlib import Path
from typing import Annotated, Literal

import typer

from serpmart.cli.options import WorkspaceFolder
from serpmart.cli.run import run


def forget(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="As it was logged.")],
    workspace: WorkspaceFolder = Path(),
    kind: Annotated[
        Literal["user", "client", "session"] | None,
        typer.Option(help="Which id this is. By default a user's or, where no user has it, a client's or session's."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go, and change nothing.")] = False,
) -> None:
    """Erase users from everything but the inbox, permanently, and build their days again."""
    from serpmart.ingest.removal import forgetting
    from serpmart.workspace import Workspace

    notes: list[str] = []
    column = kind and f"{kind}_id"
    removed = forgetting.forget(Workspace.open(workspace), ids, column, is_dry_run=dry_run, note=notes.append)
    found = ", ".join(f"{rows:,} in {input}" for input, rows in removed.items()) or "none, as no log has that id"
    if dry_run:
        print(f"Would go   stored rows: {found}. Nothing was changed.")
    else:
        print(f"Forgot     stored rows: {found}. Later ones are left out.")
    for note in notes:
        print(f"           {note}")
    if not dry_run:
        print("Inbox      serpmart never changes your files. Remove the user from the inbox and from backups yourself.")
        run(workspace)
