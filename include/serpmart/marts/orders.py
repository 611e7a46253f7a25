"""SQL that identifies an order, over a row of `fct_conversion` or `fct_refund`."""

from serpmart.config import Settings
from serpmart.engines.sql import is_in


def real_order_id(settings: Settings) -> str:
    """The order_id, or NULL where it is a placeholder."""
    placeholders = sorted({name.lower() for name in settings.definitions.placeholder_ids})
    return f"case when not ({is_in('lower(order_id)', placeholders)}) then order_id end"


def order_key(settings: Settings) -> str:
    """A key that differs between one user's orders: the real order_id, else the event_id of the lines."""
    return f"coalesce({real_order_id(settings)}, event_id, cast(event_key as string))"
