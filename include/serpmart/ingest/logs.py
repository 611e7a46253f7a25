"""Landing new and changed log files: which to read, which to refuse, and which earlier readings they replace."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache

import duckdb

from serpmart.engines.sql import is_in
from serpmart.errors import spell_count
from serpmart.ingest import expiry, forgetting, functions, ubi
from serpmart.ingest.batch import Batch
from serpmart.ingest.conversion import AMBIGUOUS_DATE
from serpmart.ingest.deliveries import Delivery, fetch
from serpmart.ingest.earlier_versions import EarlierVersions
from serpmart.ingest.folders import Folder
from serpmart.ingest.inbox import Inbox, InboxFile
from serpmart.ingest.report import IngestReport
from serpmart.ingest.selects import closed_database
from serpmart.ingest.store import Change, scratch
from serpmart.ingest.writer import DayWriter
from serpmart.ledger import Ledger
from serpmart.workspace import Workspace

_BATCH_BYTES = 500_000_000
_TOLERATED_ROWS = 10


class Landing:
    def __init__(
        self,
        workspace: Workspace,
        inbox: Inbox,
        db: duckdb.DuckDBPyConnection,
        report: IngestReport,
        progress: Callable[[str], None],
    ) -> None:
        self._workspace, self._inbox, self._db, self._report, self._progress = workspace, inbox, db, report, progress
        self._ledger = Ledger(workspace)
        functions.install(db)

    def land(self, folder: Folder, files: Sequence[InboxFile]) -> None:
        self._progress(f"Reading {spell_count(len(files), 'file')} in inbox/{folder.name}")
        reasons: Counter[str] = Counter()
        examples: dict[str, str] = {}
        files_before, rows_before = self._report.files, self._report.rows_read
        for deliveries in self._batches(files):
            for delivery in self._land_batch(folder, deliveries):
                self._report.files += 1
                self._report.rows_read += delivery.rows_read
                self._report.rows_rejected += delivery.reasons.total()
                reasons += delivery.reasons
                examples = delivery.examples | examples
        del reasons[ubi.FACET_REQUEST]
        if reasons:
            self._report.warnings.append(
                f"inbox/{folder.name}: rows were rejected: {_spell(reasons, examples)}. See them with: serpmart rejects"
            )
        if self._report.files > files_before and self._report.rows_read == rows_before:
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
                    delivery.copy.unlink(missing_ok=True)
                batch, size = [], 0

    def _land_batch(self, folder: Folder, deliveries: list[Delivery]) -> list[Delivery]:
        """Gives the deliveries that were read and accepted."""
        with self._ledger.transaction() as book:
            (first_row_id,) = book.execute("select rows from counter").fetchone()
            stored = (
                f"select id, settings = ? or is_retracted from delivery where {is_in('id', (d.id for d in deliveries))}"
            )
            is_settled = dict(book.execute(stored, [folder.digest]).fetchall())
        unread = {d.id: d for d in reversed(deliveries) if not d.refusal and not is_settled.get(d.id)}
        change = Change(self._ledger, self._db)
        next_row_id = self._read(folder, list(reversed(unread.values())), change, first_row_id)
        new = [delivery for delivery in unread.values() if delivery.id not in is_settled]
        self._report.warnings += expiry.turn_away(self._workspace, self._db, change, new)
        forgetting.keep_out(self._workspace, self._db, change)
        for delivery in deliveries:
            if copied := unread.get(delivery.id):
                delivery.refusal = copied.refusal or self._refusal(copied)
        accepted = [delivery for delivery in unread.values() if not delivery.refusal]
        if refused := [delivery.id for delivery in unread.values() if delivery.refusal]:
            change.remove_rows(change.added, is_in("delivery_id", refused))
        with self._ledger.transaction() as book:
            ids = {delivery.id for delivery in deliveries}
            outgrown = {id for d in deliveries if not d.refusal for id in self._outgrown(book, d, ids)}
        earlier = EarlierVersions(self._ledger, self._db, folder, ids)
        earlier.remove_with([*outgrown, *(d.id for d in accepted if d.id in is_settled)], accepted, change)

        messages = {d.file.name: f"inbox/{d.file.name} was refused: {d.refusal}." for d in deliveries if d.refusal}
        with change.committing() as book:
            book.execute("update counter set rows = ?", [next_row_id])
            book.execute(f"delete from delivery where {is_in('id', outgrown)}")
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
        return accepted

    def _read(self, folder: Folder, deliveries: list[Delivery], change: Change, first_row_id: int) -> int:
        with ExitStack() as stack:

            @cache
            def select_db() -> duckdb.DuckDBPyConnection:
                return stack.enter_context(closed_database(self._workspace))

            writer = stack.enter_context(DayWriter(change))
            batch = Batch(self._db, select_db, self._workspace.settings, folder, writer, first_row_id)
            batch.read(deliveries)
        if batch.filled:
            asked = {} if folder.selects else folder.reading.columns
            asked = {name: name for name in self._workspace.settings.segments if "searched_at" in batch.filled} | asked
            self._report.warnings += [
                f"inbox/{folder.name}: no row that was read has a value in {theirs}, which serpmart.yml names."
                for name, theirs in asked.items()
                if name not in batch.filled
            ]
        return batch.next_row_id

    def _refusal(self, delivery: Delivery) -> str | None:
        if delivery.reasons[AMBIGUOUS_DATE] and (
            delivery.reasons[AMBIGUOUS_DATE] > _TOLERATED_ROWS or 2 * delivery.reasons.total() > delivery.rows_read
        ):
            return _spell(Counter({AMBIGUOUS_DATE: delivery.reasons[AMBIGUOUS_DATE]}), delivery.examples)
        reasons = delivery.reasons.copy()
        del reasons[ubi.FACET_REQUEST]
        if reasons.total() > max(
            _TOLERATED_ROWS, self._workspace.settings.inputs.unreadable_share * delivery.rows_read
        ):
            causes = _spell(reasons, delivery.examples)
            return f"{reasons.total():,} of its {delivery.rows_read:,} rows are unreadable: {causes}"
        return None

    def _outgrown(self, book: sqlite3.Connection, delivery: Delivery, batch: set[str]) -> list[str]:
        """The stored deliveries that were this one while it was being written, whose last row may be cut short.

        One that is still in the inbox under another name is a delivery in its own right.
        """
        barely_begun = "select id from delivery where head is null order by rowid desc limit 20"
        earlier = book.execute(
            f"""select id, size from delivery
            where (head = ? or name = ? or id in ({barely_begun})) and size < ? and not is_retracted
                and not exists (select 1 from seen where delivery_id = delivery.id)""",
            [delivery.head, delivery.file.name, delivery.size],
        ).fetchall()
        return delivery.beginnings({id: size for id, size in earlier if id not in batch})


def _spell(reasons: Counter[str], examples: dict[str, str]) -> str:
    shown = {reason: f", such as {value!r}" for reason, value in examples.items()}
    return "; ".join(f"{reason} ({count:,}{shown.get(reason, '')})" for reason, count in reasons.most_common(3))
