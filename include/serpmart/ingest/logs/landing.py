"""Storing new and changed log files: which to read, which to refuse, and which stored rows they replace."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import duckdb

from serpmart.engines.sql import is_in
from serpmart.ingest.deliveries import Delivery, fetch
from serpmart.ingest.inbox import Inbox, InboxFile
from serpmart.ingest.logs import functions, ubi
from serpmart.ingest.logs.batch import Batch
from serpmart.ingest.logs.conversion import AMBIGUOUS_DATE
from serpmart.ingest.logs.corrections import Corrections
from serpmart.ingest.logs.earlier_versions import EarlierVersions
from serpmart.ingest.logs.folders import Folder
from serpmart.ingest.logs.name_limits import refuse_too_many_names
from serpmart.ingest.refetching import earlier_fetches, skip_purged
from serpmart.ingest.removal import expiry, forgetting
from serpmart.ingest.report import IngestReport
from serpmart.storage.ledger import REJECTS, Ledger
from serpmart.storage.raw_store import Change, scratch
from serpmart.workspace import Workspace

_BATCH_BYTES = 500_000_000
_TOLERATED_ROWS = 10


class Landing:
    def __init__(self, workspace: Workspace, inbox: Inbox, db: duckdb.DuckDBPyConnection, report: IngestReport) -> None:
        self._workspace, self._inbox, self._db, self._report = workspace, inbox, db, report
        self._ledger = Ledger(workspace)
        functions.install(db)

    def land(self, folder: Folder, files: Sequence[InboxFile], held_before: Mapping[str, str]) -> None:
        """Read and store files of one folder. `held_before` has the delivery that each file name last held."""
        reasons, unreadable = Counter[str](), Counter[str]()
        files_before, rows_before = self._report.files, self._report.rows_read
        for deliveries in self._batches(files):
            for delivery in self._land_batch(folder, deliveries, held_before):
                self._report.files += 1
                self._report.rows_read += delivery.rows_read
                self._report.rows_rejected += delivery.reasons.total()
                unreadable += delivery.unreadable
                reasons += delivery.reasons
        del reasons[ubi.FACET_REQUEST]
        if reasons:
            self._report.warnings.append(
                f"inbox/{folder.name}: rows were rejected: {_format_reasons(reasons)}. See them with: serpmart rejects"
            )
        rows = self._report.rows_read - rows_before
        self._report.unreadable = dict(Counter(self._report.unreadable) + unreadable)
        self._report.warnings += [
            f"inbox/{folder.name}: {column} is unreadable, and so unknown, in {count:,} of {rows:,} rows. "
            "Check its mapping, or list it in ignored_columns."
            for column, count in sorted(unreadable.items())
            if count > max(_TOLERATED_ROWS, rows / 2)
        ]
        if self._report.files > files_before and not rows:
            self._report.warnings.append(f"inbox/{folder.name}: the new files gave no rows.")

    def _batches(self, files: Sequence[InboxFile]) -> Iterator[list[Delivery]]:
        batch: list[Delivery] = []
        size = 0
        for number, file in enumerate(files):
            with suppress(FileNotFoundError):  # rotated away since the listing; its new name is read next time
                batch.append(fetch(self._inbox, file, scratch(self._ledger) / f"{number}.copy"))
                size += batch[-1].size
            if batch and (size > _BATCH_BYTES or file is files[-1]):
                yield batch
                for delivery in batch:
                    delivery.discard()
                batch, size = [], 0

    def _land_batch(self, folder: Folder, deliveries: list[Delivery], held_before: Mapping[str, str]) -> list[Delivery]:
        """Read and store a batch in one transaction, and return the deliveries that were accepted."""
        ids = {delivery.id for delivery in deliveries}
        [(first_row_id,)] = self._ledger.query("select rows from counter")
        stored = f"select id, name, settings = ? or is_retracted from delivery where {is_in('id', ids)}"
        known, aside = self._ledger.query(stored, folder.digest), self._ledger.deliveries_aside()
        # A version that was corrected counts again only when it is back under its own name.
        present = {(delivery.id, delivery.file.name) for delivery in deliveries}
        is_current = {id: (id, name) not in present if id in aside else is_read for id, name, is_read in known}
        unread = {d.id: d for d in reversed(deliveries) if not d.refusal and not is_current.get(d.id)}
        change = Change(self._ledger, self._db)
        batch = Batch(self._workspace, change, folder, first_row_id)
        batch.read(reversed(unread.values()))
        self._warn_of_empty_columns(folder, batch.filled)
        new = [delivery for delivery in unread.values() if delivery.id not in is_current]
        self._report.warnings += expiry.refuse_expired(self._workspace, change, new)
        forgetting.drop_forgotten(self._workspace, change)
        self._report.warnings += skip_purged(change, unread, self._workspace.settings.zone)
        for delivery in unread.values():
            delivery.refusal = delivery.refusal or self._refusal(delivery)
        refuse_too_many_names(change, unread.values())
        for delivery in deliveries:
            delivery.refusal = unread.get(delivery.id, delivery).refusal
        accepted = [delivery for delivery in unread.values() if not delivery.refusal]
        if refused := [delivery.id for delivery in unread.values() if delivery.refusal]:
            change.remove_rows(change.added, is_in("delivery_id", refused))

        with self._ledger.transaction() as book:
            shorter = {id for d in deliveries if not d.refusal for id in self._shorter_versions(book, d, ids)}
        shorter |= earlier_fetches(self._ledger, accepted)
        replaced = [*shorter, *(d.id for d in accepted if d.id in is_current)]
        corrections = Corrections(change)
        for delivery in accepted:
            if delivery.id not in is_current or delivery.id in aside:
                corrections.find(delivery, held_before.get(delivery.file.name), others=replaced)
        earlier = EarlierVersions(change, folder, ids)
        partly_gone = [*corrections.copy_aside(), *earlier.find_repeats(replaced)]
        self._remove(change, [*replaced, *earlier.emptied], partly_gone, corrections.whole)

        messages = {d.file.name: f"inbox/{d.file.name} was refused: {d.refusal}." for d in deliveries if d.refusal}
        with change.committing() as book:
            book.execute("update counter set rows = ?", [batch.next_row_id])
            book.execute(f"delete from delivery where {is_in('id', shorter)}")
            earlier.record(book)
            book.executemany(
                "replace into delivery values (?, ?, ?, ?, ?, ?, ?, 0)",
                [(d.id, d.file.name, d.size, d.head, folder.digest, d.rows_read, d.reasons.total()) for d in accepted],
            )
            book.executemany(
                "replace into seen values (?, ?, ?, ?, ?)",
                [(d.file.name, d.file.stamp, folder.digest, d.id, messages.get(d.file.name)) for d in deliveries],
            )
        self._report.refused += messages.values()
        self._report.warnings += [f"inbox/{d.file.name}: {text}." for d in accepted for text in d.warnings]
        self._report.warnings += corrections.notes
        return accepted

    def _remove(self, change: Change, gone: list[str], partly_gone: list[str], corrected: list[str]) -> None:
        """Remove some deliveries, and the rows of others that are in `set_aside` or `repeats`, in one pass a file."""
        is_listed = "row_id in (select row_id from set_aside union all select row_id from repeats)"
        for path, input in self._ledger.files_holding([*gone, *partly_gone]).items():
            is_gone = is_in("delivery_id", corrected) if input == REJECTS else is_listed
            change.remove_rows({path: input}, f"{is_in('delivery_id', gone)} or {is_gone}")

    def _warn_of_empty_columns(self, folder: Folder, filled: set[str]) -> None:
        if filled:
            asked = {} if folder.selects else folder.reading.columns
            asked = {name: name for name in self._workspace.settings.segments if "searched_at" in filled} | asked
            self._report.warnings += [
                f"inbox/{folder.name}: no row that was read has a value in {theirs}, which serpmart.yml names."
                for name, theirs in asked.items()
                if name not in filled
            ]

    def _refusal(self, delivery: Delivery) -> str | None:
        """Return why a delivery has too many unreadable rows, or None."""
        share = self._workspace.settings.inputs.unreadable_share
        ambiguous = delivery.reasons[AMBIGUOUS_DATE]
        reasons = delivery.reasons.copy()
        del reasons[ubi.FACET_REQUEST]
        if ambiguous and (ambiguous > _TOLERATED_ROWS or 2 * delivery.reasons.total() > delivery.rows_read):
            return _format_reasons(Counter({AMBIGUOUS_DATE: ambiguous}))
        if reasons.total() > max(_TOLERATED_ROWS, share * delivery.rows_read):
            return f"{reasons.total():,} of its {delivery.rows_read:,} rows are unreadable: {_format_reasons(reasons)}"
        return None

    def _shorter_versions(self, book: sqlite3.Connection, delivery: Delivery, batch: set[str]) -> list[str]:
        """Return the stored deliveries that are this file, read while it was still being written.

        One that is still in the inbox under another name is a separate delivery.
        """
        under_two_lines = "select id from delivery where head is null order by rowid desc limit 20"
        earlier = book.execute(
            f"""select id, size from delivery
            where (head = ? or name = ? or id in ({under_two_lines})) and size < ? and not is_retracted
                and not exists (select 1 from seen where delivery_id = delivery.id)""",
            [delivery.head, delivery.file.name, delivery.size],
        ).fetchall()
        return delivery.prefixes({id: size for id, size in earlier if id not in batch})


def _format_reasons(reasons: Counter[str]) -> str:
    """List the three most common reasons. No cell is quoted, because `forget` can't erase a scheduler's logs."""
    return "; ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common(3))
