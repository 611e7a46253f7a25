"""Running any dbt command on the workspace."""

from pathlib import Path
from tempfile import TemporaryDirectory

from serpmart.base.errors import UsageError
from serpmart.pipeline.own_models.database import models_database
from serpmart.pipeline.own_models.lineage import all_nodes, published_nodes
from serpmart.pipeline.own_models.project import dbt_project
from serpmart.workspace import Workspace


def run_dbt(workspace: Workspace, arguments: list[str]) -> bool:
    """Returns whether the command succeeded. What it builds is gone afterwards."""
    from dbt.cli.main import dbtRunner

    command = next((word for word in arguments if not word.startswith("-")), "")
    # Other commands see only what a run sees, so that a model that works here works there.
    nodes = (all_nodes if command in ("docs", "ls", "list") else published_nodes)(workspace.settings)
    with (
        TemporaryDirectory() as scratch,
        dbt_project(workspace, nodes, is_installing=command == "deps"),
        models_database(workspace, Path(scratch), with_own_tables=True),
    ):
        outcome = dbtRunner().invoke(arguments)
    if isinstance(outcome.exception, Exception):
        raise UsageError(f"dbt: {outcome.exception}")
    return outcome.success
