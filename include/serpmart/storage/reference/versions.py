"""What the stored rows say was true within a window of time."""

from bisect import bisect_right
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection

from serpmart.base.days import DAY, day_start, wall_to_utc
from serpmart.engines.sql import literal
from serpmart.storage.reference.store import ALWAYS, FOREVER, Input, Store
from serpmart.storage.reference.timeline import Files, wall_start

# More than a wall clock is ever off UTC, on either side.
_ZONE_MARGIN = 2 * DAY


class Window:
    """Each method returns a query. Validity is clipped to the window, and otherwise doesn't depend on it."""

    def __init__(self, db: DuckDBPyConnection, store: Store, zone: ZoneInfo, start_us: int, end_us: int) -> None:
        self.db, self.store, self.zone, self.start_us, self.end_us = db, store, zone, start_us, end_us
        # Of a wall time that comes twice, ICU takes the later. The logs take the earlier, with the day before's offset.
        db.execute(f"""
            create or replace macro utc(wall) as epoch_us(timezone({literal(zone.key)}, make_timestamp(wall)));
            create or replace macro earlier_utc(wall) as list_transform(
                [[utc(wall - {DAY}) + {DAY}, utc(wall)]],
                lambda two: case
                    when two[1] < two[2] and epoch_us(timezone({literal(zone.key)}, make_timestamptz(two[1]))) = wall
                    then two[1] else two[2]
                end
            )[1];
            create or replace macro instant(logged) as case
                when logged.has_zone then logged.us when logged.us is not null then earlier_utc(logged.us)
            end""")

    def items(self) -> str:
        """The items' versions. The latest row about an item holds: an undated row, a snapshot or a change."""
        shelf, files = self.store.manifest.items, Files(self.db, self.store.folder, "items")
        snapshots, since_us = self._snapshots("items")
        undated = files.scan(shelf.undated.values())
        changes = files.since(shelf.changes, since_us - _ZONE_MARGIN)
        first_snapshot_us = self._first_snapshot("items")
        statement = "item_id, content, instant(created_at) as created_us, instant(removed_at) as removed_us"
        self.db.execute(f"""
            create or replace temp table item_versions as
            with undated as (select {statement} from ({undated})),
            snapshots as (select {statement}, instant(updated_at) as updated_us, from_us, to_us from ({snapshots})),
            logged_changes as (
                select {statement}, coalesce(instant(updated_at), instant(created_at)) as at_us from ({changes})
            ),
            -- A row that only says that an item was removed is a change too.
            changes as (from logged_changes union all select *, removed_us from undated where removed_us is not null),
            -- The next snapshot replaces an item's changes, even where it repeats the one before or omits the item.
            checkpoints as (
                select item_id, from_us as at_us from snapshots
                union select item_id, to_us from snapshots where to_us < {FOREVER}
                union select item_id, {first_snapshot_us} from undated where {first_snapshot_us} < {FOREVER}
                union select item_id, start_us
                from changes asof join (from items_days where start_us < {FOREVER}) on at_us < start_us
            ),
            statements as (
                -- An item's first change also gives what it was since its creation.
                select item_id, content, created_us, removed_us, {ALWAYS} as at_us, {ALWAYS} as earliest_us, 0 as rank
                from (
                    from logged_changes
                    qualify at_us = min(at_us) over (partition by item_id)
                )
                where created_us < at_us and at_us > {self.start_us} and created_us < {first_snapshot_us}
                union all select *, {ALWAYS}, {ALWAYS}, if(removed_us is null, 2, 1) from undated
                -- A dump taken during its day holds changes of that day, which count from their own time.
                union all select checkpoints.item_id, content, created_us, removed_us,
                    if(updated_us > at_us and updated_us < to_us, updated_us, at_us), at_us, 3
                from checkpoints left join snapshots
                    on checkpoints.item_id = snapshots.item_id and at_us >= from_us and at_us < to_us
                union all select *, at_us, 4 from changes
            ),
            ordered as (
                select *,
                    case when lag(content) over by_time is null
                        then greatest(earliest_us, lag(at_us) over by_time) else at_us end as from_us,
                    lead(at_us, 1, {FOREVER}) over by_time as to_us
                from statements
                window by_time as (partition by item_id order by at_us, rank, removed_us desc nulls first, content)
            )
            select content, {self._clipped("from_us, created_us", "to_us, removed_us")}
            from ordered where content is not null and valid_from_us < valid_to_us""")
        stored = " union all ".join(f"select {files.names} from ({rows})" for rows in (undated, snapshots, changes))
        return f"""
            select * from item_versions join (
                select distinct on (content) content, item_id, parent_item_id, category, price, attributes
                from ({stored})
            ) using (content)"""

    def blocklist(self) -> str:
        """The lines of the undated files and of the snapshot in force. Neither unblocks what the other blocks."""
        files = Files(self.db, self.store.folder, "blocklist")
        undated = files.scan(self.store.manifest.blocklist.undated.values())
        validity = self._clipped("from_us, instant(blocked_from)", "to_us, instant(blocked_until)")
        return f"""
            select distinct content, item_id, attributes, reason, {validity}
            from (
                select {files.names}, {ALWAYS} as from_us, {FOREVER} as to_us from ({undated})
                union all by name from ({self._snapshots("blocklist")[0]})
            )
            where valid_from_us < valid_to_us"""

    def indexing(self) -> str:
        files = Files(self.db, self.store.folder, "indexing")
        # A row that was changed after it was last indexed doesn't show which change was indexed.
        return f"""
            select item_id, indexed_us, max(changed_us) filter (where changed_us <= indexed_us) as changed_us
            from (
                select item_id, instant(indexed_at) as indexed_us, instant(changed_at) as changed_us
                from ({files.since(self.store.manifest.indexing, self.start_us - _ZONE_MARGIN)})
                where from_us between {self.start_us - _ZONE_MARGIN} and {self.end_us + _ZONE_MARGIN}
            )
            where indexed_us >= {self.start_us} and indexed_us < {self.end_us}
            group by item_id, indexed_us"""

    def latest_indexing(self) -> str:
        """When each item last reached the index, in the window or not."""
        rows = Files(self.db, self.store.folder, "indexing").since(self.store.manifest.indexing, FOREVER)
        return f"select item_id, max(instant(indexed_at)) as indexed_us, null as changed_us from ({rows}) group by all"

    def known_since(self) -> dict[str, int]:
        """When each input starts, or FOREVER for one that was never delivered."""
        manifest = self.store.manifest
        first_change = min((part.first_us for part in manifest.items.changes), default=FOREVER)
        return {
            "items": ALWAYS if manifest.items.undated else min(first_change, self._first_snapshot("items")),
            "blocklist": ALWAYS if manifest.blocklist.has_undated_file else self._first_snapshot("blocklist"),
            "indexed_at": self._first_indexing(),
        }

    def _first_indexing(self) -> int:
        if not (parts := self.store.manifest.indexing):
            return FOREVER
        first = min(parts, key=lambda part: part.first_us)
        rows = Files(self.db, self.store.folder, "indexing").scan([first.file])
        zoned = self.db.sql(f"select bool_and(indexed_at.has_zone) from ({rows}) where from_us = {first.first_us}")
        return first.first_us if zoned.fetchall() == [(True,)] else wall_to_utc(first.first_us, self.zone)

    def _first_snapshot(self, name: Input) -> int:
        days = self.store.shelf(name).snapshot_days
        return day_start(days[0], self.zone) if days else FOREVER

    def _snapshots(self, name: Input) -> tuple[str, int]:
        """The snapshots' rows with spans as instants, and a time from which they are complete."""
        shelf = self.store.shelf(name)
        starts = [day_start(day, self.zone) for day in shelf.snapshot_days]
        self.db.execute(
            f"create or replace temp table {name}_days as select unnest(?) as wall_us, unnest(?) as start_us",
            [[*map(wall_start, shelf.snapshot_days), FOREVER], [*starts, FOREVER]],
        )
        # The snapshot before the one in force still holds for items that changed later in that one's day.
        earlier = starts[: bisect_right(starts, self.start_us)][-2:]
        since_us = earlier[0] if earlier else self.start_us
        rows = f"""
            select stored.* replace (opened.start_us as from_us, closed.start_us as to_us)
            from ({Files(self.db, self.store.folder, name).since(shelf.snapshots, since_us - _ZONE_MARGIN)}) as stored
            join {name}_days as opened on stored.from_us = opened.wall_us
            join {name}_days as closed on stored.to_us = closed.wall_us
            where opened.start_us < {self.end_us}"""
        return rows, since_us

    def _clipped(self, starts: str, ends: str) -> str:
        return f"greatest({starts}, {self.start_us}) as valid_from_us, least({ends}, {self.end_us}) as valid_to_us"
