"""Great Expectations on Spark."""

from collections.abc import Iterator
from contextlib import contextmanager

from great_expectations.core.batch import Batch
from great_expectations.execution_engine import SparkDFExecutionEngine
from great_expectations.execution_engine.sparkdf_batch_data import SparkDFBatchData
from great_expectations.validator.validator import Validator

from serpmart.audit.verdicts import QuietValidator
from serpmart.engines.spark import SparkEngine
from serpmart.engines.sql import identifier


class SparkSource:
    def __init__(self, engine: SparkEngine) -> None:
        self._engine = engine

    @contextmanager
    def validator(self, relation: str) -> Iterator[Validator]:
        # All that it asks of a session is `sql`, and the engine's reads a suite's query as DuckDB would.
        execution = SparkDFExecutionEngine(spark=self._engine, persist=False)  # type: ignore[arg-type]
        rows = self._engine.sql(f"select * from {identifier(relation)}")
        yield QuietValidator(execution, batches=[Batch(data=SparkDFBatchData(execution, rows))])  # type: ignore[arg-type]
