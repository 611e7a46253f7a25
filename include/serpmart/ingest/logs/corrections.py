"""A file corrected in place: its new version replaces the old, whose rows are kept aside.

Log rotation and an export of "the last seven days" also reuse a name, and must lose no rows.
So a correction is recognised by comparing the rows of the two versions.
"""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from serpmart.base.days import MINUTE
from serpmart.base.errors import format_count
from serpmart.config.logs import LOGS
from serpmart.engines.duck import DuckEngine
from serpmart.engines.sql import literal
from serpmart.ingest.deliveries import Delivery
from serpmart.storage.ledger import REJECTS, SHOWN_ID_LENGTH
from serpmart.storage.raw import LOG_TABLES
from serpmart.storage.raw_store import Change, is_aside, label_of, of_input, rows_of

_NOT_COMPARED = ("row_id", "delivery_id", "unread_cells")


@dataclass(frozen=True)
class _Overlap:
    """The rows of an old version, counted by what the new version has of them."""

    rows: int
    same: int
    changed: int
    dropped: int  # from the middle: a file that was cut or has moved on in time lacks rows only at its ends
    has_moved: bool  # the new version has hours beyond the old one's, or shares neither its start nor its end
    is_untimed: bool  # most rows have no time, so a later day that reuses their ids looks like a correction

    def replaced_rows(self, had_rejects: bool) -> str | None:
        """The SQL condition on `compared` for the rows that the new version replaces, if it is a correction."""
        if 2 * (self.same + self.changed) <= self.rows:
            return "comes_again" if self.same > self.changed > 0 else None
        if not self.changed + self.dropped:
            return "true" if had_rejects and self.same == self.rows else None
        return "comes_again or is_inside" if self.has_moved else "true"


