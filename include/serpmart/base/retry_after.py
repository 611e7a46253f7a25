"""How long an HTTP server asks its client to wait."""

import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz


def seconds_to_wait(header: str) -> float | None:
    """Read a Retry-After header, which gives seconds or a date. Returns None if it gives neither."""
    with suppress(ValueError, OverflowError):
        return max(0, mktime_tz(moment) - time.time() if (moment := parsedate_tz(header)) else float(header))
    return None
