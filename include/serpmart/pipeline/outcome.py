"""What a run did, and its closing summary."""

from collections import defaultdict
from datetime import date

from pydantic import BaseModel

from serpmart.audit import CheckResult
from serpmart.days import spell_days
from serpmart.errors import spell_count
from serpmart.ingest import IngestReport


class Outcome(BaseModel):
    """Of one chunk."""

    published: list[date]
    blocked: dict[date, list[str]]
    emptied: list[date]
    warnings: list[CheckResult]
    mart_warnings: list[str]
    repeats: int


class RunReport(BaseModel):
    ingest: IngestReport
    published: list[date]
    blocked: dict[date, list[str]]
    # Days that were asked for, or published before, and have no logs.
    empty: list[date]
    # Days that an earlier run blocked, and for which nothing has changed.
    still_blocked: list[date]
    repeats: int
    warnings: list[str]

    @property
    def is_ok(self) -> bool:
        return not (self.ingest.refused or self.blocked)

    def summary(self) -> str:
        read = self.ingest
        rows, files = spell_count(read.rows_read, "row"), spell_count(read.files, "new file")
        lines = [f"Read       {rows} in {files}; {read.rows_rejected:,} rejected"]
        lines += [f"Refused    {message}" for message in read.refused]
        if self.published:
            repeats = f"; {spell_count(self.repeats, 'repeated row')} left out" if self.repeats else ""
            lines.append(f"Published  {spell_days(self.published)}{repeats}")
        elif not self.blocked:
            lines.append("Published  nothing new")
        if self.empty:
            lines.append(f"No logs    {spell_days(self.empty)}")
        lines += [f"Blocked    {day}: {reason}" for day, reasons in sorted(self.blocked.items()) for reason in reasons]
        if self.still_blocked:
            lines.append(f"Blocked    {spell_days(self.still_blocked)}, as before: see serpmart status")
        lines += [f"Warning    {message}" for message in [*read.warnings, *self.warnings]]
        return "\n".join(lines)


def spell_warnings(results: list[CheckResult]) -> list[str]:
    """One line for each check, with its latest day's message."""
    by_check = defaultdict(list)
    for result in sorted(results, key=lambda result: result.day):
        by_check[result.table, result.check].append(result)
    lines = []
    for *earlier, latest in by_check.values():
        also = f" (Also {spell_days(result.day for result in earlier)}.)" if earlier else ""
        lines.append(f"{latest.day}: {latest.message}{also}")
    return lines
