"""The stored results of stages: a folder for each stage, day and digest of what it was built from.

They only save work. Any of them can be deleted at any time, and is built again when it is next needed.
"""

import shutil
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel, ValidationError

from serpmart.base.durable import flush, link_or_copy
from serpmart.workspace import Workspace

# Late files for older days are rare, and their stages are built again from the raw rows.
_KEPT_DAYS = timedelta(days=35)
_RECORD = "result.json"


class Result(BaseModel):
    """One day of one stage."""

    built_from: str
    # For each table, a digest of its rows. Empty where no later stage reads the stage.
    digests: dict[str, str] = {}
    # For each table and time column, a digest of the rows in each quarter of an hour.
    quarters: dict[str, dict[str, dict[int, int]]] = {}
    # Each file's place within a folder of tables, with its size and time of writing.
    files: dict[str, tuple[int, int]] = {}


class Results:
    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.state / "stages"

    def fetch(self, stage: str, day: date, built_from: str, tables: Path) -> Result | None:
        """Link a stored result's files into a folder of tables. None if it is missing or a file has changed."""
        folder = self._folder / stage / str(day) / built_from
        linked = []
        with suppress(OSError, ValidationError):
            result = Result.model_validate_json((folder / _RECORD).read_bytes())
            if all(_stamp(folder / Path(place).name) == stamp for place, stamp in result.files.items()):
                for place in result.files:
                    linked.append(link_or_copy(folder / Path(place).name, tables / place))
                return result
        for file in linked:
            file.unlink()
        return None

    def keep(self, stage: str, day: date, result: Result, tables: Path, files: Sequence[Path]) -> None:
        """Store a result in place of the day's earlier one. Its files are within the folder of tables."""
        folder = self._folder / stage / str(day)
        draft = tables.parent / f"result-{uuid4().hex}"
        draft.mkdir()
        stamps: Mapping[str, tuple[int, int]] = {
            file.relative_to(tables).as_posix(): _stamp(_durable(link_or_copy(file, draft / file.name)))
            for file in files
        }
        (draft / _RECORD).write_text(result.model_copy(update={"files": stamps}).model_dump_json(), encoding="utf-8")
        self.delete(stage, day)
        with suppress(OSError):  # another run has just stored or deleted this day
            folder.mkdir(parents=True, exist_ok=True)
            draft.rename(folder / result.built_from)

    def delete(self, stage: str, day: date) -> None:
        shutil.rmtree(self._folder / stage / str(day), ignore_errors=True)

    def delete_all(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def keep_only(self, days: Collection[date], latest: date) -> None:
        """Delete the results of other days, and of days long before the latest."""
        kept = {str(day) for day in days if day >= latest - _KEPT_DAYS}
        for folder in list(self._folder.glob("*/*")):
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)


def _durable(file: Path) -> Path:
    flush(file)
    return file


def _stamp(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns
