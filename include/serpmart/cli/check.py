import gc
from pathlib import Path

import typer

from serpmart.cli.options import WorkspaceFolder


def check(folder: WorkspaceFolder = Path()) -> None:
    """Show how a sample of the waiting logs would be read, and what looks wrong. Nothing is stored."""
    gc.disable()  # most of the time goes to imports, which make many objects and free none
    from serpmart.check import check as check_sample
    from serpmart.check.output import format_result
    from serpmart.workspace import Workspace

    workspace = Workspace.open(folder)
    result = check_sample(workspace)
    for line in format_result(result, workspace.settings.timezone):
        # A log's control characters must not reach the terminal.
        print("".join(letter if letter.isprintable() else " " for letter in line).rstrip())
    if result.findings:
        raise typer.Exit(1)
