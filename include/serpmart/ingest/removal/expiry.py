"""Dropping raw rows that are past the retention setting, and refusing late ones."""

from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from serpmart.base.days import DAY, day_end, day_start, from_micros, wall_to_utc
from serpmart.base.durable import is_whole_parquet, swap_in
from serpmart.engines.sql import is_in
from serpmart.ingest.deliveries import Delivery
from serpmart.storage.ledger import REJECTS, Ledger
from serpmart.storage.raw_store import Change, is_aside, label_of, of_input, read_files
from serpmart.workspace import Workspace


def drop_rows(workspace: Workspace, first_day: date, needed_from_us: int, latest_day: date) -> None:
    """Empty the files that end before the rows which the first kept day needs. The caller holds the `ingest` lock.

    The ledger keeps their counts and times, so the days that remain are built and audited as they were before.
    """
    ledger, zone = Ledger(workspace), workspace.settings.zone
    with ledger.transaction() as book:
        book.execute("update privacy set first_day = ?, needed_from_us = ?", [str(first_day), needed_from_us])
        full = book.execute("select path, input from file where rows > 0 order by number").fetchall()
        ends = book.execute("""
            select path, has_zone, max(last_us)
            from (select path, has_zone, last_us from piece union all select path, has_zone, logged_us from rejected)
            group by path, has_zone""").fetchall()
    last_us: dict[str, int] = {}
    for path, has_zone, logged_us in ends:
        instant = logged_us if has_zone else wall_to_utc(logged_us, zone)
        last_us[path] = max(instant, last_us.get(path, instant))
    old = _old_files(full, last_us, needed_from_us, day_end(latest_day, zone) + DAY)
    for file in (ledger.folder / path for path in old):
        import pyarrow.parquet as pq

        if is_whole_parquet(file):
            pq.write_table(pq.read_schema(file).empty_table(), draft := file.with_suffix(".draft"), store_schema=False)
            swap_in(draft, file)
        else:
            file.unlink(missing_ok=True)
    with ledger.transaction() as book:
        book.executemany("update file set rows = 0, sketch = '[]' where path = ?", [(path,) for path in old])


def _old_files(files: list[tuple[str, str]], last_us: dict[str, int], from_us: int, until_us: int) -> list[str]:
    """Return the files to empty. `files` has each path and input, in the order stored.

    Rows that no day is built from may have no time, or a wrong one. Their age is that of the logs stored before them.
    """
    old, is_among_kept = [], False
    for path, input in files:
        last = last_us.get(path)
        is_among_kept |= last is not None and from_us <= last < until_us
        is_unused = input == REJECTS or is_aside(Path(path))
        if (last is not None and last < from_us) or (is_unused and not is_among_kept):
            old.append(path)
    return old


def refuse_expired(workspace: Workspace, change: Change, new: Iterable[Delivery]) -> list[str]:
    """Refuse the new deliveries that are all for dropped days, and return warnings about those that partly are."""
    [(first_day, needed_from_us)] = change.ledger.query("select first_day, needed_from_us from privacy")
    if not first_day or not change.added:
        return []
    zone = workspace.settings.zone
    is_late = _is_before(day_start(date.fromisoformat(first_day), zone), zone)
    counts = f"select delivery_id, count(*) filter ({is_late}), count(*) from {read_files(change.added)} group by all"
    late = {id: (count, total) for id, count, total in change.db.execute(counts).fetchall() if count}
    dropped = f"days before {first_day}, whose raw rows and facts were dropped by privacy.keep_days"
    warnings = []
    for delivery in (delivery for delivery in new if delivery.id in late and not delivery.refusal):
        count, total = late[delivery.id]
        if count == total:
            delivery.refusal = f"it is for {dropped}"
        else:
            warnings.append(f"inbox/{delivery.file.name}: {count:,} of {total:,} rows were refused as for {dropped}.")
    change.remove_rows(change.added, _is_before(needed_from_us, zone))
    # A file that is read again must not bring back the rejects that expired without a usable time.
    emptied = "select path, delivery_id from holding join file using (path) where input = ? and file.rows = 0"
    expired = change.ledger.query(emptied, REJECTS)
    for path in of_input(change.added, REJECTS):
        ids = [id for old, id in expired if label_of(Path(old)) == label_of(path)]
        change.remove_rows({path: REJECTS}, is_in("delivery_id", ids))
    return warnings


def _is_before(instant_us: int, zone: ZoneInfo) -> str:
    offset = zone.utcoffset(from_micros(instant_us).astimezone(zone)) or timedelta()
    return f"logged_us < if(has_zone, {instant_us}, {instant_us + offset // timedelta(microseconds=1)})"
