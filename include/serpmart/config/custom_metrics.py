"""A user's own metrics, declared under `metrics` in `serpmart.yml`."""

from pydantic import Field

from serpmart.base.tables import Better, Unit
from serpmart.config.base import Section


class CustomMetric(Section):
    numerator: str = Field(min_length=1)
    """A SQL expression over a row of `fct_search`, summed over searches. True counts as 1."""
    denominator: str = Field("1", min_length=1)
    """The same kind of expression. By default each search counts once."""
    name_en: str | None = None
    """Its English name."""
    name_ja: str | None = None
    """Its Japanese name."""
    unit: Unit = "ratio"
    """How to show it."""
    better: Better = "higher"
    """Whether higher or lower values are better."""
