"""The verdicts and caveats of an experiment's row, and the least data that a verdict needs."""

from enum import StrEnum
from typing import Any

from serpmart.base.tables import Better

# The intervals use the normal approximation, which needs this many users in an arm...
LEAST_USERS = 100
# ...and, for a rare or skewed metric, this many who add to it.
LEAST_CONTRIBUTORS = 20
# Always a guardrail: failed requests count in no other metric, so failing on hard searches would look like a gain.
FAILURE_METRIC = "error_rate"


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


# On a guardrail, these are a breach.
HARMED = (Verdict.WORSE, Verdict.HIGHER, Verdict.LOWER)


class Caveat(StrEnum):
    MORE_FAILURES = "more_failures"
    NOT_LOGGED = "not_logged"
    UNEVEN_EXCLUSION = "uneven_exclusion"
    UNBALANCED = "unbalanced_segment"
    STRAYS = "stray_variants"
    MISSING_DAYS = "missing_days"
    LIMIT_REACHED = "limit_reached"


def add_note(row: dict[str, Any], sentence: str | None, caveat: Caveat | None = None) -> None:
    for column, words in (("note", sentence), ("caveats", caveat)):
        if words:
            row[column] = f"{row.get(column, '')} {words}".lstrip()


def judge(estimate: float, margin: float, better: Better) -> Verdict:
    if abs(estimate) <= margin:
        return Verdict.INCONCLUSIVE
    if better == "neither":
        return Verdict.HIGHER if estimate > 0 else Verdict.LOWER
    return Verdict.BETTER if (estimate > 0) == (better == "higher") else Verdict.WORSE


def find_name(names: list[str], declared: str) -> str | None:
    """The logged name for a declared one, in its own letter case if that is there."""
    matches = [name for name in names if name.casefold() == declared.casefold()]
    return declared if declared in matches else min(matches, default=None)
