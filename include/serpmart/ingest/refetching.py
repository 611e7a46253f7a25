"""A day that is fetched from a source again. The new fetch replaces the last, unless the source has purged the day."""

from collections.abc import Iterable
from datetime import date
from zoneinfo import ZoneInfo

from serpmart.base.days import day_start
from serpmart.engines.sql import is_in
from serpmart.ingest.deliveries import Delivery
from serpmart.ingest.inbox import is_fetch
from serpmart.storage.ledger import REJECTS, Ledger
from serpmart.storage.raw_store import Change, rows_of


def earlier_fetches(ledger: Ledger, deliveries: Iterable[Delivery]) -> set[str]:
    """The stored deliveries that these replace."""
    ids = {delivery.file.name: delivery.id for delivery in deliveries if is_fetch(delivery.file.name)}
    stored = ledger.query(f"select name, id from delivery where {is_in('name', ids)} and not is_retracted")
    return {id for name, id in stored if id != ids[name]}


def skip_purged(change: Change, unread: dict[str, Delivery], zone: ZoneInfo) -> list[str]:
    """Take out of `unread` each fetch that has lost only its earliest rows, and return warnings.

    A source that keeps its logs for a limited time deletes those first. The stored rows are then the only copy.
    Rows from before the day's start are not lost: a new time zone has moved them to the day before.
    """
    warnings = []
    for delivery in [delivery for delivery in unread.values() if not delivery.refusal]:
        earlier = earlier_fetches(change.ledger, [delivery])
        old = [path for path, input in change.ledger.files_holding(earlier).items() if input != REJECTS]
        new = [path for path, input in change.added.items() if input != REJECTS]
        if old and new:
            start = day_start(date.fromisoformat(delivery.file.name.rpartition("/")[2]), zone)
            [(is_purged,)] = change.db.execute(f"""
                select count(*) filter (logged_us < first_us is not true) <= min(rows) and min(rows) < count(*)
                from {rows_of(old, earlier)},
                    (select min(logged_us) as first_us, count(*) as rows from {rows_of(new, [delivery.id])})
                where logged_us < {start} is not true
            """).fetchall()
            if is_purged:
                change.remove_rows(change.added, is_in("delivery_id", [unread.pop(delivery.id).id]))
                warnings.append(purge_warning(delivery.file.name, "its earliest rows"))
    return warnings


def purge_warning(name: str, lost: str) -> str:
    return (
        f"inbox/{name}: the source no longer has {lost}, so the earlier fetch stays. "
        f"To replace it anyway: serpmart retract inbox/{name}, then the same with --undo"
    )
