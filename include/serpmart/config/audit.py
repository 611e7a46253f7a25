"""The `audit` section of `serpmart.yml`."""

from pydantic import Field

from serpmart.config.base import Section


class Audit(Section):
    min_clicks: int = Field(1, ge=1)
    """The click checks skip a day with fewer actual or expected clicks. They allow for chance at any value."""
    stopped_feed_share: float = Field(0.1, ge=0, le=1)
    """A day with under this share of the clicks, actions, conversions or impressions that earlier days predict is
    blocked, unless that could be chance. 0 turns the check off."""
    unmatched_click_share: float = Field(0.5, ge=0, le=1)
    """A day on which more than this share of the clicks match no search is blocked. 1 turns the check off."""
