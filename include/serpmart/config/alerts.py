"""The `alerts` section of `serpmart.yml`."""

from datetime import date
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from serpmart.config.base import Section


class SpecialDays(Section):
    first: date
    """The first day."""
    last: date | None = None
    """The last day, where there are several."""
    name: str = "special day"
    """What to mark them with."""

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_day(cls, given: Any) -> Any:
        return {"first": given} if isinstance(given, date | str) else given

    @model_validator(mode="after")
    def _refuse_backward_range(self) -> Self:
        if self.last and self.last < self.first:
            raise ValueError(f"the last day, {self.last}, is before the first, {self.first}.")
        return self


class Alerts(Section):
    metrics: list[str] | None = None
    """The metrics to watch in place of the headline ones, such as [searches, ctr, cvr]. Your own can be among them."""
    false_alarm_rate: float = Field(0.02, ge=0.0001, le=0.5)
    """The share of ordinary days that may have an alert by chance. Raise it to hear of smaller changes."""
    least_change: float = Field(0.03, ge=0, le=1)
    """A change of less than this share of the expected value is no alert, even if it is certain."""
    special_days: list[SpecialDays] = []
    """Sales and holidays, such as [2026-11-27, {first: 2026-12-29, last: 2027-01-03, name: New Year}]."""
    webhook: bool = True
    """Notify the webhook, if SERPMART_WEBHOOK_URL is set. false sends nothing for this workspace."""
    accepted_queries: list[str] = []
    """Queries whose results you changed on purpose. They are not listed as broken."""
    language: Literal["en", "ja"] = "en"
    """The language of the messages sent to the webhook in SERPMART_WEBHOOK_URL: en or ja."""

    def special_day(self, day: date) -> str | None:
        return next((days.name for days in self.special_days if days.first <= day <= (days.last or days.first)), None)
