"""Whether the day was better or worse than usual, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from serpmart.report.blocks import Cell, Tone
from serpmart.report.sections.quality import failed_checks, finding
from serpmart.report.source import Source
from serpmart.report.wording import Wording


@dataclass(frozen=True)
class Verdict:
    tone: Tone
    headline: str
    reasons: Sequence[Cell]
    notes: Sequence[str] = ()


def verdict(source: Source, say: Wording) -> Verdict:
    if source.is_blocked:
        reasons = [finding(say, check) for check in failed_checks(source) if check["severity"] == "block"]
        notes = [say("verdict.older_figures", day=say.day(source.day))] if source.figures else []
        return Verdict("warn", say("verdict.blocked"), reasons, notes)
    if not source.figures:
        return Verdict("warn", say("verdict.no_searches"), [])
    return Verdict("quiet", say("verdict.early"), [])
