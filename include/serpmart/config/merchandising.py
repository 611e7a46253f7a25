"""The `merchandising` section of `serpmart.yml`."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from serpmart.config.base import Section

Attribute = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]


class Target(Section):
    items: list[str] = []
    """Ids of items, or of their parents. Quote an id that starts with 0."""
    categories: list[str] = []
    """Categories of the catalogue."""

    @model_validator(mode="after")
    def _refuse_empty_target(self) -> Self:
        if not self.items and not self.categories:
            raise ValueError("a target needs items or categories.")
        return self


class Merchandising(Section):
    attributes: list[Attribute] = Field(["category"], max_length=20)
    """The catalogue's columns to compare exposure by, such as [category, brand]."""
    targets: dict[str, Target] = Field({}, max_length=100)
    """What you want searches to lead to, such as {sale: {categories: [outlet], items: [A1, B2]}}."""
    result_queries: int = Field(10_000, ge=0)
    """mart_query_item_daily has this many of each day and surface's commonest queries. Others are read from facts."""
    result_lists: int = Field(250_000, ge=0)
    """It takes no more queries once they have shown this many different lists. Each 100,000 cost about 0.5 s."""

    @field_validator("attributes")
    @classmethod
    def _drop_repeats(cls, values: list[str]) -> list[str]:
        return list(dict.fromkeys(values))
