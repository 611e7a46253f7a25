"""The ready mappings: SELECTs for well-known trackers, which `serpmart init --from` copies into a workspace."""

import shutil
from pathlib import Path
from typing import Any

import yaml

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.base.resources import shipped
from serpmart.ingest.logs.folders import SELECTS
from serpmart.workspace import SETTINGS_FILE, Workspace

MAPPINGS = ("algolia", "ga4", "segment", "snowplow")
_SETTINGS = "settings.yml"  # what a mapping needs in serpmart.yml, if anything


def find_mapping(name: str) -> Path:
    if name.lower() not in MAPPINGS:
        raise UsageError(f"--from takes one of {', '.join(MAPPINGS)}.{did_you_mean(name, MAPPINGS)}")
    return shipped("examples") / name.lower()


def add_mapping(workspace: Workspace, source: Path) -> list[str]:
    """Copy a mapping, and return messages that say what was done. The user's own SELECTs and settings stay."""
    target, notes = workspace.root / SELECTS / source.name, []
    (workspace.root / "inbox" / source.name).mkdir(exist_ok=True)
    if any(target.glob("*.sql")):
        return [f"{SELECTS}/{source.name} exists already, and was not changed. The ready mapping is in {source}."]
    target.mkdir(parents=True, exist_ok=True)
    for file in source.glob("*.sql"):
        shutil.copyfile(file, target / file.name)
    notes.append(f"The mapping is in {SELECTS}/{source.name}. Its comments say what it assumes.")
    if (source / _SETTINGS).exists():
        needed, path = (source / _SETTINGS).read_text(encoding="utf-8"), workspace.root / SETTINGS_FILE
        own: Any = yaml.compose(path.read_bytes())
        if own and (own.flow_style or {key.value for key, _ in own.value} & yaml.safe_load(needed).keys()):
            notes.append(f"Merge this into {SETTINGS_FILE}:\n{needed}")
        else:
            with path.open("a", encoding="utf-8") as settings:
                settings.write(f"\n{needed}")
    return notes
