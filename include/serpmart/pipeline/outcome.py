"""What a run did, and its closing summary."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from serpmart.audit import CheckResult
from serpmart.base.days import format_days
from serpmart.base.errors import format_count
from serpmart.ingest import STILL_REFUSED, IngestReport


class Outcome(BaseModel):
    """The result of one chunk, or of a step that failed."""

    published: list[date] = []
    blocked: dict[date, list[str]] = {}
    emptied: list[date] = []
    warnings: list[CheckResult] = []
    mart_warnings: list[str] = []
    failures: list[str] = []
    # The failures as the webhook and the report give them: without reasons, which may hold users' data.
    notices: list[str] = []


class RunReport(BaseModel):
    ingest: IngestReport
    failures: list[str]
    notices: list[str]
    published: list[date]
    blocked: dict[date, list[str]]
    # Days that were asked for, or published before, and have no logs.
    empty: list[date]
    warnings: list[str]
    # A message for each log that the run gave up waiting for.
    missing: list[str] = []
    # The run's days that an earlier run blocked, and for which nothing has changed.
    still_blocked: dict[date, list[str]] = {}
    # What the published days' figures leave out, such as "3 pages shown to bots".
    left_out: list[str] = []

    @classmethod
    def of(cls, ingest: IngestReport, outcomes: Sequence[Outcome]) -> "RunReport":
        warnings = format_warnings([warning for outcome in outcomes for warning in outcome.warnings])
        return cls(
            ingest=ingest,
            failures=[failure for outcome in outcomes for failure in outcome.failures],
            notices=list(dict.fromkeys(notice for outcome in outcomes for notice in outcome.notices)),
            published=sorted(day for outcome in outcomes for day in outcome.published),
            blocked={day: reasons for outcome in outcomes for day, reasons in outcome.blocked.items()},
            empty=sorted(day for outcome in outcomes for day in outcome.emptied),
            warnings=[*warnings, *dict.fromkeys(text for outcome in outcomes for text in outcome.mart_warnings)],
        )

    @property
    def refused(self) -> list[str]:
        """A message for each file that this run refused, or that an earlier one did and is still there."""
        return [*self.ingest.refused, *(text for text in self.ingest.warnings if text.endswith(STILL_REFUSED))]

    @property
    def is_ok(self) -> bool:
        return not (self.failures or self.missing or self.blocked or self.still_blocked or self.refused)

    def summary(self) -> str:
        """One line for each fact, the worst first."""
        read = self.ingest
        rows, files = format_count(read.rows_read, "row"), format_count(read.files, "new file")
        unreadable = [f"{format_count(count, 'cell')} of {column}" for column, count in sorted(read.unreadable.items())]
        # A step that failed may have read or published more than it could report.
        published = format_days(self.published) or ("" if self.failures or self.blocked else "nothing new")
        totals = f"{rows} in {files}; {read.rows_rejected:,} rejected" if read.files or not self.failures else ""
        parts = {
            "Failed": self.failures,
            "Missing": self.missing,
            "Blocked": format_blocked(self.blocked) + format_blocked(self.still_blocked, ", as before"),
            "Refused": self.refused,
            "No logs": [format_days(self.empty)],
            "Warning": [text for text in [*read.warnings, *self.warnings] if not text.endswith(STILL_REFUSED)],
            "Published": [published],
            "Left out": ["; ".join(self.left_out)],
            "Unreadable": [", ".join(unreadable)],
            "Read": [totals],
        }
        return "\n".join(
            f"{label:<11}{' '.join(text.splitlines())}" for label, texts in parts.items() for text in texts if text
        )


def format_blocked(blocked: dict[date, list[str]], remark: str = "") -> list[str]:
    return [f"{day}{remark}: {reason}" for day, reasons in sorted(blocked.items()) for reason in reasons]


def format_warnings(results: list[CheckResult]) -> list[str]:
    """One line for each check, with its latest day's message."""
    by_check = defaultdict(list)
    for result in sorted(results, key=lambda result: result.day):
        by_check[result.table, result.check].append(result)
    lines = []
    for *earlier, latest in by_check.values():
        also = f" (Also {format_days(result.day for result in earlier)}.)" if earlier else ""
        lines.append(f"{latest.day}: {latest.message}{also}")
    return lines
