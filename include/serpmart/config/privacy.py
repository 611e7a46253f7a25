"""The `privacy` section of `serpmart.yml`."""

from pydantic import Field

from serpmart.config.base import Section


class Privacy(Section):
    keep_days: int | None = Field(None, ge=7, le=36_500)
    """How many days of raw rows and facts to keep, up to the latest published day. By default, all.
    The marts of earlier days stay, but those days can never be built again."""
    mask_queries: bool = True
    """Whether e-mail addresses, phone numbers and card numbers in queries become [email], [phone] and [card]."""
