from pathlib import Path
from typing import Annotated

import typer

from serpmart.cli.options import WorkspaceFolder


def airflow(
    folder: WorkspaceFolder = Path(),
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of Airflow's pages.")] = 8080,
    host: Annotated[str, typer.Option(help="The address to listen on. Change it only in a container.")] = "127.0.0.1",
) -> None:
    """Run Airflow on loopback with the DAGs loaded and unpaused, until Ctrl-C."""
    import os
    import sys

    from serpmart.orchestration.home import USER, AirflowHome
    from serpmart.orchestration.launcher import serve
    from serpmart.workspace import Workspace

    home = AirflowHome(Workspace.open(folder), os.environ.get("SERPMART_AIRFLOW_DATABASE"), host, port)

    def announce() -> None:
        print(f"Airflow is ready: {home.url}")
        # Output that isn't a terminal is someone's log file.
        password = f"the password {home.password}" if sys.stdout.isatty() else f"the password in {home.password_file}"
        print(f"Log in as {USER} with {password}")
        print("Press Ctrl-C to stop.", flush=True)

    print(f"Starting Airflow. Its logs are in {home.folder}", flush=True)
    serve(home, announce)
    print("Airflow has stopped.")
