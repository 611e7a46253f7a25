"""Reading the inbox and the sources into the raw store."""

from collections.abc import Callable
from datetime import date

from serpmart.base.errors import did_you_mean, format_count
from serpmart.ingest.inbox import Inbox, InboxFile, is_fetch
from serpmart.ingest.logs.folders import SELECTS, Folder, log_folders
from serpmart.ingest.logs.linking import link_impressions, needs_linking
from serpmart.ingest.reference.collections import ingest_collections
from serpmart.ingest.reference.files import ingest_reference
from serpmart.ingest.report import IngestReport
from serpmart.ingest.sources.fetching import Fetching
from serpmart.storage.ledger import Ledger
from serpmart.storage.raw_store import database, sweep
from serpmart.workspace import INBOX_FOLDERS, Workspace

__all__ = ["STILL_REFUSED", "IngestReport", "ingest"]

STILL_REFUSED = "It has not changed since."


def ingest(
    workspace: Workspace,
    progress: Callable[[str], None] = lambda message: None,
    first: date | None = None,
    last: date | None = None,
) -> IngestReport:
    """Read whatever is new, has changed, or was read under other settings.

    Sources are asked again for the days from `first` to `last` or, without them, for their recent days.
    """
    report = IngestReport()
    with workspace.lock("ingest"):
        ledger = Ledger(workspace)
        sweep(ledger)
        try:
            folders = log_folders(workspace)
            fetching = Fetching(workspace, folders, report, progress)
            fetching.land_logs(first, last)
            _ingest_logs(workspace, ledger, folders, report, progress)
            fetches, unreached = fetching.reference()
            inbox = Inbox(workspace, fetches)
            ingest_reference(workspace, inbox, report, unreached)
            ingest_collections(workspace, inbox, report, unreached)
            ledger.keep_reference_refusals(report.reference_folders)
        finally:
            sweep(ledger)
    return report


def _ingest_logs(
    workspace: Workspace,
    ledger: Ledger,
    folders: dict[str, Folder],
    report: IngestReport,
    progress: Callable[[str], None],
) -> None:
    inbox = Inbox(workspace)
    files = inbox.files()
    report.warnings += warnings_about_places(files, [*INBOX_FOLDERS, *folders])
    unread, held_before = _unread(ledger, [file for file in files if file.folder in folders and file.size], folders)
    report.warnings += [f"{refusal} {STILL_REFUSED}" for refusal in ledger.refusals() if refusal not in report.refused]
    if not unread and not needs_linking(ledger):
        return
    with database(workspace) as db:
        from serpmart.ingest.logs.landing import Landing

        landing = Landing(workspace, inbox, db, report)
        for name, folder in folders.items():
            if waiting := [file for file in unread if file.folder == name]:
                progress(f"Reading {format_count(len(waiting), 'file')} in inbox/{name}")
                landing.land(folder, waiting, held_before)
        if needs_linking(ledger) and (orphans := link_impressions(ledger, db)):
            report.warnings.append(f"{orphans:,} impressions name no search so far. They count once it is delivered.")


def _unread(
    ledger: Ledger, files: list[InboxFile], folders: dict[str, Folder]
) -> tuple[list[InboxFile], dict[str, str]]:
    """Return the files to read, and the delivery that each file name last held.

    Files that are gone or changed are deleted from the ledger's table `seen`. Their rows stay.
    """
    current = {file.name: (file.name, file.stamp, folders[file.folder].digest) for file in files}
    with ledger.transaction() as book:
        seen = {row[:3]: row[3] for row in book.execute("select name, stamp, settings, delivery_id from seen")}
        gone = [row[:1] for row in seen.keys() - current.values() if not is_fetch(row[0])]
        book.executemany("delete from seen where name = ?", gone)
    return [file for file in files if current[file.name] not in seen], {row[0]: id for row, id in seen.items()}


def warnings_about_places(files: list[InboxFile], known: list[str]) -> list[str]:
    strays = sorted({file.folder for file in files if file.folder}.difference(known))
    warnings = [
        f"inbox/{name} is not read: it is not an input, and there is no {SELECTS}/{name}.{did_you_mean(name, known)}"
        for name in strays
    ]
    if loose := [file.name for file in files if not file.folder]:
        warnings.append(
            f"Files directly in the inbox, such as {loose[0]}, are not read: move them to searches/, events/..."
        )
    return warnings
