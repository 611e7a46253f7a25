"""The retention setting: old raw rows and facts go, and the marts made from them stay."""

from collections import Counter
from datetime import date, datetime, timedelta

from serpmart.base.days import DAY, format_days, local_day
from serpmart.ingest.removal.expiry import drop_rows
from serpmart.pipeline.reach import DayDependencies
from serpmart.pipeline.state import first_day_with_facts, read_days, waiting_days
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake
from serpmart.storage.ledger import Ledger, Snapshot
from serpmart.workspace import Workspace

# A day with fewer rows than this share of the third busiest day's is assumed to come from a wrong clock.
_LEAST_SHARE = 0.01


def drop_old_days(workspace: Workspace) -> list[str]:
    """Drop the raw rows and facts past `privacy.keep_days`. Returns warnings about days that are kept longer."""
    if not (keep_days := workspace.settings.privacy.keep_days):
        return []
    lake, ledger = Lake(workspace), Ledger(workspace)
    # No late file may be stored between choosing the days and dropping them.
    with workspace.lock("ingest"):
        state, snapshot = lake.state(), ledger.snapshot()
        known, reach = read_days(state), DayDependencies(workspace.settings, snapshot)
        first = first_day_with_facts(state)
        latest = _latest_day(workspace, snapshot, [day for day, built in known.items() if built.is_published])
        wanted = latest - timedelta(days=keep_days - 1) if latest else date.min
        unbuilt = waiting_days(workspace, state, reach, before=wanted)
        wanted = min([wanted, *unbuilt])
        if old := [day for day in known if (first or date.min) <= day < wanted]:
            first = _drop_facts(workspace, old, wanted)
        if first and latest:
            drop_rows(workspace, first, reach.window(first).start_us - DAY, latest)
    if not unbuilt:
        return []
    return [
        f"privacy.keep_days drops nothing from {unbuilt[0]} on until serpmart run has built {format_days(unbuilt)}."
    ]


def _latest_day(workspace: Workspace, snapshot: Snapshot, published: list[date]) -> date | None:
    """The day to count back from. The clock only rules out the future, so a paused feed loses nothing."""
    zone = workspace.settings.zone
    rows: Counter[date] = Counter()
    for piece in snapshot.pieces:
        rows[local_day((piece.first_us + piece.last_us) // 2, zone)] += piece.rows
    busy = min((count for _, count in rows.most_common(3)), default=0)
    least, today = max(1, _LEAST_SHARE * busy), datetime.now(zone).date()
    return max((day for day in published if day <= today and rows[day] >= least), default=None)


def _drop_facts(workspace: Workspace, days: list[date], first_kept: date) -> date:
    with Lake(workspace).publishing(lake_tables(workspace.settings)) as publish:
        for table in publish.tables:
            is_by_user = not table.is_public and "user_id" in table.column_names
            if table.day_column and (table.name.startswith("fct_") or is_by_user):
                publish.replace(table, days, [])
        publish.state["first_day_with_facts"] = str(first_kept)
    return first_kept
