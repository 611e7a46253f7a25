"""A connection to one source, which saves a query's rows as a file."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Protocol
from uuid import uuid4

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from serpmart.base.digests import digest_of
from serpmart.base.urls import read_url
from serpmart.config.sources import source_variable
from serpmart.engines.duck import connect
from serpmart.ingest.inbox import Fetch
from serpmart.ingest.logs.folders import Folder
from serpmart.ingest.sources.query import Query, SourceError
from serpmart.readers.content import Content
from serpmart.readers.layout import register_block
from serpmart.readers.reading import locate

_MEMORY_BYTES = 500_000_000


class Server(Protocol):
    suffix: str  # of the files that its rows are saved in

    def rows(self, query: Query) -> Generator[pa.Table]:
        """Yield at least one table, all with one schema. Raises SourceError."""

    def close(self) -> None: ...


class Client:
    """It connects when first used, and again after a failure or `close`."""

    def __init__(self, source: str, folder: Path) -> None:
        self._source, self._folder = source, folder
        self._server: Server | None = None
        folder.mkdir(exist_ok=True)
        self._db = connect(None, _MEMORY_BYTES)

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._server = None

    def fetch(self, query: Query, stamp: str | None, folder: Folder | None = None, limit: int | None = None) -> Fetch:
        """Save a query's rows, or the first `limit` of them. Without a `stamp`, their digest is the stamp.

        A result that is missing a required column of its `folder` is refused at once.
        """
        self._server = server = self._server or _connect(self._source)
        path, count, total = self._folder / f"{uuid4().hex}{server.suffix}", 0, 0
        try:
            with closing(server.rows(query)) as tables, ExitStack() as files:
                for number, rows in enumerate(tables):
                    if not number:
                        _check_columns(rows.column_names, folder if path.suffix == ".parquet" else None)
                        write = files.enter_context(_writer(path, rows.schema))
                    write(rows := rows[: limit - count] if limit else rows)
                    count, total = count + len(rows), total + _sum_of_hashes(self._db, rows)
                    if count == limit:
                        break
        except BaseException:
            path.unlink(missing_ok=True)
            self.close()
            raise
        if count == limit:
            self.close()
        content = digest_of((rows.column_names, count, total))
        return Fetch(query.name, count, stamp or content, content, path)


def _connect(source: str) -> Server:
    url = read_url(source_variable(source))
    if url.drivername in ("http", "https"):
        from serpmart.ingest.sources.opensearch import OpenSearch

        return OpenSearch(url)
    from serpmart.ingest.sources.databases import Database

    return Database(url)


def _check_columns(names: Iterable[str], folder: Folder | None) -> None:
    names = tuple(names)
    if repeated := [name for name in names if names.count(name) > 1]:
        raise SourceError(f"it has several columns named {repeated[0]}")
    if folder and not folder.selects:
        locate(Content(names, lambda: iter([])), folder.wanted(folder.name), folder.row_reading)


@contextmanager
def _writer(path: Path, schema: pa.Schema) -> Iterator[Callable[[pa.Table], object]]:
    if path.suffix == ".jsonl":
        with path.open("w", encoding="utf-8") as lines:
            yield lambda rows: lines.writelines(f"{line}\n" for line in rows.column(0).to_pylist())
    else:
        # The file is read once, and soon, so no time is spent on making it small.
        with pq.ParquetWriter(path, schema, compression="none", use_dictionary=False, write_statistics=False) as file:
            yield file.write_table


def _sum_of_hashes(db: duckdb.DuckDBPyConnection, rows: pa.Table) -> int:
    """A database returns the same rows in another order each time, which does not change a sum."""
    names = [f"c{number}" for number in range(rows.num_columns)]
    register_block(db, rows.rename_columns(names))
    return db.execute(f"select coalesce(sum(hash(hash({', '.join(names)}))), 0) from block").fetchall()[0][0]
