"""The dbt variables, and a digest of everything else that decides what the models give."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import serpmart
from serpmart.base.days import DAY, SECOND, utc_offset
from serpmart.base.digests import digest_of
from serpmart.base.queries import HIRAGANA, KATAKANA
from serpmart.base.resources import shipped
from serpmart.config import Settings
from serpmart.facts.stages import Span, limits

_EPOCH = date(1970, 1, 1)
# The libraries whose hashes or lists end up in stored rows.
_LIBRARIES = ("duckdb", "crawler-user-agents", "phonenumberslite")


def dbt_parameters(days: Sequence[date], spans: Sequence[Span], kinds_known_from: Mapping[str, date]) -> dict[str, Any]:
    """The variables that change every night, as SQL. A model can only write them out, and not compute with them."""
    return {
        "days": ", ".join(str((day - _EPOCH).days) for day in days),
        "spans": [[str(instant) for instant in span] for span in spans],
        "kinds_known_from": {
            kind: str((kinds_known_from[kind] - _EPOCH).days) if kind in kinds_known_from else "null"
            for kind in ("click", "action", "conversion")
        },
    }


def dbt_variables(settings: Settings, spans: Sequence[Span]) -> dict[str, Any]:
    defined, lengths = settings.definitions, limits(settings)
    reach = max(lengths.values()) + 3 * DAY
    return {
        "zone": zone_offsets(settings.zone, spans[0][0] - reach, spans[-1][1] + reach),
        "event_kinds": settings.events.by_type(),
        "placeholder_ids": [name.lower() for name in defined.placeholder_ids],
        "infinite_scroll_surfaces": defined.infinite_scroll_surfaces,
        "recommendation_surfaces": defined.recommendation_surfaces,
        "fold_kana": defined.fold_kana and {"katakana": KATAKANA, "hiragana": HIRAGANA},
        "mask_queries": settings.privacy.mask_queries,
        "first_page": _first_page(settings),
        "bot_serps_per_day": defined.bot_serps_per_day,
        "currency": (defined.currency or "").upper(),
        "exchange_rates": defined.rates,
        "limits": lengths,
    }


def definitions_digest(settings: Settings) -> str:
    parts = settings.model_dump_json(include={"timezone", "engine", "events", "definitions"})
    others = _first_page(settings), settings.privacy.mask_queries, code_digest()
    return digest_of((parts, others))


@cache
def code_digest() -> str:
    """Changes with any upgrade or edit of serpmart, so that no result of other code is used."""
    libraries = [version(name) for name in _LIBRARIES]
    return digest_of((libraries, _folder_digest(Path(serpmart.__file__).parent), project_digest()))


@cache
def project_digest() -> str:
    return _folder_digest(shipped("dbt_project"))


def _folder_digest(folder: Path) -> str:
    return digest_of(
        [file.read_bytes() for file in sorted(folder.rglob("*")) if file.suffix in (".py", ".sql", ".yml")]
    )


def _first_page(settings: Settings) -> int:
    return getattr(settings.inputs.reading("searches"), "first_page", 1)


def zone_offsets(zone: ZoneInfo, start_us: int, end_us: int) -> dict[str, Any]:
    """The zone's offset at the start, and each change to it. A skipped or doubled wall time keeps the older offset."""
    offset_at = partial(utc_offset, zone=zone)
    changes = []
    for earlier in range(start_us - start_us % DAY, end_us, DAY):
        old, new = offset_at(earlier), offset_at(earlier + DAY)
        if old != new:
            seconds = range(earlier, earlier + DAY + 1, SECOND)
            change = seconds[bisect_left(seconds, True, key=lambda micros: offset_at(micros) != old)]
            changes.append({"utc_us": change, "wall_us": change + max(old, new), "offset": new})
    return {"offset": offset_at(start_us - start_us % DAY), "changes": changes}
