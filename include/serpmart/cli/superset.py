import re
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from serpmart.base.errors import UsageError
from serpmart.cli.options import WorkspaceFolder


def superset(
    folder: WorkspaceFolder = Path(),
    server: Annotated[
        str, typer.Option(metavar="HOST:PORT/DATABASE", help="The PostgreSQL mirror, as Superset reaches it.")
    ] = "127.0.0.1:5432/marts",
    user: Annotated[str | None, typer.Option(metavar="NAME", help="By default publish.postgres.reader_role.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", dir_okay=False)] = Path("superset.zip"),
) -> None:
    """Write a dashboard for Superset to import. It holds no password: Superset asks for that."""
    from serpmart.superset.bundle import PASSWORD_MASK, Bundle
    from serpmart.workspace import Workspace

    if not re.fullmatch(r"([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?/[\w.-]+(\?sslmode=[\w-]+)?", server):
        raise UsageError("--server is like db.example.com:5432/marts, with no user or password.")
    settings = Workspace.open(folder).settings
    if not (user := user or settings.publish.postgres.reader_role):
        raise UsageError("publish.postgres.reader_role is not set, so give --user.")
    Bundle(settings, f"postgresql://{quote(user, safe='')}:{PASSWORD_MASK}@{server}").write(output)
    print(f"Wrote {output}. Import it on Superset's Dashboards page, and give the password of {user}.")
