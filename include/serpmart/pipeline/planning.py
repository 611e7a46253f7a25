"""Choosing the days to build, and fixing what each chunk of them is built from."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from serpmart.base.days import DAY, day_end, day_start, format_days, local_day
from serpmart.base.durable import read_json
from serpmart.base.errors import DataError, UsageError
from serpmart.config import Settings
from serpmart.facts.stages import Calendar, limits
from serpmart.pipeline import scratch
from serpmart.pipeline.damage import refuse_damage
from serpmart.pipeline.reach import DayDependencies
from serpmart.pipeline.state import DayInputs, buildable_days, current_inputs, first_day_with_facts, read_days
from serpmart.pipeline.tables import lake_tables
from serpmart.pipeline.zone_change import days_to_move
from serpmart.publish import Lake
from serpmart.storage import collection_store
from serpmart.storage.chunk import Chunk
from serpmart.storage.ledger import Ledger, RawFileSpan
from serpmart.workspace import Workspace

_MOST_DAYS_IN_A_CHUNK = 120
CONTENTS_FILE = "contents.json"


class Plan(BaseModel):
    """Every step of a chunk works from this, whatever is delivered or edited meanwhile."""

    settings: dict[str, Any]
    built_from: tuple[int, int]
    inputs: dict[date, DayInputs]
    # Published days whose logs have all been taken back.
    emptied: list[date]
    # The span that the stages may read, and the stored logs in it. Their paths are within the workspace.
    start_us: int
    end_us: int
    pieces: list[RawFileSpan]
    # How many searches each day of the span has, if it has any logs.
    searches: dict[date, int]
    kinds_known_from: dict[str, date]
    # What a day's marts are built from besides its facts, settings and reference data.
    other_inputs: dict[date, str]
    # The published content of the days that need nothing more if it comes out the same.
    published: dict[date, str]
    # After a change of zone: the chunks, with this one, that are published in one commit.
    published_with: list[str] = []

    def most_searches(self) -> int:
        """How many searches size an engine for the whole chunk. Days that are only restated are not added up."""
        searches = {day: self.searches.get(day, 0) for day in self.inputs}
        return max(*searches.values(), sum(searches[day] for day in searches if day not in self.published))


def plan(
    workspace: Workspace,
    first: date | None = None,
    last: date | None = None,
    restate_through: date | None = None,
    owner: str = scratch.UNOWNED,
) -> list[str]:
    """The ids of the chunks to build.

    They hold the days from `first` to `last`, changed or not, and the changed days up to `restate_through`.
    With none of the three, they hold every changed day.
    """
    if first and last and first > last:
        raise UsageError(f"The first day, {first}, is after the last, {last}.")
    scratch.sweep(workspace)
    ledger = Ledger(workspace)
    refuse_damage(workspace)
    state = _lake_state(workspace, ledger.first_kept_day())
    known, first_kept = read_days(state), first_day_with_facts(state)
    if first_kept and (first or last or first_kept) < first_kept:
        raise DataError(
            f"Days before {first_kept} can't be built again, as privacy.keep_days has dropped their raw rows. "
            f"Their marts stay as they are. Start from {first_kept} or later."
        )
    planned_at, snapshot = time.time_ns(), ledger.snapshot()
    reach = DayDependencies(workspace.settings, snapshot)
    with_logs, emptied = buildable_days(workspace, state, reach)
    candidates = with_logs | emptied
    asked = {day for day in candidates if (first or last) and (first or day) <= day <= (last or day)}
    moved = days_to_move(workspace, state)
    asked |= moved & candidates
    through = restate_through or (date.min if first or last else date.max)
    inputs = current_inputs(workspace, reach, [day for day in candidates if day in asked or day <= through])
    days = sorted(day for day in inputs if day in asked or day not in known or known[day].is_due(inputs[day]))

    if needed := [day for day in days if any(piece.path in snapshot.lost for piece in reach.window(day).pieces)]:
        message = next(ledger.losses()[p.path] for p in reach.window(needed[0]).pieces if p.path in snapshot.lost)
        raise DataError(f"{format_days(needed)} can't be built from only part of the logs, so nothing was. {message}")

    runs, order_reach = collection_store.run_digests(workspace), limits(workspace.settings)["order_repeat"]
    chunks = list(_chunks(days, reach, workspace.settings.resources.chunk_searches))
    chunk_ids = [scratch.new_chunk_id(owner) for _ in chunks]
    for chunk_id, together in zip(chunk_ids, chunks, strict=True):
        start_us, end_us = _stage_span(workspace.settings, together, with_logs)
        pieces = [
            piece for piece in reach.pieces_between(start_us - order_reach, end_us) if piece.path not in snapshot.lost
        ]
        published = {day: known[day].content for day in together if day in known and day not in asked}
        chunk_plan = Plan(
            settings=workspace.settings.model_dump(mode="json", exclude_unset=True),
            built_from=(snapshot.version, planned_at),
            inputs={day: inputs[day] for day in together},
            emptied=[day for day in together if day in emptied],
            start_us=start_us,
            end_us=end_us,
            pieces=[replace(piece, path=piece.path.relative_to(workspace.root), event_types={}) for piece in pieces],
            searches=_searches_by_day(pieces, workspace.settings),
            kinds_known_from=reach.kinds_known_from(),
            other_inputs={day: repr((reach.rejected(day), runs.get(day))) for day in together},
            published=published,
            published_with=chunk_ids if moved else [],
        )
        folder = scratch.runs_folder(workspace) / chunk_id
        folder.mkdir()
        (folder / "plan.json").write_text(chunk_plan.model_dump_json(), encoding="utf-8")
    return chunk_ids


def open_chunk(workspace: Workspace, chunk_id: str) -> tuple[Workspace, Chunk, Plan]:
    """The workspace as it was planned, the chunk and its plan. Days whose facts came out unchanged leave the chunk."""
    folder = scratch.runs_folder(workspace) / chunk_id
    if not (folder / "plan.json").exists():
        raise UsageError("This chunk's scratch is gone. Start the run again from its first task.")
    chunk_plan = Plan.model_validate_json((folder / "plan.json").read_bytes())
    as_planned = replace(workspace, settings=Settings.model_validate(chunk_plan.settings))
    contents = day_contents(folder)
    days = [
        day
        for day in sorted(chunk_plan.inputs)
        if day not in contents or contents[day] != chunk_plan.published.get(day)
    ]
    return as_planned, Chunk(folder, days, chunk_plan.most_searches()), chunk_plan


def day_contents(chunk_folder: Path) -> dict[date, str]:
    """Each planned day's `DayState.content`, once the facts are built."""
    return {
        date.fromisoformat(day): content for day, content in (read_json(chunk_folder / CONTENTS_FILE) or {}).items()
    }


