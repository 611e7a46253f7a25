"""The dbt variables for a chunk."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from serpmart.base.days import DAY, HOUR, MINUTE, SECOND, from_micros
from serpmart.base.queries import HIRAGANA, KATAKANA
from serpmart.config import Settings


def dbt_variables(
    settings: Settings, days: Sequence[date], start_us: int, end_us: int, earlier_kinds: Collection[str]
) -> dict[str, Any]:
    defined = settings.definitions
    return {
        "days": [(day - date(1970, 1, 1)).days for day in days],
        "window": {"start": start_us, "end": end_us},
        "zone": zone_offsets(settings.zone, start_us - 3 * DAY, end_us + 3 * DAY),
        "event_kinds": settings.events.by_type(),
        "earlier_kinds": sorted(earlier_kinds),
        "placeholder_ids": [name.lower() for name in defined.placeholder_ids],
        "infinite_scroll_surfaces": defined.infinite_scroll_surfaces,
        "fold_kana": defined.fold_kana and {"katakana": KATAKANA, "hiragana": HIRAGANA},
        "first_page": settings.inputs.searches.first_page,
        "bot_serps_per_day": defined.bot_serps_per_day,
        "currency": (defined.currency or "").upper(),
        "exchange_rates": defined.rates,
        "limits": {
            "repeat": round(defined.repeat_minutes * MINUTE),
            "typing": round(defined.typing_seconds * SECOND),
            "paging": round(defined.paging_minutes * MINUTE),
            "session_gap": round(defined.session_gap_minutes * MINUTE),
            "attribution": round(defined.attribution_hours * HOUR),
            "clock_skew": round(defined.clock_skew_minutes * MINUTE),
            "satisfied": round(defined.satisfied_seconds * SECOND),
        },
    }


def zone_offsets(zone: ZoneInfo, start_us: int, end_us: int) -> dict[str, Any]:
    """The zone's offset at the start, and each change to it. A skipped or doubled wall time keeps the older offset."""

    def offset_at(micros: int) -> int:
        return (from_micros(micros).astimezone(zone).utcoffset() or timedelta()) // timedelta(microseconds=1)

    changes = []
    for earlier in range(start_us - start_us % DAY, end_us, DAY):
        old, new = offset_at(earlier), offset_at(earlier + DAY)
        if old != new:
            seconds = range(earlier, earlier + DAY + 1, SECOND)
            change = seconds[bisect_left(seconds, True, key=lambda micros: offset_at(micros) != old)]
            changes.append({"utc_us": change, "wall_us": change + max(old, new), "offset": new})
    return {"offset": offset_at(start_us - start_us % DAY), "changes": changes}
