"""The step that builds a chunk's facts with dbt."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from serpmart.base.tables import Table
from serpmart.config import Settings
from serpmart.engines import Engine
from serpmart.facts import dbt
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables


def attach_sources(engine: Engine, settings: Settings, sources: Mapping[Table, Sequence[Path]]) -> None:
    from serpmart.facts.lookups import add_lookups

    for table, files in sources.items():
        engine.attach(table, files)
    add_lookups(engine, settings)


def run_models(engine: Engine, chunk: Chunk, variables: dict[str, Any]) -> None:
    engine.join_as_written()
    dbt.manifest(engine.name)  # another thread may be loading dbt, and two that import it at once can deadlock
    with lent_to_dbt(engine):
        dbt.invoke(["run"], engine.name, chunk.folder / "dbt", variables)


def write_facts(engine: Engine, chunk: Chunk) -> None:
    for table in fact_tables().values():
        engine.write(table, f"select * from {table.name}", chunk.table_folder(table), chunk.days)


@contextmanager
def lent_to_dbt(engine: Engine) -> Iterator[None]:
    """Have dbt work in the engine's own database or session."""
    if engine.name == "spark":
        from serpmart.engines import spark_dbt

        with spark_dbt.lent_to_dbt(engine):  # type: ignore[arg-type]
            yield
        return

    from serpmart.facts.dbt_plugin import Plugin

    Plugin.lent = getattr(engine, "db", None)
    try:
        yield
    finally:
        Plugin.lent = None
