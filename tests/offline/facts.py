"""Facts written by hand, to build a mart without the pipeline."""

from datetime import date

import pandas as pd

from serpmart.engines.duck import DuckEngine, connect
from serpmart.marts.mart import DayContext
from serpmart.storage.fact_tables import fact_tables
from serpmart.storage.reference import REFERENCE_TABLES

DAY = date(2026, 12, 1)


def context_with(workspace, days=(DAY,), **rows):
    """Each keyword is a fact table's rows. A column that they lack is NULL, and a table not given is empty."""
    engine = DuckEngine(connect())
    for name, table in (fact_tables() | REFERENCE_TABLES).items():
        if len(rows.get(name, [])):
            engine.put(f"given_{name}", pd.DataFrame(rows[name]).reindex(columns=table.column_names).astype(object))
            engine.view(name, engine.typed(table.columns, f"select * from given_{name}"))
        else:
            engine.attach(table, [])
    return DayContext(engine, workspace, list(days))
