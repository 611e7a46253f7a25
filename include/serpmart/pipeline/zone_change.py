"""A change of `timezone` moves searches between days, so it is published for all days at once or not at all."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from serpmart.base.days import day_start, format_days, local_day
from serpmart.base.errors import DataError, UsageError
from serpmart.engines.sql import is_in
from serpmart.pipeline.state import first_day_with_facts, read_days
from serpmart.publish import Lake, Publish
from serpmart.publish.scan import open_duck
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables
from serpmart.workspace import Workspace


def days_to_move(workspace: Workspace, state: dict[str, Any]) -> set[date]:
    """After a change of zone, the published days and their neighbours. Otherwise none."""
    zone, before, first_kept = workspace.settings.zone, state.get("timezone"), first_day_with_facts(state)
    if before == zone.key or not (published := [day for day, built in read_days(state).items() if built.is_published]):
        return set()
    if before:
        moves_first_kept = first_kept and day_start(first_kept, zone) != day_start(first_kept, ZoneInfo(before))
    elif misplaced := _misplaced_days(workspace):
        moves_first_kept = first_kept in misplaced
    else:
        return set()
    if moves_first_kept:
        raise UsageError(
            f"timezone can't be changed to {zone.key}: privacy.keep_days has dropped the raw rows before {first_kept}, "
            f"so those days can't be cut again. Nothing was built. Set it back{f' to {before}' if before else ''}, "
            "or start a new workspace."
        )
    return _with_neighbours(published)


def refuse_other_zone(workspace: Workspace, state: dict[str, Any], moved: Sequence[date]) -> None:
    """Refuse to publish if another run has changed the zone, or published in the old one, since the plan."""
    if state.get("timezone") in (None, workspace.settings.timezone):
        return
    first_kept = first_day_with_facts(state) or date.min
    if any(built.is_published and day >= first_kept and day not in moved for day, built in read_days(state).items()):
        raise DataError("timezone was changed while these days were being built. Nothing was published. Run again.")


def refuse_torn_days(
    workspace: Workspace, publish: Publish, chunks: Sequence[Chunk], blocked: Mapping[date, list[str]]
) -> None:
    """Refuse a change of zone that moves a search into or out of a blocked day, which keeps its old rows."""
    if not blocked:
        return
    table, near = fact_tables()["fct_serp"], _with_neighbours(list(blocked))
    old = [file for day in near for file in publish.files(table, day, day)]
    new = [file for chunk in chunks for file in chunk.files(table)]
    with open_duck(workspace, publish.scratch) as engine:

        def pages(files: list[Path]) -> str:
            rows = f"from ({engine.scan(table, files)}) where {is_in(str(table.day_column), near)}"
            return f"(select distinct search_id, {table.day_column} as day {rows})"

        # Only pairs that are missing on the other side, as an id may be used again on the next day.
        moves = engine.db.sql(f"""
            with before as {pages(old)}, after as {pages(new)}
            select distinct before.day, after.day
            from before join after on before.search_id = after.search_id and before.day <> after.day
            where (before.search_id, before.day) not in (select (search_id, day) from after)
                or (after.search_id, after.day) not in (select (search_id, day) from before)""").fetchall()
    if torn := sorted(blocked.keys() & {day for move in moves for day in move}):
        before = publish.state.get("timezone", "what it was")
        raise DataError(
            f"The change of timezone to {workspace.settings.timezone} was not published, and every day stays as it "
            f"was. It moves searches to or from {format_days(torn)}, which the audit blocks. {torn[0]}: "
            f"{' '.join(blocked[torn[0]])} Unblock it, or set timezone back to {before}."
        )


def _misplaced_days(workspace: Workspace) -> set[date]:
    """The days with a search that today's zone puts on another day. For a lake that has not recorded its zone."""
    table = fact_tables()["fct_serp"]
    with open_duck(workspace) as engine:
        rows = engine.scan(table, Lake(workspace).files(table))
        spans = f"select {table.day_column}, epoch_us(min(searched_at)), epoch_us(max(searched_at)) from ({rows})"
        found = engine.db.sql(f"{spans} group by all").fetchall()
    return {day for day, *ends in found if any(local_day(end, workspace.settings.zone) != day for end in ends)}


def _with_neighbours(days: Sequence[date]) -> set[date]:
    return {day + timedelta(days=step) for day in days for step in (-1, 0, 1)}
