"""The inbox folders that hold logs, and what decides how each is read."""

import hashlib
from dataclasses import dataclass, replace

import duckdb

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.config import Settings
from serpmart.config.inputs import Reading
from serpmart.config.logs import LOGS, Field, Log
from serpmart.ingest.logs import ubi
from serpmart.readers.wanted import Wanted
from serpmart.workspace import INBOX_FOLDERS, Workspace

SELECTS = "selects"
_LOG_FOLDERS = (*LOGS, "ubi")
# Raise this when a release reads the same file differently. The files that are in the inbox are then read again.
READER_VERSION = 2


@dataclass(frozen=True)
class Folder:
    name: str
    selects: dict[str, str]  # the SELECT for each input that it feeds; none for a folder in serpmart's own shape
    views: dict[str, str]  # the SELECTs that those share, by their files' names, which start with _
    reading: Reading
    digest: str  # of everything that decides which rows its files give
    segments: tuple[str, ...]

    @property
    def row_reading(self) -> Reading:
        """The settings for its rows. A SELECT gives serpmart's own names, pages, positions and decimal mark."""
        if self.selects:
            return Reading(date_format=self.reading.date_format, ignored_columns=self.reading.ignored_columns)
        return self.reading

    @property
    def timezone(self) -> str | None:
        """The zone of its times that have none, unless that is the workspace's."""
        return getattr(self.reading, "timezone", None)

    def select_path(self, name: str) -> str:
        return f"{SELECTS}/{self.name}/{name}.sql"

    def advice_to_count_from_0(self, log: Log) -> str:
        """What to do if the log's pages or positions count from 0. The settings for it don't apply to a SELECT."""
        column, setting = ("page", "first_page") if log.numbered == "pages" else ("position", "position_base")
        if self.selects:
            return f"select {column}::int + 1 as {column} in {self.select_path(log.name)}"
        return f"set inputs.{self.name}.{setting} to 0"

    def log(self, input: str) -> Log:
        """The input's declaration, with a field for each segment that it doesn't have already."""
        log = LOGS[input]
        known = {field.name for field in log.fields}
        added = [Field(name, "text", is_stored=False) for name in self.segments if name.lower() not in known]
        return replace(log, fields=(*log.fields, *added)) if input == "searches" else log

    def wanted(self, input: str) -> Wanted:
        if input == "ubi":
            return ubi.wanted(self.segments)
        fields = self.log(input).fields
        return Wanted(
            required=[field.name for field in fields if field.is_required],
            optional=[field.name for field in fields if not field.is_required],
            numbers=[field.name for field in fields if field.kind in ("integer", "number")],
            lists=[field.name for field in fields if field.kind == "list"],
        )


def log_folders(workspace: Workspace) -> dict[str, Folder]:
    selects: dict[str, dict[str, str]] = {name: {} for name in _LOG_FOLDERS}
    for path in sorted((workspace.root / SELECTS).glob("*/[!.]*.sql")):
        folder = path.parent.name
        if path.stem not in LOGS and not path.stem.startswith("_"):
            hint = did_you_mean(path.stem, LOGS)
            raise UsageError(f"{path} must be named after one of the inputs {', '.join(LOGS)}.{hint}")
        if folder in INBOX_FOLDERS and folder not in _LOG_FOLDERS:
            raise UsageError(f"{path}: inbox/{folder} holds no logs. Give the logs a folder of their own.")
        try:
            query = path.read_text(encoding="utf-8-sig")
            statements = duckdb.extract_statements(query)
        except (duckdb.ParserException, UnicodeError) as error:
            raise UsageError(f"{path} is not SQL in UTF-8: {error}") from None
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise UsageError(f"{path} must hold one SELECT and nothing else.")
        selects.setdefault(folder, {})[path.stem] = query
    for name, reading in workspace.settings.inputs.folders.items():
        if name in _LOG_FOLDERS:
            raise UsageError(f"inputs.folders.{name}: put these settings under inputs.{name}.")
        if name not in selects:
            raise UsageError(f"inputs.folders.{name}: there is no {SELECTS}/{name}.{did_you_mean(name, selects)}")
        if reading.columns:
            raise UsageError(f"inputs.folders.{name}.columns: rename the columns in the SELECT.")
    return {name: _folder(name, queries, workspace.settings) for name, queries in selects.items()}


def _check_names(folder: Folder) -> None:
    known = folder.wanted(folder.name).places(folder.reading)
    for name, theirs in folder.reading.columns.items():
        if name not in known:
            hint = " Put serpmart's name first." if theirs in known else did_you_mean(name, known)
            raise UsageError(f"inputs.{folder.name}.columns: {folder.name} has no column '{name}'.{hint}")


def _folder(name: str, queries: dict[str, str], settings: Settings) -> Folder:
    selects = {stem: query for stem, query in queries.items() if stem in LOGS}
    views = {stem: query for stem, query in queries.items() if stem not in LOGS}
    if views and not selects:
        raise UsageError(f"{SELECTS}/{name} has no file that is named after one of the inputs {', '.join(LOGS)}.")
    inputs = settings.inputs
    reading = inputs.reading(name)
    segments = sorted(settings.segments) if name in ("searches", "ubi") or "searches" in selects else []
    limits = (inputs.earliest_day, inputs.latest_day, inputs.unreadable_share)
    deciding = repr((READER_VERSION, reading.model_dump_json(exclude_defaults=True), queries, segments, limits))
    deciding += settings.timezone if selects else ""
    stored_segments = dict.fromkeys([*segments, *(ubi.SEGMENTS if name == "ubi" and not selects else ())])
    digest = hashlib.sha256(deciding.encode()).hexdigest()[:16]
    folder = Folder(name, selects, views, reading, digest, tuple(stored_segments))
    if not selects:
        _check_names(folder)
    return folder
