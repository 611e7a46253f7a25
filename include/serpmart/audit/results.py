"""What the audit finds."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

Severity = Literal["block", "warn", "info"]


class CheckResult(BaseModel):
    day: date
    table: str
    check: str
    severity: Severity
    passed: bool
    # The figure that was judged; for a check on each row, how many rows fail it.
    observed: float | None = None
    # What is wrong, or what an info check reports. Empty where any other check passed.
    message: str = ""
    # Empty too where the check has no Japanese text.
    message_ja: str = ""
