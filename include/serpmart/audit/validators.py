"""Great Expectations on DuckDB and Spark. It gets no data context, so it stores and sends nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from duckdb_engine import ConnectionWrapper
from great_expectations.core.batch import Batch
from great_expectations.execution_engine import SparkDFExecutionEngine, SqlAlchemyExecutionEngine
from great_expectations.execution_engine.sparkdf_batch_data import SparkDFBatchData
from great_expectations.execution_engine.sqlalchemy_batch_data import SqlAlchemyBatchData
from great_expectations.validator.validator import Validator
from sqlalchemy.dialects import postgresql

from serpmart.engines import Engine
from serpmart.engines.duck import DuckEngine
from serpmart.engines.sql import identifier

_TYPES = {
    "VARCHAR": sa.VARCHAR,
    "INTEGER": sa.INTEGER,
    "BIGINT": sa.BIGINT,
    "DOUBLE": sa.DOUBLE,
    "BOOLEAN": sa.BOOLEAN,
    "DATE": sa.DATE,
    "TIMESTAMP WITH TIME ZONE": sa.TIMESTAMP,
}


@contextmanager
def open_validator(engine: Engine, relation: str) -> Iterator[Validator]:
    """A validator of the engine's table or view of this name."""
    if not isinstance(engine, DuckEngine):
        # Great Expectations calls only a session's `sql`. The engine's own reads a suite's query as DuckDB would.
        spark: Any = engine
        on_spark = SparkDFExecutionEngine(spark=spark, persist=False)
        rows: Any = SparkDFBatchData(on_spark, spark.sql(f"select * from {identifier(relation)}"))
        yield _QuietValidator(on_spark, batches=[Batch(data=rows)])
        return
    database = sa.create_engine("duckdb://", creator=lambda: _Reader(engine.db.cursor()), poolclass=sa.StaticPool)
    try:
        execution = SqlAlchemyExecutionEngine(engine=database, create_temp_table=False)
        execution.dialect_module = postgresql
        execution.get_inspector = lambda: _Inspector(engine)  # type: ignore[method-assign, assignment, return-value]
        rows = SqlAlchemyBatchData(execution, table_name=relation)
        yield _QuietValidator(execution, batches=[Batch(data=rows)])
    finally:
        database.dispose()


class _QuietValidator(Validator):
    def load_batch_list(self, batch_list: Any) -> None:
        """As the original, but without its check of the batch's type, which imports every kind of data source."""
        (batch,) = batch_list
        self.execution_engine.load_batch_data(batch.id, batch.data)
        for holder in (self, self.execution_engine.batch_manager):
            holder._batch_cache[batch.id], holder._active_batch_id = batch, batch.id

    def _determine_progress_bars(self) -> bool:
        return False


@dataclass
class _Inspector:
    """Lists a table's columns. SQLAlchemy would use PostgreSQL's catalogue, which is slow and partial in DuckDB."""

    engine: DuckEngine
    dialect = postgresql.dialect

    def get_columns(self, table_name: str, schema: str | None = None) -> list[dict[str, Any]]:
        relation = self.engine.db.sql(f"from {identifier(table_name)}")
        types = [_TYPES.get(str(kind), sa.types.NullType)() for kind in relation.types]
        return [{"name": name, "type": kind} for name, kind in zip(relation.columns, types, strict=True)]

    def get_pk_constraint(self, table_name: str, schema: str | None = None) -> dict[str, Any]:
        return {}


class _Reader(ConnectionWrapper):
    """Opens no transaction: Great Expectations fetches after ending one, by when DuckDB has dropped the result."""

    def begin(self) -> None:
        pass

    def rollback(self) -> None:
        pass
