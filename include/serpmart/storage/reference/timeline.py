"""Rows that each hold for a span of time, stored once however often they are delivered.

The rows that still hold are in one file and the ended ones in others, so a night's delivery reads and writes the
current catalogue and never its history. Spans are in logged microseconds, of the wall clock where there is no zone.
"""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from uuid import uuid4
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection

from serpmart.base.days import day_start
from serpmart.engines.duck import file_list
from serpmart.engines.sql import literal
from serpmart.storage.reference.store import ALWAYS, COLUMNS, FOREVER, Part, StoredInput

_SPAN = {"source": "varchar", "from_us": "bigint", "to_us": "bigint"}
_LATER = "partition by item_id order by from_us range between 1 following and unbounded following"


def wall_start(day: date) -> int:
    return day_start(day, ZoneInfo("UTC"))


def with_content(kind: str, rows: str) -> str:
    """A query's stored columns, and their digest."""
    columns = ", ".join(COLUMNS[kind])
    return f"select {columns}, md5_number_lower(to_json(row({columns}))) as content from ({rows})"


class Files:
    """The stored files of one kind of row."""

    def __init__(self, db: DuckDBPyConnection, folder: Path, kind: str) -> None:
        self.db = db
        self.folder = folder
        self.columns = COLUMNS[kind] | {"content": "ubigint"}
        self.names = ", ".join(self.columns)

    def scan(self, files: Iterable[str]) -> str:
        if paths := [self.folder / file for file in files]:
            return f"select * from read_parquet({file_list(paths)}, hive_partitioning = false)"
        nulls = ", ".join(f"cast(null as {type}) as {name}" for name, type in (self.columns | _SPAN).items())
        return f"select {nulls} where false"

    def since(self, parts: list[Part], since_us: int) -> str:
        """At least the rows that held at this time or later."""
        return self.scan(part.file for part in parts if part.last_us >= since_us)

    def write(self, rows: str) -> str | None:
        """The name of a new file, or None for no rows."""
        file = f"{uuid4().hex}.parquet"
        written = self.db.execute(f"copy ({rows}) to {literal(self.folder / file)} (format parquet)").fetchall()
        return file if written != [(0,)] else None

    def put_snapshot(self, shelf: StoredInput, day: date, rows: str) -> None:
        """Store a day's snapshot, which holds until the next one. It replaces an earlier snapshot of that day."""
        start = wall_start(day)
        end = min((wall_start(later) for later in shelf.snapshot_days if later > day), default=FOREVER)
        stored = self.since(shelf.snapshots, start)
        merged = f"""
            with spans as (
                select content, from_us, least(to_us, {start}) as to_us from ({stored}) where from_us < {start}
                union all select content, greatest(from_us, {end}), to_us from ({stored}) where to_us > {end}
                union all select distinct content, {start}, {end} from ({rows})
            ),
            opened as (
                select *, case when lag(to_us) over earlier = from_us then null else from_us end as opened_us
                from spans window earlier as (partition by content order by from_us)
            ),
            joined as (
                select content, min(from_us) as from_us, max(to_us) as to_us
                from (select *, max(opened_us) over (partition by content order by from_us) as run from opened)
                group by content, run
            ),
            contents as (
                select distinct on (content) *
                from (select {self.names} from ({stored}) union all select {self.names} from ({rows}))
            )
            select {self.names}, cast(null as varchar) as source, from_us, to_us
            from joined join contents using (content)"""
        shelf.snapshots = self._replace_since(shelf.snapshots, start, merged)
        shelf.snapshot_days = sorted({*shelf.snapshot_days, day})

    def held_before(self, shelf: StoredInput, at_us: int) -> str:
        """The rows of the last snapshot before a time."""
        return f"from ({self.since(shelf.snapshots, at_us)}) where from_us < {at_us} and to_us >= {at_us}"

    def remove_snapshot(self, shelf: StoredInput, day: date) -> None:
        """Remove a day's snapshot. The one before it then holds for that time too."""
        self.put_snapshot(shelf, day, self.held_before(shelf, wall_start(day)))
        shelf.snapshot_days.remove(day)

    def remove_changes(self, parts: list[Part], source: str, kept_items: str, new_source: str) -> list[Part]:
        """Remove a source's rows, except those of some items, which pass to another source."""
        is_its = f"source is not distinct from {literal(source)}"
        merged = f"""
            select * replace (
                if({is_its}, {literal(new_source)}, source) as source,
                least({FOREVER}, min(from_us) over later) as to_us
            )
            from ({self.since(parts, ALWAYS)})
            where not ({is_its}) or item_id in ({kept_items})
            window later as ({_LATER})"""
        return self._replace_since(parts, ALWAYS, merged)

    def add_changes(self, parts: list[Part], rows: str, at: str, source: str | None) -> list[Part]:
        """Add rows that hold from `at` until the item's next. They correct their own source's rows of that time."""
        self.db.execute(f"""
            create or replace temp table fresh as
            select distinct on (content) {self.names}, cast({literal(source)} as varchar) as source,
                {at} as from_us, {FOREVER} as to_us
            from ({rows}) anti join ({self.since(parts, FOREVER)}) using (content)""")
        ((since_us,),) = self.db.execute("select min(from_us) from fresh").fetchall()
        if since_us is None:
            return parts
        stored = self.since(parts, since_us)
        merged = f"""
            select * replace (least(to_us, min(from_us) over later) as to_us)
            from (
                select * from ({stored}) as stored
                where content in (select content from ({rows})) or not exists (
                    select 1 from fresh
                    where fresh.item_id = stored.item_id and fresh.from_us = stored.from_us
                        and fresh.source = stored.source
                )
                union all select * from fresh anti join ({stored}) using (content)
            )
            window later as ({_LATER})"""
        return self._replace_since(parts, since_us, merged)

    def _replace_since(self, parts: list[Part], since_us: int, rows: str) -> list[Part]:
        self.db.execute(f"create or replace temp table merged as {rows}")
        kept = [part for part in parts if part.last_us < since_us]
        for which in (f"to_us < {FOREVER}", f"to_us = {FOREVER}"):
            if file := self.write(f"select * from merged where {which}"):
                ((first, last),) = self.db.sql(f"select min(from_us), max(to_us) from merged where {which}").fetchall()
                kept.append(Part(file=file, first_us=first, last_us=last))
        return kept
