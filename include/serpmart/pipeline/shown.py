"""Storing the marts' `stored` intermediates by day, so that a late click or login reads no impressions again."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from serpmart.base.digests import digest_of
from serpmart.base.tables import Table
from serpmart.engines import Engine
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


def attach_facts(engine: Engine, chunk: Chunk, days: Sequence[date]) -> None:
    """Give the engine the chunk's reference tables, and the facts of these days."""
    for table in REFERENCE_TABLES.values():
        engine.attach(table, chunk.files(table))
    for table in fact_tables().values():
        engine.attach(table, _of_days(chunk.files(table), days))


def attach_stored(
    batch: Chunk, inputs: Mapping[date, ShownInputs], context: DayContext, name: str, variables: Mapping[str, Any]
) -> None:
    """Give the context's engine an intermediate. It is built unless each of the batch's days has a stored result."""
    table = Table(name, "", queries()[name].stored_columns, day_column="search_date", is_partitioned=True)
    results, folder = Results(context.workspace), batch.table_folder(table)
    digests = {day: _digest(name, inputs[day]) for day in batch.days}
    if not all(inputs[day].may_reuse and results.fetch(name, day, digests[day], folder.parent) for day in digests):
        shutil.rmtree(folder, ignore_errors=True)
        context.engine.write(table, context.sql(name, **variables), folder, batch.days)
        for day, digest in digests.items():
            results.keep(name, day, Result(built_from=digest), folder.parent, _of_days(batch.files(table), [day]))
    context.engine.attach(table, batch.files(table))


def _digest(name: str, inputs: ShownInputs) -> str:
    reads_reference = not upstream([name]).isdisjoint(REFERENCE_TABLES)
    return digest_of((inputs.pages, inputs.settings, reads_reference and inputs.reference))


def _of_days(files: Sequence[Path], days: Sequence[date]) -> list[Path]:
    names = set(map(str, days))
    return [file for file in files if file.parent.name.partition("=")[2] in names]
