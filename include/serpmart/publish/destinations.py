"""Copies of the marts in other warehouses. No message holds a secret."""

import re
from importlib.util import find_spec

from serpmart.base.errors import UsageError
from serpmart.base.urls import missing_driver, read_url, safe_message
from serpmart.config.publish import destination_variable
from serpmart.workspace import Workspace


def update_destinations(workspace: Workspace) -> list[str]:
    """Update each destination, and return a message for each that could not be updated."""
    return [
        f"The destination {name} was not updated; the next run that can will catch it up. {cause.rstrip('.')}."
        for name in workspace.settings.publish.destinations
        if (cause := _update(workspace, name))
    ]


def _update(workspace: Workspace, name: str) -> str | None:
    if not find_spec("dlt"):
        return "Its loader is missing: pip install 'serpmart[destinations]'"
    try:
        url = read_url(destination_variable(name))
    except UsageError as error:
        return str(error)
    from serpmart.publish.loader import load_marts

    try:
        load_marts(workspace, url, workspace.settings.publish.destinations[name].schema_name)
    except UsageError as error:
        return str(error)
    except Exception as error:  # each driver has errors of its own, which dlt wraps
        cause: BaseException = error
        while cause.__cause__ and not hasattr(cause, "orig"):
            cause = cause.__cause__
        if isinstance(cause, ImportError) or type(cause).__name__ == "NoSuchModuleError":
            return missing_driver(url)
        return re.sub(r"\s*\[(SQL|parameters):.*", "", safe_message(cause, url))
    return None
