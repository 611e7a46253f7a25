"""Great Expectations on DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from duckdb_engine import ConnectionWrapper
from great_expectations.core.batch import Batch
from great_expectations.execution_engine import SqlAlchemyExecutionEngine
from great_expectations.execution_engine.sqlalchemy_batch_data import SqlAlchemyBatchData
from great_expectations.validator.validator import Validator
from sqlalchemy.dialects import postgresql

from serpmart.audit.verdicts import QuietValidator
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


class DuckSource:
    """Gives a validator for any table or view of the engine. With no data context, nothing is stored or sent."""

    def __init__(self, engine: DuckEngine) -> None:
        self._db = engine.db

    @contextmanager
    def validator(self, relation: str) -> Iterator[Validator]:
        database = sa.create_engine("duckdb://", creator=lambda: _Reader(self._db.cursor()), poolclass=sa.StaticPool)
        try:
            execution = SqlAlchemyExecutionEngine(engine=database, create_temp_table=False)
            execution.dialect_module = postgresql
            execution.get_inspector = lambda: self  # type: ignore[method-assign, assignment, return-value]
            batch = Batch(data=SqlAlchemyBatchData(execution, table_name=relation))  # type: ignore[arg-type]
            yield QuietValidator(execution, batches=[batch])
        finally:
            database.dispose()

    # SQLAlchemy would reflect a table through PostgreSQL's catalogue, which DuckDB imitates slowly and in part.

    dialect = postgresql.dialect

    def get_columns(self, table_name: str, schema: str | None = None) -> list[dict[str, Any]]:
        relation = self._db.sql(f"from {identifier(table_name)}")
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
