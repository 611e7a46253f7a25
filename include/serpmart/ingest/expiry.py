"""Dropping raw rows that are past the retention setting, and keeping late ones out."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import duckdb

from serpmart.days import day_start, from_micros
from serpmart.durable import swap_in
from serpmart.engines.duck import file_list
from serpmart.ingest.store import Change
from serpmart.ledger import Ledger
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from serpmart.ingest.deliveries import Delivery


def drop_rows(ledger: Ledger, first_day: date, needed_from_us: int) -> None:
    """Empty the files that end before the rows which the first kept day needs. The caller holds the `ingest` lock.

    The ledger keeps their counts and times, so the days that remain are built and audited as they were before.
    """
    pieces = ledger.snapshot().pieces
    old = {piece.path for piece in pieces} - {piece.path for piece in pieces if piece.last_us >= needed_from_us}
    with ledger.transaction() as book:
        book.execute("update privacy set first_day = ?, needed_from_us = ?", [str(first_day), needed_from_us])
        rejects = book.execute("select path from rejected group by path having max(logged_us) < ?", [needed_from_us])
        old |= {ledger.folder / path for (path,) in rejects}
        full = [path for (path,) in book.execute("select path from file where rows > 0") if ledger.folder / path in old]
    for path in full:
        import pyarrow.parquet as pq

        file = ledger.folder / path
        pq.write_table(pq.read_schema(file).empty_table(), draft := file.with_suffix(".draft"), store_schema=False)
        swap_in(draft, file)
    with ledger.transaction() as book:
        book.executemany("update file set rows = 0, sketch = '[]' where path = ?", [(path,) for path in full])


def turn_away(
    workspace: Workspace, db: duckdb.DuckDBPyConnection, change: Change, new: Iterable["Delivery"]
) -> list[str]:
    """Refuse the new deliveries that are all for dropped days, and give warnings about those that partly are."""
    with Ledger(workspace).transaction() as book:
        first_day, needed_from_us = book.execute("select first_day, needed_from_us from privacy").fetchone()
    if not first_day or not change.added:
        return []
    zone = workspace.settings.zone
    is_late = _is_before(day_start(date.fromisoformat(first_day), zone), zone)
    rows = f"read_parquet({file_list(list(change.added))}, hive_partitioning = false, union_by_name = true)"
    counts = db.execute(f"select delivery_id, count(*) filter ({is_late}), count(*) from {rows} group by all")
    late = {id: (count, total) for id, count, total in counts.fetchall() if count}
    dropped = f"days before {first_day}, whose raw rows and facts were dropped by privacy.keep_days"
    warnings = []
    for delivery in (delivery for delivery in new if delivery.id in late and not delivery.refusal):
        count, total = late[delivery.id]
        if count == total:
            delivery.refusal = f"it is for {dropped}"
        else:
            warnings.append(f"inbox/{delivery.file.name}: {count:,} of {total:,} rows were refused as for {dropped}.")
    change.remove_rows(change.added, _is_before(needed_from_us, zone))
    return warnings


def _is_before(instant_us: int, zone: ZoneInfo) -> str:
    offset = zone.utcoffset(from_micros(instant_us).astimezone(zone)) or timedelta()
    return f"logged_us < if(has_zone, {instant_us}, {instant_us + offset // timedelta(microseconds=1)})"
