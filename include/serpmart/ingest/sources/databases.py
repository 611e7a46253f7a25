"""A query's rows from any SQL database, as a stream of Arrow tables.

SQLAlchemy reaches every database. PostgreSQL is read through ADBC, which makes no Python object for a row.
"""

import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy import exc

from serpmart.base.errors import SerpmartError, UsageError
from serpmart.base.urls import missing_driver, safe_message
from serpmart.ingest.sources.dialects import DIALECTS, Dialect, session_offset
from serpmart.ingest.sources.query import LostConnectionError, Query, SourceError
from serpmart.ingest.sources.values import as_text, to_arrow, with_zones

_BATCH_ROWS = 20_000
_BATCH_BYTES = 4_000_000
# SQLSTATEs of a lost connection, a conflict, a lack of resources and a shutdown.
_POSTGRES_PASSING = ("08", "40", "53", "57P")
# It is not tried again, as a server may lock the account.
_WRONG_LOGIN = re.compile("password|denied|authenticat|credentials", re.IGNORECASE)


class Database:
    suffix = ".parquet"

    def __init__(self, url: sa.URL) -> None:
        self._url, self._dialect = url, DIALECTS.get(url.get_backend_name(), Dialect())
        self._options = {key: value for key, value in self._dialect.connect_args.items() if key not in url.query}
        self._is_adbc = url.drivername == "postgresql"
        self._connection: Any = None
        self._cursor: Any = None
        with self._explaining_errors():
            self._connection = self._connect_adbc() if self._is_adbc else self._connect()

    def close(self) -> None:
        with suppress(Exception):  # it may be lost already
            # PyMySQL would read the rest of a result later, and print a traceback when it can't.
            unread: Any = getattr(self._cursor, "_result", None)
            if hasattr(unread, "unbuffered_active"):
                unread.unbuffered_active = False
            if not self._is_adbc:
                self._connection.invalidate()
            self._connection.close()

    def rows(self, query: Query) -> Generator[pa.Table]:
        *setup, sql = self._dialect.statements(query)
        with self._explaining_errors():
            yield from self._adbc_rows(setup, sql, query) if self._is_adbc else self._rows(setup, sql, query)
            self._connection.rollback()

    def _connect(self) -> sa.Connection:
        engine = sa.create_engine(self._url, connect_args=self._options, poolclass=sa.NullPool)
        # Without parameters, a driver leaves a % in the query alone.
        return engine.connect().execution_options(no_parameters=True)

    def _rows(self, setup: list[str], sql: str, query: Query) -> Iterator[pa.Table]:
        for statement in setup:
            self._connection.exec_driver_sql(statement)
        is_streamed = self._connection.dialect.supports_server_side_cursors
        options = {"stream_results": is_streamed, "max_row_buffer": _BATCH_ROWS}
        result = self._connection.exec_driver_sql(sql, execution_options=options)
        self._cursor = result.cursor
        names, codes = list(result.keys()), [column[1] for column in result.cursor.description]
        offsets = {
            name: session_offset(query) for name, code in zip(names, codes, strict=True) if self._has_offset(code)
        }
        # A column's type may differ between batches, so all become text, as in a CSV file.
        yield pa.Table.from_arrays([pa.array([], pa.string())] * len(names), names)
        if self._dialect.has_arrow_batches:
            batches = (batch.to_arrow().columns for batch in result.cursor.get_result_batches() if batch.rowcount)
        else:
            batches = (list(map(to_arrow, zip(*rows, strict=True))) for rows in result.partitions(_BATCH_ROWS))
        for columns in batches:
            yield as_text(with_zones(pa.Table.from_arrays(columns, names), query, offsets))

    def _has_offset(self, type_code: object) -> bool:
        return self._dialect.offset_type is not None and type_code == self._dialect.offset_type

    def _connect_adbc(self) -> Any:
        from adbc_driver_postgresql import dbapi

        options = self._options | self._url.translate_connect_args(username="user", database="dbname")
        options |= {**self._url.query, "client_encoding": "utf8"}
        escaped = {key: re.sub(r"(['\\])", r"\\\1", str(value)) for key, value in options.items()}
        return dbapi.connect(" ".join(f"{key}='{value}'" for key, value in escaped.items()))

    def _adbc_rows(self, setup: list[str], sql: str, query: Query) -> Iterator[pa.Table]:
        with ExitStack() as cleanup:
            cursor = cleanup.enter_context(self._connection.cursor())
            for statement in setup:
                cursor.execute(statement)
            fields = cursor.adbc_execute_schema(sql)
            aliases = [f"c{number}" for number in range(len(fields))]
            columns = ", ".join(_readable(alias, field.type) for alias, field in zip(aliases, fields, strict=True))
            cursor.adbc_statement.set_options(**{"adbc.postgresql.batch_size_hint_bytes": str(_BATCH_BYTES)})
            cursor.execute(f"select {columns} from ({sql}\n) as result ({', '.join(aliases)})")
            reader = cursor.fetch_record_batch()
            yield with_zones(reader.schema.empty_table().rename_columns(fields.names), query, {})
            for batch in reader:
                yield with_zones(pa.Table.from_batches([batch]).rename_columns(fields.names), query, {})

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (ImportError, exc.NoSuchModuleError):
            raise UsageError(missing_driver(self._url)) from None
        except SerpmartError:
            raise
        except Exception as error:  # each driver has errors of its own
            state, message = getattr(error, "sqlstate", None) or "", safe_message(error, self._url)
            if not self._connection:
                raise (UsageError if _WRONG_LOGIN.search(message) else LostConnectionError)(message) from None
            if self._is_adbc:
                # Once rows are being sent, ADBC gives no SQLSTATE. The server's own errors then say ERROR.
                is_lost = state.startswith(_POSTGRES_PASSING) or not (state or "ERROR:" in message)
            else:
                is_lost = getattr(error, "connection_invalidated", False) or isinstance(error, OSError)
            raise (LostConnectionError if is_lost else SourceError)(message) from None


def _readable(column: str, kind: pa.DataType) -> str:
    """PostgreSQL's SQL for a column. ADBC returns types such as uuid and inet as bytes, so the server writes them."""
    plain = (pa.types.is_string, pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_timestamp)
    if any(is_plain(kind) for is_plain in plain) or kind == pa.list_(pa.string()):
        return column
    if pa.types.is_nested(kind):
        return f"to_json({column})::text"
    if isinstance(kind, pa.OpaqueType):
        return f"trim_scale({column})::text" if kind.type_name == "numeric" else f"to_json({column}) #>> '{{}}'"
    return f"{column}::text"
