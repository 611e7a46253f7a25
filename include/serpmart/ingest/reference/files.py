"""Keeping the stored catalogue and blocklist up to date with the inbox."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from serpmart.base.digests import digest_of
from serpmart.base.errors import DataError
from serpmart.ingest.inbox import Inbox, InboxFile, snapshot_day
from serpmart.ingest.logs.folders import READER_VERSION
from serpmart.ingest.report import IngestReport
from serpmart.storage.reference.store import INPUTS, Input, Store, open_store
from serpmart.workspace import Workspace


def ingest_reference(workspace: Workspace, inbox: Inbox, report: IngestReport, unreached: Collection[str]) -> None:
    """An input that is `unreached` could not be fetched from a source, and stays as it is."""
    with open_store(workspace) as store:
        # The catalogue comes first, as a line of the blocklist may name one of its attributes.
        for name in INPUTS:
            if name not in unreached:
                _ingest(workspace, inbox, store, name, report)


def _ingest(workspace: Workspace, inbox: Inbox, store: Store, name: Input, report: IngestReport) -> None:
    shelf, reading = store.shelf(name), workspace.settings.inputs.reading(name)
    # What is replaced as one: an undated file, or all the files of a day.
    units: dict[str, list[InboxFile]] = defaultdict(list)
    for file in inbox.files(name):
        units[str(snapshot_day(file.name) or file.name)].append(file)
    attributes = store.manifest.attributes if name == "blocklist" else None
    read_with = (READER_VERSION, reading.model_dump(exclude_defaults=True), attributes)
    stamps = {unit: digest_of((files, read_with)) for unit, files in units.items()}
    # `seen` holds a unit's stamp, then a digest of its content. That is computed only when the stamp changes.
    touched = [unit for unit in sorted(units) if not shelf.seen.get(unit, "").startswith(stamps[unit])]
    changed = {}
    for unit in touched:
        content = _content(inbox, units[unit], read_with)
        if content and shelf.seen.get(unit, "").endswith(content):
            shelf.seen[unit] = f"{stamps[unit]} {content}"
            store.commit()
        else:
            changed[unit] = f"{stamps[unit]} {content}"
    deleted = [unit for unit in shelf.seen if unit not in units]
    if not changed and not deleted:
        return

    from serpmart.ingest.reference.loader import Loader
    from serpmart.storage.reference.staging import open_database

    with open_database(workspace) as engine:
        loader, refusals = Loader(workspace, engine.db, inbox, store, name, report), len(report.refused)
        for unit in changed:
            if loader.load(unit, units[unit], snapshot_day(units[unit][0].name)):
                shelf.seen[unit] = changed[unit]
                store.commit()
        # A refused file may be a deleted one under its new name.
        if len(report.refused) == refusals:
            for unit in deleted:
                loader.forget(unit)
                del shelf.seen[unit]
            store.commit()
        loader.warn_of_conflicting_rows()
        loader.warn_of_unknown_prices()


def _content(inbox: Inbox, files: list[InboxFile], read_with: object) -> str:
    """A digest of the files' names and bytes, and of their settings. Empty if one can't be opened."""
    with suppress(DataError, OSError):  # the loader reports it
        digests = {}
        for file in files:
            with inbox.local(file) as path, path.open("rb") as stream:
                digests[file.name] = hashlib.file_digest(stream, "sha256").hexdigest()
        return digest_of((digests, read_with))
    return ""
