"""The `schedule` section of `serpmart.yml`."""

from datetime import time
from typing import Any

from pydantic import Field, field_validator

from serpmart.config.base import Section


class Schedule(Section):
    at: time = time(2)
    """When the nightly run evaluates the day before, on the workspace's clock. In quotes, such as "05:30"."""
    wait_hours: float | None = Field(None, ge=0, le=23)
    """How long after that time the nightly run waits for the day's logs. Unset, 23, or 6 after a week without logs."""

    @field_validator("at", mode="before")
    @classmethod
    def _refuse_numbers_and_zones(cls, given: Any) -> Any:
        # YAML reads an unquoted 5:30 as the number 330.
        if isinstance(given, str):
            hour, _, rest = given.partition(":")
            if hour.isdigit() and rest.replace(":", "").isdigit():
                return f"{hour:0>2}:{rest}"
        raise ValueError('write a time of day in quotes and without a zone, such as "05:30".')
