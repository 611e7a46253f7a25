"""Imported once by the process that Airflow's workers fork from, so that no task spends seconds on its imports.

Nothing here may open a connection or start an engine: those don't survive a fork.
"""

import gc
from importlib import import_module
from importlib.util import find_spec

from serpmart import audit
from serpmart.config import Settings
from serpmart.pipeline.tables import lake_tables

_MODULES = (
    "airflow.dag_processing.dagbag",
    "airflow.executors.local_executor",
    "airflow.providers.standard.decorators.python",
    "airflow.providers.standard.decorators.sensor",
    "airflow.sdk.execution_time.supervisor",
    "airflow.sdk.execution_time.task_runner",
    "deltalake",
    "pyarrow.parquet",
    "scipy.stats",
    "serpmart.orchestration.steps",
    "serpmart.orchestration.timetable",
    "serpmart.orchestration.wiring",
    "serpmart.report",
)

for _name in _MODULES:
    import_module(_name)
# Ready for either engine, as the setting may change while Airflow runs.
audit.warm_up("spark" if find_spec("pyspark") else "duckdb")
# Other DAGs may use any part of Great Expectations, so finish importing it.
import_module("great_expectations").get_context  # noqa: B018
lake_tables(Settings())
# Otherwise each task's garbage collector would touch all that was loaded, and so copy its memory.
gc.freeze()
