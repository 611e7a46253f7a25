"""The step that builds marts: each day's from its facts, and those that span days from the lake."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from serpmart.base.durable import link_or_copy
from serpmart.base.tables import Table
from serpmart.engines import Engine
from serpmart.engines.lanes import Lanes
from serpmart.engines.sql import literal
from serpmart.marts.mart import DailyMart, DayContext, SpanContext, SpanningMart
from serpmart.marts.order import in_build_order, reads_of
from serpmart.marts.queries import upstream
from serpmart.metrics.custom import refuse_faulty_expressions
from serpmart.pipeline.catalog import all_marts
from serpmart.pipeline.shown import ShownInputs, attach_facts, attach_stored
from serpmart.pipeline.tables import DAY_STATUS
from serpmart.storage.chunk import Chunk
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from serpmart.marts.mart import Rows


def measure_days(lanes: Lanes, workspace: Workspace, chunk: Chunk, shown: Mapping[date, ShownInputs]) -> None:
    """Build the daily marts of a chunk's days."""
    marts = [mart for mart in all_marts(workspace.settings) if isinstance(mart, DailyMart)]

    def measure(days: list[date], engine: Engine) -> None:
        """A batch has a folder of its own, so that its marts read no file of another."""
        batch = Chunk(chunk.folder / "batches" / uuid4().hex, days, chunk.searches)
        attach_facts(engine, chunk, days)
        refuse_faulty_expressions(engine, workspace.settings)
        context = DayContext(engine, workspace, days, attach_stored=partial(attach_stored, batch, shown))
        for mart in in_build_order(context, marts):
            folder = batch.table_folder(mart.table)
            write_rows(engine, mart.table, mart.build(context), folder, days)
            engine.attach(mart.table, files := batch.files(mart.table))
            for file in files:
                link_or_copy(file, chunk.table_folder(mart.table) / file.relative_to(folder))

    for work in as_completed([lanes.submit(partial(measure, days), days) for days in lanes.batches(chunk.days)]):
        work.result()


def measure_spans(context: SpanContext, replace: "Callable[[Table, Sequence[date] | None, Rows], None]") -> None:
    """Build the marts that span days. Each result goes to `replace` at once, so that later marts can read it."""
    marts = [mart for mart in all_marts(context.settings) if isinstance(mart, SpanningMart)]
    if not context.days:
        # No facts changed, but a day may have become final or blocked.
        marts = [mart for mart in marts if DAY_STATUS.name in upstream(reads_of(mart))]
    for mart in in_build_order(context, marts):
        if restated := mart.build(context):
            replace(mart.table, restated.days, restated.rows)


def write_rows(engine: Engine, table: Table, rows: "Rows | None", folder: Path, days: Sequence[date]) -> None:
    if isinstance(rows, str):
        engine.write(table, rows, folder, days)
    elif rows is not None and len(rows):
        engine.put("computed_rows", rows)
        engine.write(table, "select * from computed_rows", folder, days)


@dataclass(frozen=True)
class PublishedTables:
    """`mart.Published`, implemented with a function that lists a table's files."""

    engine: Engine
    tables: dict[str, Table]
    files: Callable[[Table, date | None, date | None], list[Path]]
    days: list[date]
    first_day_with_facts: date | None

    def attach(self, table: str, first: date | None = None, last: date | None = None, name: str | None = None) -> None:
        declared, name = self.tables[table], name or table
        self.engine.attach(declared, self.files(declared, first, last), f"{name}_files")
        bounds = [f"{declared.day_column} {sign} {literal(day)}" for sign, day in ((">=", first), ("<=", last)) if day]
        self.engine.view(name, f"select * from {name}_files where {' and '.join(bounds) or 'true'}")
