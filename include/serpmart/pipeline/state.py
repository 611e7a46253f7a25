"""The state of each built day, which is committed with the lake's tables."""

from collections.abc import Collection
from datetime import date
from typing import Any

from pydantic import BaseModel

from serpmart.base.digests import digest_of
from serpmart.pipeline.reach import DayDependencies
from serpmart.storage import collection_store, reference
from serpmart.workspace import Workspace, suite_files

_SETTINGS_THAT_CHANGE_NO_TABLE = {"publish", "schedule", "report", "privacy", "engine", "resources", "spark", "inputs"}


class DayInputs(BaseModel):
    """Digests of what a day is built from. A change to `logs` rebuilds it; the others wait for a backfill."""

    logs: str
    settings: str
    reference: str
    # Of the logs before the window. Empty for a day that version 0.1.0 built.
    history: str = ""


class DayState(BaseModel):
    inputs: DayInputs
    # The ledger's version, then the time of planning: a build never replaces one that comes later in this order.
    built_from: tuple[int, int]
    # The lake has rows of the day, though a later build of it may have been blocked.
    is_published: bool
    blocked_by: list[str] = []
    # A digest of the published facts and of all else that the day's marts were built from.
    content: str = ""

    def is_due(self, now: DayInputs) -> bool:
        """Whether its logs changed. A blocked day is also due after an edit, which may have fixed it."""
        before = self.inputs
        has_new_history = before.history not in ("", now.history)
        return bool(before.logs != now.logs or has_new_history or (self.blocked_by and self.is_edited(now)))

    def is_edited(self, now: DayInputs) -> bool:
        """Whether the settings or the reference data changed since it was built."""
        return (self.inputs.settings, self.inputs.reference) != (now.settings, now.reference)


def read_days(state: dict[str, Any]) -> dict[date, DayState]:
    return {date.fromisoformat(day): DayState(**saved) for day, saved in state.get("days", {}).items()}


def write_days(state: dict[str, Any], days: dict[date, DayState]) -> None:
    state["days"] = {str(day): days[day].model_dump(mode="json") for day in sorted(days)}


def first_day_with_facts(state: dict[str, Any]) -> date | None:
    saved = state.get("first_day_with_facts")
    return date.fromisoformat(saved) if saved else None


def buildable_days(workspace: Workspace, state: dict[str, Any], reach: DayDependencies) -> tuple[set[date], set[date]]:
    """The days that have logs, and the days whose logs were all taken back. Dropped days are neither."""
    with_logs = reach.days_with_logs() | set(collection_store.run_digests(workspace))
    shown = {day for day, built in read_days(state).items() if built.is_published or built.blocked_by}
    first = first_day_with_facts(state) or date.min
    return {day for day in with_logs if day >= first}, {day for day in shown - with_logs if day >= first}


def waiting_days(
    workspace: Workspace, state: dict[str, Any], reach: DayDependencies, before: date = date.max
) -> list[date]:
    """The days that a run without dates would build."""
    known = read_days(state)
    days = [day for day in set().union(*buildable_days(workspace, state, reach)) if day < before]
    inputs = current_inputs(workspace, reach, days)
    return sorted(day for day in days if day not in known or known[day].is_due(inputs[day]))


def current_inputs(workspace: Workspace, reach: DayDependencies, days: Collection[date]) -> dict[date, DayInputs]:
    suites = [file.read_bytes() for file in suite_files(workspace.suites)]
    settings = workspace.settings.model_dump_json(exclude=_SETTINGS_THAT_CHANGE_NO_TABLE, exclude_defaults=True)
    settings += "" if workspace.settings.privacy.mask_queries else " unmasked"
    digest = digest_of((settings, suites))
    catalogue, judgments = reference.digests(workspace, days), collection_store.digests(workspace, days)
    runs = collection_store.run_digests(workspace)
    return {
        day: DayInputs(
            logs=reach.digest(day) + runs.get(day, ""),
            settings=digest,
            reference=catalogue[day] + judgments[day],
            history=reach.history_digest(day),
        )
        for day in days
    }
