"""Starting Spark, which takes so long that a process does it once."""

import os
import shutil
import tempfile
import warnings
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from serpmart.base.errors import UsageError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from serpmart.config import Settings

_SEARCHES_PER_PARTITION = 100_000
_LOG_SETTINGS = Path(__file__).with_name("spark_log.properties")

_DEFAULTS = {
    "spark.app.name": "serpmart",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.defaultJavaOptions": f"-Dlog4j2.configurationFile={_LOG_SETTINGS.as_uri()}",
    # Spark fails on some queries that prune by day at run time, and a chunk has only the days that it needs.
    "spark.sql.optimizer.dynamicPartitionPruning.enabled": "false",
    # Nothing is stored in the catalogue, but Spark would make its folder in the current one.
    "spark.sql.warehouse.dir": tempfile.gettempdir(),
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.hadoop.parquet.compression.codec.zstd.level": "1",
    # A broadcast passes through the driver. Before a query runs, Spark knows only the files' compressed sizes, by
    # which millions of impressions look small; while it runs, it knows the true ones.
    "spark.sql.autoBroadcastJoinThreshold": "512k",
    "spark.sql.adaptive.autoBroadcastJoinThreshold": "16m",
    # Each broadcast takes at least a page, by default of up to 64 MB.
    "spark.buffer.pageSize": "4m",
    # Without checksum files.
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
}

# The results depend on these, so they override the cluster's and the user's properties.
_REQUIRED = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.ansi.doubleQuotedIdentifiers": "true",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.variable.substitute": "false",
    "spark.sql.caseSensitive": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_LTZ",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.writeLegacyFormat": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    # In Spark 4.3.0 this rule breaks the plan of a union that gives one column two names.
    "spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.RemoveRedundantAliases",
    # Only version 1 shows a task's files all at once, so that a retry doubles none.
    "mapreduce.fileoutputcommitter.algorithm.version": "1",
}


def import_pyspark() -> None:
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # data goes through Arrow
    from pyspark.logger import PySparkLogger

    PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True  # it prints each error that is also raised


def new_session(settings: "Settings", searches: int) -> "SparkSession":
    """A session with its own views, in the process's one application, sized for this many searches."""
    import psutil

    memory = settings.resources.memory or psutil.virtual_memory().total // 4
    chosen = {"spark.master": settings.spark.master, "spark.driver.memory": f"{memory // 2**20}m"}
    session = _application(tuple((_DEFAULTS | chosen | settings.spark.conf).items())).newSession()
    partitions = max(session.sparkContext.defaultParallelism, searches // _SEARCHES_PER_PARTITION)
    # For few rows, compiling a query and planning it again after each stage cost more than they save.
    is_large = str(searches >= _SEARCHES_PER_PARTITION).lower()
    sized = {
        "spark.sql.shuffle.partitions": str(partitions),
        "spark.sql.codegen.wholeStage": is_large,
        "spark.sql.adaptive.enabled": is_large,
    }
    for name, value in ({name: settings.spark.conf.get(name, sized[name]) for name in sized} | _REQUIRED).items():
        session.conf.set(name, value)
    return session


@cache
def _application(properties: tuple[tuple[str, str], ...]) -> "SparkSession":
    _refuse_missing_parts()
    import_pyspark()
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    try:
        return SparkSession.builder.config(map=dict(properties)).getOrCreate()
    except (Py4JJavaError, PySparkException) as error:
        cause = error.java_exception.getMessage() if isinstance(error, Py4JJavaError) else str(error)
        raise UsageError(
            f"Spark didn't start on {dict(properties)['spark.master']}. Check `spark` in serpmart.yml, and that "
            f"Java is 17 or later. {str(cause).splitlines()[0]}"
        ) from None


def _refuse_missing_parts() -> None:
    if not (find_spec("pyspark") and find_spec("dbt.adapters.spark")):
        raise UsageError("`engine: spark` needs the spark extra: pip install 'serpmart[spark]'")
    java_home = os.environ.get("JAVA_HOME")
    if not shutil.which(Path(java_home, "bin", "java") if java_home else "java"):
        place = f"JAVA_HOME is {java_home}, which has no bin/java" if java_home else "there is no `java` on the PATH"
        raise UsageError(f"`engine: spark` needs Java 17 or later, and {place}.")