class Corrections:
    """The corrections among the deliveries of a batch. `notes` has a message for each."""

    def __init__(self, change: Change) -> None:
        self._ledger, self._db, self._change = change.ledger, change.db, change
        self._engine = DuckEngine(change.db)
        self.notes: list[str] = []
        self.whole: list[str] = []  # the versions of which no row is left, whose rejects are removed too
        self._db.execute("create or replace temp table set_aside (delivery_id varchar, row_id bigint)")

    def find(self, delivery: Delivery, held_before: str | None, others: Collection[str]) -> None:
        """Add to the table `set_aside` what a delivery corrects in earlier ones of its name, except `others`."""
        name = delivery.file.name
        for old in self._earlier_versions(delivery, held_before, others):
            overlap = self._compare(old, delivery.id)
            retract = f"serpmart retract {shlex.quote(f'inbox/{name}')} --delivery"
            condition = overlap.replaced_rows(REJECTS in self._ledger.files_holding([old]).values())
            if condition and overlap.is_untimed:
                self.notes.append(
                    f"inbox/{name} has no times, and reuses the search ids of an earlier version. Both count. "
                    f"If it is a correction: {retract} {old[:SHOWN_ID_LENGTH]}"
                )
            elif condition:
                chosen = f"insert into set_aside select {literal(old)}, row_id from compared where {condition}"
                [(rows,)] = self._db.execute(chosen).fetchall()
                self.whole += [old] * (rows == overlap.rows)
                self.notes.append(
                    f"inbox/{name} was corrected: it replaces {format_count(rows, 'row')} of an earlier version, which "
                    f"is kept aside. To go back to that version: {retract} {delivery.id[:SHOWN_ID_LENGTH]}"
                )
            elif overlap.same < overlap.rows < 2 * overlap.same and not overlap.has_moved:
                self.notes.append(
                    f"inbox/{name} no longer has {format_count(overlap.rows - overlap.same, 'row')} at its start or "
                    f"end. Such rows still count. If they were wrong: {retract} {old[:SHOWN_ID_LENGTH]}"
                )

    def copy_aside(self) -> list[str]:
        """Copy the rows in `set_aside`, and return their deliveries. The caller removes the originals."""
        ids = [id for (id,) in self._db.execute("select distinct delivery_id from set_aside").fetchall()]
        self._change.copy_rows(self._files(ids), "row_id in (select row_id from set_aside)", aside=True)
        return ids

    def _earlier_versions(self, delivery: Delivery, held_before: str | None, others: Collection[str]) -> list[str]:
        """Return the versions with rows in the delivery's hours. For rows without times, only the latest."""
        name = delivery.file.name.removesuffix(".gz")
        named = "select id from delivery where (name in (?, ?) or id = ?) and not is_retracted order by rowid"
        ids = [id for (id,) in self._ledger.query(named, name, f"{name}.gz", held_before) if id not in others]
        new = [path for path, input in self._change.added.items() if input != REJECTS] if ids else []
        labels = set(map(label_of, new))
        if not (near := [path for path in self._files(ids) if label_of(path) in labels]):
            return []
        found = self._db.execute(f"""
            select distinct delivery_id from {rows_of(near, ids)}, (
                select min(logged_us) as first_us, max(logged_us) as last_us, bool_or(logged_us is null) as is_untimed
                from {rows_of(new, [delivery.id])}
            )
            where logged_us between first_us and last_us or is_untimed and delivery_id = {literal(ids[-1])}""")
        return sorted(id for (id,) in found.fetchall())

    def _files(self, ids: Collection[str]) -> dict[Path, str]:
        files = self._ledger.files_holding(ids).items()
        return {path: input for path, input in files if input != REJECTS and not is_aside(path)}

    def _keys(self, files: Mapping[Path, str], id: str) -> str:
        queries = []
        for input, table in LOG_TABLES.items():
            fields = ", ".join(f'"{name}"' for name in table.column_names if name not in _NOT_COMPARED)
            (id_value, with_id), (owner, content) = LOGS[input].recognised_by
            rows = self._engine.scan(table, of_input(files, input))
            queries.append(f"""
                select '{input}' as input, row_id, logged_us, hash({fields}) as whole,
                    if({id_value} is null, null, hash({id_value}, {with_id}, logged_us)) as by_id,
                    hash({owner}, {content}, logged_us) as by_content, {owner} is not null as has_owner
                from ({rows}) where delivery_id = {literal(id)}""")
        return " union all ".join(queries)

    def _compare(self, old: str, new: str) -> _Overlap:
        """Compare two versions. The table `compared` gets a row for each row of the old one."""
        self._db.execute(f"""
            create or replace temp table compared as
            with
                old as materialized ({self._keys(self._files([old]), old)}),
                new as materialized ({self._keys(self._change.added, new)}),
                like_instants as (
                    select input, logged_us, count(*) from old where logged_us is not null group by all
                    intersect select input, logged_us, count(*) from new group by all
                ),
                marked as (
                    select old.*, whole in (select whole from new) as is_same,
                        by_id in (select by_id from new) as has_same_id,
                        by_content in (select by_content from new) as has_same_content,
                        like_instants.input is not null as is_at_like_instant
                    from old left join like_instants using (input, logged_us)
                ),
                times as (
                    select
                        -- Dates or hours alone, in any zone. Unrelated rows often share such a time.
                        bool_and(logged_us % {15 * MINUTE} = 0) as is_coarse,
                        bool_or(logged_us % {MINUTE} <> 0) as has_seconds,
                        avg(is_at_like_instant::int) > 0.5 and min(logged_us) < max(logged_us) as is_same_pattern,
                        2 * count(*) filter (has_same_id) >= count(*) as shares_ids
                    from marked
                ),
                matched as (
                    select
                        input, row_id, logged_us, is_same,
                        (is_same or case
                            when is_coarse then has_same_id and has_same_content
                            when has_same_id or has_same_content and has_owner then true
                            -- Most instants have as many rows as before. That needs one more sign to be evidence.
                            when is_at_like_instant and is_same_pattern
                                then shares_ids or has_same_content and has_seconds
                        end) is true as comes_again
                    from marked, times
                ),
                hours as (select min(logged_us) as first_us, max(logged_us) as last_us from new)
            select
                row_id, logged_us, is_same, comes_again,
                coalesce(logged_us > first_us and logged_us < last_us, false)
                    and row_id between min(row_id) filter (comes_again) over of_input
                        and max(row_id) filter (comes_again) over of_input as is_inside,
                coalesce(first_us < began_us or last_us > ended_us or first_us > began_us and last_us < ended_us, true)
                    as has_moved
            from matched, hours, (select min(logged_us) as began_us, max(logged_us) as ended_us from old)
            window of_input as (partition by input)""")
        [counts] = self._db.execute("""
            select count(*), count(*) filter (is_same), count(*) filter (comes_again and not is_same),
                count(*) filter (is_inside and not comes_again), bool_or(has_moved), 2 * count(logged_us) < count(*)
            from compared""").fetchall()
        return _Overlap(*counts)
