"""The audit: Great Expectations suites over a chunk's facts and marts, with a verdict for each day."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from serpmart.audit.quality import QUALITY_TABLE, quality_rows
from serpmart.audit.results import CheckResult
from serpmart.base.loading import defer_init, import_on_first_use, once_per_engine
from serpmart.base.tables import Table
from serpmart.engines.spark_session import import_pyspark
from serpmart.storage.chunk import Chunk
from serpmart.storage.ledger import Snapshot
from serpmart.workspace import Workspace

__all__ = ["QUALITY_TABLE", "CheckResult", "check", "quality_rows", "warm_up"]


@once_per_engine
def warm_up(engine: str) -> None:
    """Import the parts of Great Expectations that the audit uses. Spark works only if the first call is for Spark."""
    if engine == "spark":
        import_pyspark()
    # It would load all of PySpark wherever that is installed. Spark Connect can even exit the process as it loads.
    hidden = [name for name in ("pyspark", "pyspark.sql.connect") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_on_first_use("scipy", "stats")  # only its tests of distributions need it
        defer_init("altair")  # only its charts need it
        # These would import its data contexts, data sources and checkpoints, which is half of its import time.
        defer_init("great_expectations", __version__=version("great-expectations"))
        defer_init("great_expectations.data_context")
        defer_init("great_expectations.data_context.data_context")
        for part in ("exceptions", "core", "expectations.metrics"):
            import_module(f"great_expectations.{part}")
        import_module("serpmart.audit.runner")
    finally:
        for name in hidden:
            del sys.modules[name]


def check(workspace: Workspace, chunk: Chunk, tables: Sequence[Table], snapshot: Snapshot) -> list[CheckResult]:
    """Run every suite on these tables: the facts, or the daily marts. Bad data is a result, never an exception."""
    warm_up(workspace.settings.engine)
    from serpmart.audit.runner import run_suites

    return run_suites(workspace, chunk, tables, snapshot)
