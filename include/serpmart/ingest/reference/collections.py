"""Reading `judgments` and `runs` into the collection store."""

import hashlib
import re
from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Literal

from serpmart.base.errors import DataError, UsageError
from serpmart.base.queries import normalize_query
from serpmart.engines.sql import literal
from serpmart.ingest.inbox import DATED_FOLDER, Inbox, InboxFile, UnreachableFileError
from serpmart.ingest.removal.forgetting import is_for_forgotten
from serpmart.ingest.report import IngestReport
from serpmart.storage.collection_store import CollectionStore, Entry
from serpmart.storage.raw_store import database
from serpmart.workspace import Workspace

DEFAULT_COLLECTION = "default"
_FOLDERS: tuple[Literal["judgments", "runs"], ...] = ("judgments", "runs")
# Raise it when a file would be read differently, so that those in the inbox are read again.
_READER_VERSION = "3"
_EXTENSION = re.compile(
    r"(\.(txt|trec|run|res|csv|tsv|jsonl?|ndjson|parquet|xlsx))?(\.(tar|tgz|zip))?(\.gz)?$", re.IGNORECASE
)


def ingest_collections(workspace: Workspace, inbox: Inbox, report: IngestReport, unreached: Collection[str]) -> None:
    """Read new and changed files. One bad row refuses a file, as it would change every score; its earlier rows stay."""
    store = CollectionStore(workspace)
    present = {name: entry for name, entry in store.entries.items() if entry.folder in unreached}
    for folder in (folder for folder in _FOLDERS if folder not in unreached):
        how = workspace.settings.inputs.reading(folder).model_dump_json(exclude_none=True) + _READER_VERSION
        for file in inbox.files(folder):
            known = store.entries.get(file.name)
            try:
                if not known or known.stamp != file.stamp + how:
                    name, day = _place(file)
                    _refuse_second_run(file, name, day, present)
                    with inbox.local(file) as path:
                        content = _digest(path, folder + how)
                        if not known or known.content != content:
                            _store(workspace, file, path, store.path(content), report)
                    known = Entry(folder=folder, name=name, day=day, stamp=file.stamp + how, content=content)
            except UnreachableFileError as error:
                report.refuse_reference(folder, f"{file.name}: {error}.")
            except (DataError, UsageError, PermissionError, FileNotFoundError) as error:
                report.refuse_reference(folder, str(error))
            if known:
                present[file.name] = known
    entries = _history(store.entries, present, report) | present
    if entries != store.entries:
        store.replace(entries)
        _warn_of_unscored_runs(workspace, {n: e for n, e in present.items() if e != store.entries.get(n)}, report)


def _place(file: InboxFile) -> tuple[str, date | None]:
    """The collection or system that a file's path names, and the day of its dated folder."""
    day = None
    for dated in DATED_FOLDER.finditer(file.name):
        try:
            day = date(*map(int, dated.groups()))
        except ValueError:
            raise DataError(f"{file.name}: the folder {dated[0][1:]} is not a day such as 2026-12-01.") from None
    _, *named, base = DATED_FOLDER.sub("", file.name).split("/")
    if file.folder == "judgments":
        return named[0] if named else DEFAULT_COLLECTION, day
    return "/".join([*named, _EXTENSION.sub("", base, count=1)]), day


def _refuse_second_run(file: InboxFile, name: str, day: date | None, present: dict[str, Entry]) -> None:
    for other, entry in present.items():
        if (entry.folder, entry.name, entry.day) == (file.folder, name, day) and file.folder == "runs":
            raise DataError(f"{file.name}: {other} is already the run of '{name}'. Rename or remove one of them.")


def _history(stored: dict[str, Entry], present: dict[str, Entry], report: IngestReport) -> dict[str, Entry]:
    """Return the dated files that have left the inbox but still count: those not renamed or replaced."""
    new = {name: entry for name, entry in present.items() if name not in stored}
    places = {(entry.name, entry.day, entry.folder): name for name, entry in new.items()}
    contents = {(entry.content, entry.day) for entry in new.values()}
    kept = {}
    for name, entry in stored.items():
        if name in present or not entry.day or (entry.content, entry.day) in contents:
            continue
        if successor := places.get((entry.name, entry.day, entry.folder)):
            report.warnings.append(f"{name} is gone and {successor} has come in its place, so it no longer holds.")
        else:
            kept[name] = entry
    return kept


def _digest(path: Path, how: str) -> str:
    with path.open("rb") as stream:
        return hashlib.sha256(hashlib.file_digest(stream, "sha256").digest() + how.encode()).hexdigest()[:24]


def _store(workspace: Workspace, file: InboxFile, path: Path, target: Path, report: IngestReport) -> None:
    import pyarrow as pa

    from serpmart.readers.rankings.roles import JUDGMENTS, RUN
    from serpmart.readers.rankings.sources import Reader

    target.parent.mkdir(exist_ok=True)
    with database(workspace) as db:

        def keep(rows: str, has_ids: bool) -> None:
            query_id = "query_id" if has_ids else "cast(null as varchar) as query_id"
            columns = f"query, {query_id}, item_id, value, is_model"
            db.execute(f"create or replace table given as select {columns} from ({rows})")

        reader = Reader(db, target.parent, report.warnings.append, workspace.settings.inputs.reading(file.folder))
        reader.read(path, file.name, JUDGMENTS if file.folder == "judgments" else RUN, keep)
        spellings = "select query from given union select query_id from given where query_id is not null"
        typed = [query for (query,) in db.execute(spellings).fetchall()]
        normal = pa.array(map(normalize_query, typed), pa.string())
        db.register("spellings", pa.table({"typed": pa.array(typed, pa.string()), "normal": normal}))
        rows = f"""
            select {literal(target.stem)} as content, texts.normal as query, ids.normal as query_id, item_id, value,
                is_model, texts.typed
            from given
            join spellings as texts on texts.typed = given.query
            left join spellings as ids on ids.typed = given.query_id"""
        rows = f"from ({rows}) where not ({is_for_forgotten(workspace, db)})"
        draft = target.with_suffix(".draft")
        ((count,),) = db.execute(f"copy ({rows}) to {literal(draft)} (format parquet)").fetchall()
    draft.replace(target)
    report.files += 1
    report.rows_read += count
    if not count:
        report.warnings.append(f"{file.name} holds no rows.")


def _warn_of_unscored_runs(workspace: Workspace, fresh: dict[str, Entry], report: IngestReport) -> None:
    from serpmart.engines.duck import DuckEngine
    from serpmart.metrics.ranking.stored import attach_judgments, run_rows

    store = CollectionStore(workspace)
    for name, run in fresh.items():
        if run.folder != "runs":
            continue
        if not run.day:
            report.warnings.append(f"{name} is in no dated folder, so it is scored on every day built from now on.")
        day = run.day or date.max
        with database(workspace) as db:
            engine = DuckEngine(db)
            if not attach_judgments(engine, store, workspace.settings, [day]):
                report.warnings.append(f"{name} is not scored: there are no judgments for its day.")
            elif not db.sql(run_rows(engine, store, workspace.settings, {day: [run]})).limit(1).fetchall():
                report.warnings.append(f"{name} is not scored: it shares no query with the judgments.")
