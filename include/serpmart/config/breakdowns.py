"""The `breakdowns` section of `serpmart.yml`."""

from typing import Annotated

from pydantic import Field, field_validator

from serpmart.config.base import Section


class Breakdowns(Section):
    retention_days: list[Annotated[int, Field(ge=1, le=366)]] = Field([1, 3, 7, 28], min_length=1, max_length=12)
    """The values of n_days in mart_retention_daily. Each night reads as many days of users as the largest."""

    @field_validator("retention_days")
    @classmethod
    def _drop_repeats(cls, days: list[int]) -> list[int]:
        return sorted(set(days))