def _stage_span(settings: Settings, days: list[date], with_logs: set[date]) -> tuple[int, int]:
    needed = {*days}.union(*Calendar.of(settings).needed_days(days, with_logs).values())
    lengths = limits(settings)
    return day_start(min(needed), settings.zone) - lengths["touch"], day_end(max(needed), settings.zone) + 2 * DAY


def _searches_by_day(pieces: list[RawFileSpan], settings: Settings) -> dict[date, int]:
    searches: dict[date, int] = defaultdict(int)
    for piece in pieces:
        for day in {local_day(at, settings.zone) for at in (piece.first_us, piece.last_us)}:
            searches[day] += piece.rows if piece.input == "searches" else 0
    return searches


def _lake_state(workspace: Workspace, first_kept: date | None) -> dict[str, Any]:
    """A lake from an older backup, or a new one, is first told which days have lost their raw rows."""
    lake = Lake(workspace)
    if first_kept and first_kept > (first_day_with_facts(lake.state()) or date.min):
        with lake.publishing(lake_tables(workspace.settings)) as publish:
            publish.state["first_day_with_facts"] = str(first_kept)
    return lake.state()


def _chunks(days: list[date], reach: DayDependencies, most_searches: int) -> Iterator[list[date]]:
    together: list[date] = []
    sizes: dict[tuple[Path, int], int] = {}
    for day in days:
        own = {(p.path, p.first_us): p.rows for p in reach.pieces_of(day) if p.input == "searches"}
        if together and (len(together) == _MOST_DAYS_IN_A_CHUNK or sum((sizes | own).values()) > most_searches):
            yield together
            together, sizes = [], {}
        together.append(day)
        sizes |= own
    if together:
        yield together
