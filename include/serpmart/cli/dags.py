from pathlib import Path
from typing import Annotated

import typer


def dags(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="A folder of Airflow's DAGs.")],
    command: Annotated[str, typer.Option(help='What a worker runs for serpmart, such as "ssh HOST serpmart".')],
    workspaces: Annotated[
        list[Path] | None,
        typer.Option("--workspace", "-w", envvar="SERPMART_WORKSPACE", metavar="DIR", help="Once for each workspace."),
    ] = None,
    names: Annotated[
        list[str] | None, typer.Option("--name", help="A workspace's name in the DAGs' ids. By default its folder's.")
    ] = None,
) -> None:
    """Write DAGs for an Airflow that has no serpmart. Run this where the workspaces are."""
    from serpmart.orchestration.dag_files import write_dags
    from serpmart.workspace import Workspace

    for file in write_dags(folder, command, [Workspace.open(root) for root in workspaces or [Path()]], names or []):
        print(f"Wrote      {file}")
    print(f"Next       put all of {folder} in Airflow's DAG folder, and unpause the DAGs.")
