"""The `report` section of `serpmart.yml`."""

from typing import Literal

from pydantic import Field

from serpmart.base.tables import Language
from serpmart.config.base import Section


class Report(Section):
    language: Language = "en"
    """en or ja."""
    title: str | None = None
    """The name at the top of the page, such as your shop's."""
    surface: str | None = None
    """The surface shown in detail. By default `search`, else the busiest. Alerts cover every surface."""
    currency: str = ""
    """A sign to put before amounts of money, such as ¥."""
    trend_days: int = Field(56, ge=7, le=180)
    """How many days the trends go back."""
    periods: list[Literal["week", "month"]] = []
    """With week or month here, each run also writes the report of the last whole one."""
