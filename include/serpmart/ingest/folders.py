"""The inbox folders that hold logs, and what decides how each is read."""

import hashlib
from dataclasses import dataclass

import duckdb

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.config import Settings
from serpmart.config.inputs import Reading
from serpmart.ingest.logs import ubi
from serpmart.ingest.logs.shapes import shape
from serpmart.storage.raw import LOG_TABLES
from serpmart.workspace import INBOX_FOLDERS, Workspace

SELECTS = "selects"
_LOG_FOLDERS = (*LOG_TABLES, "ubi")
# Raise this when a release reads the same file differently. The files that are in the inbox are then read again.
READER_VERSION = 2


@dataclass(frozen=True)
class Folder:
    name: str
    selects: dict[str, str]  # the SELECT for each input that it feeds; none for a folder in serpmart's own shape
    reading: Reading
    digest: str  # of everything that decides which rows its files give


def log_folders(workspace: Workspace) -> dict[str, Folder]:
    selects: dict[str, dict[str, str]] = {name: {} for name in _LOG_FOLDERS}
    for path in sorted((workspace.root / SELECTS).glob("*/[!.]*.sql")):
        folder = path.parent.name
        if path.stem not in LOG_TABLES:
            hint = did_you_mean(path.stem, LOG_TABLES)
            raise UsageError(f"{path} must be named after one of the inputs {', '.join(LOG_TABLES)}.{hint}")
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


def _check_names(folder: str, reading: Reading, settings: Settings) -> None:
    wanted = ubi.wanted(settings.segments) if folder == "ubi" else shape(folder, settings, reading).wanted()
    known = [*wanted.required, *wanted.optional]
    for name, theirs in reading.columns.items():
        if name not in known:
            hint = " Put serpmart's name first." if theirs in known else did_you_mean(name, known)
            raise UsageError(f"inputs.{folder}.columns: {folder} has no column '{name}'.{hint}")


def _folder(name: str, selects: dict[str, str], settings: Settings) -> Folder:
    inputs = settings.inputs
    reading = inputs.reading(name)
    if reading.columns and not selects:
        _check_names(name, reading, settings)
    segments = sorted(settings.segments) if name in ("searches", "ubi") or "searches" in selects else []
    limits = (inputs.earliest_day, inputs.latest_day, inputs.unreadable_share)
    deciding = repr((READER_VERSION, reading.model_dump_json(exclude_defaults=True), selects, segments, limits))
    deciding += settings.timezone if selects else ""
    return Folder(name, selects, reading, hashlib.sha256(deciding.encode()).hexdigest()[:16])
