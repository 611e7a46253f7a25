"""The `audit` section of `serpmart.yml`."""

from pydantic import Field

from serpmart.config.base import Section


class Audit(Section):
    min_clicks: int = Field(50, ge=1)
    """The click checks judge only a day that has, or should have, this many clicks. Fewer could be chance."""
    stopped_feed_share: float = Field(0.1, ge=0, le=1)
    """A day with under this share of the clicks that earlier days predict is blocked. 0 turns the check off."""
    unmatched_click_share: float = Field(0.5, ge=0, le=1)
    """A day on which more than this share of the clicks match no search is blocked. 1 turns the check off."""
