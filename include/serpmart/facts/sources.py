"""The dbt sources: stored log rows and catalogue rows, for a span of time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from serpmart.base.days import HOUR, local_day, utc_offset
from serpmart.config import Settings
from serpmart.engines import Engine
from serpmart.facts.lookups import add_lookups
from serpmart.facts.stages import Span
from serpmart.storage.ledger import RawFileSpan
from serpmart.storage.raw import LOG_TABLES
from serpmart.storage.reference import REFERENCE_TABLES

_LOGS = {table.name: log for log, table in LOG_TABLES.items()} | {"raw_order_events": "events"}
_PARENT_HASHED = ["item_id", "parent_item_id", "greatest(valid_from_us, {0})", "least(valid_to_us, {1})"]


@dataclass(frozen=True)
class Sources:
    # It computes the digests.
    engine: Engine
    settings: Settings
    pieces: Sequence[RawFileSpan]
    catalogue: Sequence[Path]
    # For each kind of event, the first day before which it had surely been logged.
    kinds_known_from: Mapping[str, date]

    def digest(self, name: str, start: int, end: int) -> Sequence[object]:
        """What identifies a source's rows in the span. Empty if there are none."""
        if name == "event_kinds":
            day = local_day(start, self.settings.zone)
            return sorted(kind for kind, known_from in self.kinds_known_from.items() if known_from <= day)
        if name == "item_parents":
            return self._parents_digest(start, end) if self._has_parents else []
        # A stored file never changes, so its name stands for its rows.
        return sorted({piece.path.name for piece in self._pieces(name, [(start, end)])})

    def attach(self, engine: Engine, name: str, spans: Sequence[Span], is_lookup: bool = False) -> None:
        """Give an engine a source with at least the rows of these spans."""
        if name == "item_parents":
            engine.attach(REFERENCE_TABLES["ref_items"], self.catalogue)
            engine.view(name, "select * from ref_items where parent_item_id <> item_id")
        elif name in _LOGS:
            files = sorted({piece.path for piece in self._pieces(name, spans)})
            engine.attach(LOG_TABLES[_LOGS[name]], files, f"{name}_files")
            engine.view(name, f"select * from {name}_files where {self._may_be_within(name, spans)}")
            if name == "raw_searches" and not is_lookup:
                add_lookups(engine, self.settings)

    def _pieces(self, name: str, spans: Sequence[Span]) -> list[RawFileSpan]:
        pieces = (piece for piece in self.pieces if piece.input == _LOGS[name])
        return [
            piece for piece in pieces if any(piece.first_us < end and piece.last_us >= start for start, end in spans)
        ]

    def _may_be_within(self, name: str, spans: Sequence[Span]) -> str:
        """A condition on the time as it was written, which the engine can test without reading most rows."""
        start, end = spans[0][0], spans[-1][1]
        offset = utc_offset(start, self.settings.zone)
        within = f"logged_us between {start + min(offset, 0) - 2 * HOUR} and {end + max(offset, 0) + 2 * HOUR}"
        return f"logged_us is null or {within}" if name == "raw_impressions" else within

    @cached_property
    def _has_parents(self) -> bool:
        self.attach(self.engine, "item_parents", [])
        return not self.engine.frame("select 1 as found from item_parents limit 1").empty

    def _parents_digest(self, start: int, end: int) -> Sequence[object]:
        row_hash = self.engine.row_hash([column.format(start, end) for column in _PARENT_HASHED])
        rows = f"from item_parents where valid_from_us < {end} and valid_to_us > {start}"
        return self.engine.frame(f"select bit_xor({row_hash}) as digest {rows} having count(*) > 0").digest.tolist()
