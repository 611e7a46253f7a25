"""Storing the marts' `stored` intermediates by day, so that a late click or login reads no impressions again."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from serpmart.base.digests import digest_of
from serpmart.base.tables import Table
from serpmart.engines import Engine, open_engine
from serpmart.facts.results import Result, Results
from serpmart.marts.mart import DayContext
from serpmart.marts.queries import queries, upstream
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables
from serpmart.storage.reference import REFERENCE_TABLES


@dataclass(frozen=True)
class ShownInputs:
    """Digests of all that a day's stored intermediates may be built from."""

    pages: str
    settings: str
    reference: str
    # A backfill builds them again, whatever is stored.
    may_reuse: bool


def attach_facts(engine: Engine, chunk: Chunk) -> None:
    """Give the engine the reference tables, and the facts of the chunk's days."""
    for table in REFERENCE_TABLES.values():
        engine.attach(table, chunk.files(table))
    for table in fact_tables().values():
        engine.attach(table, _of_days(chunk.files(table), chunk.days))


class StoredIntermediates(ExitStack):
    def __init__(self, chunk: Chunk, inputs: Mapping[date, ShownInputs]) -> None:
        super().__init__()
        self._chunk, self._inputs = chunk, inputs
        self._ready: set[str] = set()
        self._contexts: dict[tuple[date, ...], DayContext] = {}

    def attach(self, context: DayContext, name: str, variables: Mapping[str, Any]) -> None:
        """Give the context's engine an intermediate. Only the days that have no stored result are built."""
        table = Table(name, "", queries()[name].stored_columns, day_column="search_date", is_partitioned=True)
        results, folder = Results(context.workspace), self._chunk.table_folder(table)
        if name not in self._ready:
            self._ready.add(name)
            shutil.rmtree(folder, ignore_errors=True)  # from an earlier try
            digests = {day: self._digest(name, self._inputs[day]) for day in self._chunk.days}
            missing = tuple(
                day
                for day, digest in digests.items()
                if not (self._inputs[day].may_reuse and results.fetch(name, day, digest, folder.parent))
            )
            if missing:
                of_missing = self._context_of(context, missing)
                of_missing.engine.write(table, of_missing.sql(name, **variables), folder, missing)
            for day in missing:
                files = _of_days(self._chunk.files(table), [day])
                results.keep(name, day, Result(built_from=digests[day]), folder.parent, files)
        context.engine.attach(table, _of_days(self._chunk.files(table), context.days))

    def _context_of(self, context: DayContext, days: tuple[date, ...]) -> DayContext:
        """A context that has only these days. It needs an engine of its own, as its intermediates have other rows."""
        if days == tuple(context.days):
            return context
        if days not in self._contexts:
            engine = self.enter_context(open_engine(context.settings, self._chunk.folder, self._chunk.searches))
            attach_facts(engine, replace(self._chunk, days=list(days)))
            self._contexts[days] = DayContext(engine, context.workspace, days, attach_stored=self.attach)
        return self._contexts[days]

    @staticmethod
    def _digest(name: str, inputs: ShownInputs) -> str:
        reads_reference = not upstream([name]).isdisjoint(REFERENCE_TABLES)
        return digest_of((inputs.pages, inputs.settings, reads_reference and inputs.reference))


def _of_days(files: Sequence[Path], days: Sequence[date]) -> list[Path]:
    names = set(map(str, days))
    return [file for file in files if file.parent.name.partition("=")[2] in names]
