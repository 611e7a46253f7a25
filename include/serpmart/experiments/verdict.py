"""What a row concludes, and how much evidence that takes."""

from enum import StrEnum

from serpmart.tables import Better

# The intervals rest on the normal approximation, which needs this many users in an arm...
LEAST_USERS = 100
# ...and, for a rare or lopsided metric, this many who add to it.
LEAST_CONTRIBUTORS = 20
# A split, or a draw of teams, less likely than this is taken for a fault.
FAULT_P_VALUE = 0.001


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    HIGHER = "higher"
    LOWER = "lower"
    INCONCLUSIVE = "inconclusive"
    GUARDRAIL_BREACHED = "guardrail_breached"
    CONTROL = "control"
    TOO_LITTLE_DATA = "too_little_data"
    NO_CONTROL = "no_control"
    SAMPLE_RATIO_MISMATCH = "sample_ratio_mismatch"
    UNDECLARED_SPLIT = "undeclared_split"
    UNFAIR_TEAMS = "unfair_teams"


def judge(estimate: float, margin: float, better: Better) -> Verdict:
    if abs(estimate) <= margin:
        return Verdict.INCONCLUSIVE
    if better == "neither":
        return Verdict.HIGHER if estimate > 0 else Verdict.LOWER
    return Verdict.BETTER if (estimate > 0) == (better == "higher") else Verdict.WORSE


def find_control(names: list[str], control: str) -> str | None:
    """The name that is the control's, in its own letter case if that is there."""
    matches = [name for name in names if name.casefold() == control.casefold()]
    return control if control in matches else min(matches, default=None)
