"""The time that each mart takes on one day of a built workspace. Nothing is published.

python benchmarks/marts.py WORKSPACE [--day 2026-12-01] [--only PATTERN]
"""

import argparse
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import pandas  # noqa: F401  (loaded now, so that the first mart doesn't pay for it)

from serpmart.base.days import day_end, day_start
from serpmart.engines import Engine, open_engine
from serpmart.marts.mart import DailyMart, DayContext, SpanContext, SpanningMart
from serpmart.marts.order import in_build_order
from serpmart.pipeline.catalog import all_marts
from serpmart.pipeline.measure import PublishedTables, write_rows
from serpmart.pipeline.state import read_days
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake
from serpmart.storage import reference
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables
from serpmart.workspace import Workspace

# The requests that a run hands to the system marts are not kept. The pages served stand in for them.
REQUESTS = "select search_date as metric_date, unix_micros(searched_at) as served_us, * from fct_serp"


class Stopwatch:
    def __init__(self) -> None:
        self.wall = self.cpu = 0.0

    @contextmanager
    def lap(self, name: str) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        self.wall, self.cpu = self.wall + wall, self.cpu + cpu
        print(f"| {name} | {wall:.2f} | {cpu:.2f} |", flush=True)


def attach_day(engine: Engine, published: PublishedTables, chunk: Chunk) -> None:
    (day,) = chunk.days
    for name, table in fact_tables().items():
        if name in published.tables:
            published.attach(name, day, day)
        else:
            engine.attach(table, [])
    requests = fact_tables()["run_request"]
    engine.write(requests, REQUESTS, chunk.table_folder(requests), chunk.days)
    for table in (requests, *reference.REFERENCE_TABLES.values()):
        engine.attach(table, chunk.files(table))


def time_marts(workspace: Workspace, day: date | None, only: str, scratch: Path) -> None:
    settings, lake, watch = workspace.settings, Lake(workspace), Stopwatch()
    days = sorted(known for known, state in read_days(lake.state()).items() if state.is_published)
    day = day or days[-1]
    chunk = Chunk(scratch, [day], searches=0)
    marts = all_marts(settings)
    print(f"| {day} | Wall seconds | CPU seconds |\n|---|--:|--:|")
    with watch.lap("Staging the catalogue"):
        reference.stage(workspace, day_start(day, settings.zone), day_end(day, settings.zone), chunk)
    with open_engine(settings, scratch) as engine:
        published = PublishedTables(engine, lake_tables(settings), lake.files, days, None)
        attach_day(engine, published, chunk)
        context = DayContext(engine, workspace, [day])
        for mart in in_build_order(context, [mart for mart in marts if isinstance(mart, DailyMart)]):
            if re.search(only, mart.table.name):
                with watch.lap(mart.table.name):
                    write_rows(engine, mart.table, mart.build(context), chunk.table_folder(mart.table), [day])
                    engine.attach(mart.table, chunk.files(mart.table))
            else:
                published.attach(mart.table.name, day, day)
    with open_engine(settings, scratch) as engine:
        published = PublishedTables(engine, lake_tables(settings), lake.files, days, None)
        for mart in marts:
            if isinstance(mart, SpanningMart) and re.search(only, mart.table.name):
                with watch.lap(f"{mart.table.name} (over days)"):
                    if restated := mart.build(SpanContext(engine, workspace, [day], published)):
                        write_rows(engine, mart.table, restated.rows, scratch / "spans", restated.days or ())
    print(f"| All | {watch.wall:.2f} | {watch.cpu:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--day", type=date.fromisoformat, help="by default, the last published")
    parser.add_argument("--only", default="", help="a regular expression; other marts are read from the lake")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_marts(Workspace.open(arguments.workspace), arguments.day, arguments.only, Path(folder))
