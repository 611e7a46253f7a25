"""The workspace that the DAGs, their steps and the plugin work on."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from serpmart.base.durable import read_json, write_json
from serpmart.base.errors import SerpmartError, UsageError
from serpmart.config import Settings
from serpmart.workspace import SETTINGS_FILE, Workspace

_KEPT_SETTINGS: dict[str, Any] = {"timezone": True, "schedule": True, "alerts": {"webhook", "language"}}


def workspace_folder() -> Path:
    if not (folder := os.environ.get("SERPMART_WORKSPACE")):
        raise UsageError("Set SERPMART_WORKSPACE to the workspace's folder, for every Airflow process.")
    return Path(folder).resolve()


def checked_workspace() -> Workspace:
    """The workspace for a task to work in. Wrong settings fail the task."""
    return Workspace.open(workspace_folder())


def open_workspace() -> Workspace:
    """The workspace for a DAG file, or to report a failure. With wrong settings, the last valid ones are used.

    A DAG file that raised would take its DAG out of Airflow, and then no run could fail and say why.
    """
    root = workspace_folder()
    record = root / ".serpmart" / "last-schedule.json"
    saved = read_json(record)
    try:
        workspace = Workspace.open(root)
    except SerpmartError:
        if not saved and not (root / SETTINGS_FILE).is_file():
            raise
        return Workspace(root, Settings.model_validate(saved or {}))
    if saved != (valid := workspace.settings.model_dump(mode="json", include=_KEPT_SETTINGS)):
        with suppress(OSError):  # the DAG processor needs no right to write
            write_json(workspace.state / record.name, valid)
    return workspace


def mart_names(settings: Settings) -> list[str]:
    from serpmart.pipeline.tables import lake_tables

    try:
        tables = lake_tables(settings)
    except SerpmartError:  # a wrong setting must fail a run, and not the DAG's file
        tables = lake_tables(Settings())
    return [name for name in tables if name.startswith("mart_")]
