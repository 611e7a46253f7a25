from pathlib import Path
from typing import Annotated

import typer

from serpmart.base.tables import Language


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make it.")] = Path(),
    mapping: Annotated[
        str | None, typer.Option("--from", metavar="NAME", help="Add a mapping: algolia, ga4, segment or snowplow.")
    ] = None,
    language: Annotated[Language, typer.Option(help="Of the comments in serpmart.yml, the report and alerts.")] = "en",
) -> None:
    """Make a workspace: a commented serpmart.yml and empty inbox folders."""
    from serpmart.ingest.logs.mappings import add_mapping, find_mapping
    from serpmart.workspace import SETTINGS_FILE, Workspace

    source = find_mapping(mapping) if mapping is not None else None
    workspace = Workspace.create(folder, language)
    print(f"Workspace ready: {workspace.root}")
    for note in add_mapping(workspace, source) if source else ():
        print(note)
    print(f"Set the timezone in {SETTINGS_FILE}, and put logs under inbox/{source.name if source else ''}.")
    print(f"See how they are read with: serpmart check -w {folder}\nThen: serpmart run -w {folder}")
