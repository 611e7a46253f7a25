"""Landing new and changed log files: which to read, which to refuse, and which earlier readings they replace."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache

import duckdb

from serpmart.base.errors import spell_count
from serpmart.engines.sql import is_in
from serpmart.ingest.deliveries import Delivery, fetch
from serpmart.ingest.folders import Folder
from serpmart.ingest.inbox import Inbox, InboxFile
from serpmart.ingest.logs import functions, ubi
from serpmart.ingest.logs.batch import Batch, Cells
from serpmart.ingest.logs.conversion import AMBIGUOUS_DATE
from serpmart.ingest.logs.corrections import Corrections, rows_aside
from serpmart.ingest.logs.earlier_versions import EarlierVersions
from serpmart.ingest.logs.name_limits import refuse_too_many_names
from serpmart.ingest.logs.selects import closed_database
from serpmart.ingest.removal import expiry, forgetting
from serpmart.ingest.report import IngestReport
from serpmart.storage.ledger import REJECTS, Ledger
from serpmart.storage.raw_store import Change, scratch
from serpmart.storage.writer import DayWriter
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

    def land(self, folder: Folder, files: Sequence[InboxFile], held_before: Mapping[str, str]) -> None:
        """`held_before` gives the delivery that each changed file was until now."""
        self._progress(f"Reading {spell_count(len(files), 'file')} in inbox/{folder.name}")
        reasons: Counter[str] = Counter()
        files_before, rows_before = self._report.files, self._report.rows_read
        for deliveries in self._batches(files):
            for delivery in self._land_batch(folder, deliveries, held_before):
                self._report.files += 1
                self._report.rows_read += delivery.rows_read
                self._report.rows_rejected += delivery.reasons.total()
                reasons += delivery.reasons
        del reasons[ubi.FACET_REQUEST]
        if reasons:
            self._report.warnings.append(
                f"inbox/{folder.name}: rows were rejected: {_spell(reasons)}. See them with: serpmart rejects"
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
                    delivery.discard()
                batch, size = [], 0

    def _land_batch(self, folder: Folder, deliveries: list[Delivery], held_before: Mapping[str, str]) -> list[Delivery]:
        """Gives the deliveries that were read and accepted."""
        ids = {delivery.id for delivery in deliveries}
        with self._ledger.transaction() as book:
            (first_row_id,) = book.execute("select rows from counter").fetchone()
            stored = f"select id, name, settings = ? or is_retracted from delivery where {is_in('id', ids)}"
            known = book.execute(stored, [folder.digest]).fetchall()
            aside = rows_aside(book)
        # A version that was corrected counts again only when it is back under its own name.
        present = {(delivery.id, delivery.file.name) for delivery in deliveries}
        is_settled = {id: (id, name) not in present if id in aside else is_read for id, name, is_read in known}
        unread = {d.id: d for d in reversed(deliveries) if not d.refusal and not is_settled.get(d.id)}
        change = Change(self._ledger, self._db)
        batch = self._read(folder, list(reversed(unread.values())), change, first_row_id)
        new = [delivery for delivery in unread.values() if delivery.id not in is_settled]
        self._report.warnings += expiry.turn_away(self._workspace, self._db, change, new)
        forgetting.keep_out(self._workspace, self._db, change)
        for delivery in unread.values():
            delivery.refusal = self._refusal(delivery, batch.cells[delivery.id])
        refuse_too_many_names(self._ledger, self._db, change, unread.values())
        for delivery in deliveries:
            delivery.refusal = unread.get(delivery.id, delivery).refusal
        accepted = [delivery for delivery in unread.values() if not delivery.refusal]
        if refused := [delivery.id for delivery in unread.values() if delivery.refusal]:
            change.remove_rows(change.added, is_in("delivery_id", refused))

        with self._ledger.transaction() as book:
            outgrown = {id for d in deliveries if not d.refusal for id in self._outgrown(book, d, ids)}
        replaced = [*outgrown, *(d.id for d in accepted if d.id in is_settled)]
        corrections = Corrections(self._ledger, self._db, change)
        for delivery in accepted:
            if delivery.id not in is_settled or delivery.id in aside:
                corrections.find(delivery, held_before.get(delivery.file.name), others=replaced)
        earlier = EarlierVersions(self._ledger, self._db, folder, ids)
        thinned = [*corrections.copy_aside(), *earlier.find_repeats(replaced)]
        self._remove(change, [*replaced, *earlier.emptied], thinned, corrections.whole)

        messages = {d.file.name: f"inbox/{d.file.name} was refused: {d.refusal}." for d in deliveries if d.refusal}
        with change.committing() as book:
            book.execute("update counter set rows = ?", [batch.next_row_id])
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
        self._report.warnings += corrections.notes
        unreadable = Counter(self._report.unreadable)
        for delivery in accepted:
            unreadable += Counter({column: cells.unreadable for column, cells in batch.cells[delivery.id].items()})
        self._report.unreadable = dict(unreadable)
        return accepted

    def _remove(self, change: Change, gone: list[str], thinned: list[str], corrected: list[str]) -> None:
        """Remove some deliveries, and the rows of others that are in `set_aside` or `repeats`, in one pass a file."""
        is_listed = "row_id in (select row_id from set_aside union all select row_id from repeats)"
        for path, input in self._ledger.files_holding([*gone, *thinned]).items():
            is_thinned = is_in("delivery_id", corrected) if input == REJECTS else is_listed
            change.remove_rows({path: input}, f"{is_in('delivery_id', gone)} or {is_thinned}")

    def _read(self, folder: Folder, deliveries: list[Delivery], change: Change, first_row_id: int) -> Batch:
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
        return batch

    def _refusal(self, delivery: Delivery, cells: Mapping[str, Cells]) -> str | None:
        share = self._workspace.settings.inputs.unreadable_share
        ambiguous = delivery.reasons[AMBIGUOUS_DATE]
        reasons = delivery.reasons.copy()
        del reasons[ubi.FACET_REQUEST]
        if delivery.refusal:
            return delivery.refusal
        if ambiguous and (ambiguous > _TOLERATED_ROWS or 2 * delivery.reasons.total() > delivery.rows_read):
            return _spell(Counter({AMBIGUOUS_DATE: ambiguous}))
        if reasons.total() > max(_TOLERATED_ROWS, share * delivery.rows_read):
            return f"{reasons.total():,} of its {delivery.rows_read:,} rows are unreadable: {_spell(reasons)}"
        for column, counts in cells.items():
            if counts.misplaced > max(_TOLERATED_ROWS, max(share, 0.5) * counts.filled):
                return (
                    f"{counts.misplaced:,} of the {counts.filled:,} values of {column} are unreadable, so its cells "
                    "may be shifted or mapped wrongly. If the column holds something else, list it in ignored_columns"
                )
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


def _spell(reasons: Counter[str]) -> str:
    """Without any cell's text: a message outlives `forget` in logs."""
    return "; ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common(3))
