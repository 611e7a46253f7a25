from pathlib import Path
from typing import Annotated

import typer

from serpmart.cli.options import WorkspaceFolder

DEFAULT_PORT = 8050


def serve(
    folder: WorkspaceFolder = Path(),
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 takes any free one.")
    ] = DEFAULT_PORT,
) -> None:
    """Serve the explorer on loopback, until Ctrl-C: any query, item or period, without SQL."""
    from serpmart.web import server
    from serpmart.workspace import Workspace

    def announce(url: str) -> None:
        print(f"The explorer is at {url}\nPress Ctrl-C to stop.", flush=True)

    server.serve(Workspace.open(folder), port, announce)
