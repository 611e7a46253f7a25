"""What to do with a variant, given one day's results."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from serpmart.config.experiments import Plan
from serpmart.experiments.verdict import HARMED, Caveat, Verdict

Row = dict[str, Any]
_FAULTS = (Verdict.NO_CONTROL, Verdict.SAMPLE_RATIO_MISMATCH, Verdict.UNDECLARED_SPLIT, Verdict.UNFAIR_TEAMS)


class Action(StrEnum):
    SHIP = "ship"
    DONT_SHIP = "dont_ship"
    KEEP_RUNNING = "keep_running"
    STOP = "stop"
    NO_DECISION = "no_decision"


@dataclass(frozen=True)
class Decision:
    action: Action
    # A verdict, a caveat, guardrail_in_doubt, no_useful_effect, no_direction or ended.
    reason: str
    # The rows of the guardrails that are the reason.
    guardrails: Sequence[Row] = ()
    days_needed: int | None = None


def decide(primary: Row, guardrails: Sequence[Row], plan: Plan, has_ended: bool = False) -> Decision:
    """Decide from a variant's rows. Harm comes before gain, and only the always-valid verdict can say "ship"."""
    verdict, caveats = primary["verdict"], primary.get("caveats", "").split()
    if verdict in _FAULTS:
        causes = [cause for cause in (Caveat.UNBALANCED, Caveat.UNEVEN_EXCLUSION) if cause in caveats]
        return Decision(Action.NO_DECISION, causes[0] if causes else verdict)
    if breached := [row for row in guardrails if row["verdict"] in HARMED]:
        return Decision(Action.DONT_SHIP, Verdict.GUARDRAIL_BREACHED, breached)
    if verdict == Verdict.WORSE:
        return Decision(Action.DONT_SHIP, verdict)
    if Caveat.MORE_FAILURES in caveats:
        return Decision(Action.DONT_SHIP, Caveat.MORE_FAILURES)
    if Caveat.NOT_LOGGED in caveats:
        return Decision(Action.NO_DECISION, Caveat.NOT_LOGGED)
    if verdict in (Verdict.HIGHER, Verdict.LOWER):
        return Decision(Action.NO_DECISION, "no_direction")
    if verdict == Verdict.BETTER:
        if doubtful := [row for row in guardrails if _looks_harmed(row, plan.alpha)]:
            return Decision(Action.DONT_SHIP if has_ended else Action.KEEP_RUNNING, "guardrail_in_doubt", doubtful)
        return Decision(Action.SHIP, verdict)
    if primary.get("ci_low") is not None and _best_case(primary) < plan.effect:
        return Decision(Action.STOP, "no_useful_effect")
    if has_ended:
        return Decision(Action.STOP, "ended")
    days = primary.get("days_needed")
    return Decision(Action.KEEP_RUNNING, verdict, days_needed=None if days is None else max(1, days))


def worst_case(row: Row) -> float:
    """The largest relative harm that the interval allows."""
    return {"higher": -row["ci_low"], "lower": row["ci_high"]}.get(row["better"], _largest_change(row))


def _best_case(row: Row) -> float:
    return {"higher": row["ci_high"], "lower": -row["ci_low"]}.get(row["better"], _largest_change(row))


def _largest_change(row: Row) -> float:
    return max(-row["ci_low"], row["ci_high"])


def _looks_harmed(row: Row, alpha: float) -> bool:
    """Whether a fixed-horizon test finds harm. Clicks are significant long before revenue is, so "ship" waits then."""
    if row.get("p_value", 1) >= alpha:
        return False
    return row["better"] == "neither" or (row["difference"] > 0) == (row["better"] == "lower")
