"""A workspace: the paths of its parts, and its settings."""

import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from serpmart.base.durable import read_json
from serpmart.base.errors import UsageError
from serpmart.base.tables import Language
from serpmart.config import Settings, load_settings
from serpmart.config.custom_metrics import CustomMetric
from serpmart.config.logs import LOGS
from serpmart.config.template import settings_template

FORMAT_VERSION = 1
SETTINGS_FILE = "serpmart.yml"
STATE_FOLDER = ".serpmart"
KEPT_FILE = f"{STATE_FOLDER}/kept.json"
INBOX_FOLDERS = (*LOGS, "ubi", "items", "blocklist", "judgments", "runs")


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings
    # Own metrics and segments that `settings` has only because published days have them.
    kept: tuple[str, ...] = ()

    @classmethod
    def open(cls, folder: Path | str) -> "Workspace":
        root = Path(folder).resolve()
        if not (root / SETTINGS_FILE).is_file():
            raise UsageError(f"{root} has no {SETTINGS_FILE}. Name a workspace with -w, or make one: serpmart init DIR")
        _check_usable(root)
        settings, saved = load_settings(root / SETTINGS_FILE), read_kept(root)
        kept = [name for part in ("metrics", "segments") for name in saved[part] if name not in getattr(settings, part)]
        if kept:
            metrics = {name: CustomMetric(**metric) for name, metric in saved["metrics"].items()} | settings.metrics
            segments = list(dict.fromkeys([*saved["segments"], *settings.segments]))
            settings = settings.model_copy(update={"metrics": metrics, "segments": segments})
        return cls(root, settings, tuple(kept))

    @classmethod
    def create(cls, folder: Path | str, language: Language = "en") -> "Workspace":
        """Create a workspace, or add its missing parts. Nothing that exists is changed."""
        root = Path(folder).resolve()
        _check_usable(root)
        for name in INBOX_FOLDERS:
            (root / "inbox" / name).mkdir(parents=True, exist_ok=True)
        if not (root / SETTINGS_FILE).exists():
            (root / SETTINGS_FILE).write_text(settings_template(language), encoding="utf-8")
        return cls.open(root)

    @property
    def lake(self) -> Path:
        return self.root / "lake"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def suites(self) -> Path:
        return self.root / "expectations"

    @property
    def state(self) -> Path:
        """What serpmart keeps for itself: raw rows, the ledger, locks and scratch. Made on first use."""
        folder = self.root / STATE_FOLDER
        if not (folder / "format").exists() and self.is_writable:
            folder.mkdir(exist_ok=True)
            (folder / "format").write_text(str(FORMAT_VERSION))
        return folder

    @property
    def is_writable(self) -> bool:
        """False on a read-only volume, and for a user who may only read the workspace."""
        folder = self.root / STATE_FOLDER
        return os.access(folder if folder.exists() else self.root, os.W_OK)

    def lock(self, name: str) -> FileLock:
        """A lock that the system frees when its holder dies."""
        return FileLock(self.state / f"{name}.lock")

    def reading_lock(self, name: str) -> AbstractContextManager[Any]:
        """The same lock, or none in a read-only workspace, where it can't be taken."""
        return self.lock(name) if self.is_writable else nullcontext()


def read_kept(root: Path) -> dict[str, Any]:
    """The own metrics and the segments that have been published, and not dropped since."""
    return read_json(root / KEPT_FILE) or {"metrics": {}, "segments": []}


def suite_files(folder: Path) -> list[Path]:
    found = (file for file in folder.rglob("*") if file.suffix.lower() in (".yml", ".yaml", ".json"))
    return sorted(file for file in found if not file.name.startswith("."))


def _check_usable(root: Path) -> None:
    if "?" in str(root):
        raise UsageError(f"DuckDB can't keep a database under a path with a question mark. Rename {root}.")
    marker = root / STATE_FOLDER / "format"
    found = marker.read_text(errors="replace").strip() if marker.exists() else ""
    if found.isdecimal() and int(found) > FORMAT_VERSION:
        raise UsageError(
            f"{root} is in workspace format {found}, and this serpmart knows format {FORMAT_VERSION}. "
            "Upgrade serpmart; nothing was changed."
        )
