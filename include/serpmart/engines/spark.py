"""The Spark engine. Its scratch folder, like the lake, must be at the same path on every worker."""

import re
import shutil
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar
from uuid import uuid4

import pyarrow as pa
from pyarrow.parquet import read_metadata

from serpmart.base.tables import Table, Type
from serpmart.engines import duck
from serpmart.engines.base import Engine
from serpmart.engines.spark_errors import short_errors
from serpmart.engines.sql import identifier

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame, SparkSession

# Comments and names are matched too, so that a quote within one opens no text.
_TEXT = re.compile(r"""--[^\n]*|/\*.*?\*/|"[^"]*"|'((?:[^']|'')*)'""", re.DOTALL)


def with_spark_escapes(query: str) -> str:
    """In standard SQL a backslash in a text is itself. No setting has Spark read one so before a quote."""

    def escaped(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        return "'" + found[1].replace("\\", "\\\\").replace("''", "\\'") + "'"

    return _TEXT.sub(escaped, query)


class SparkEngine(Engine):
    name = "spark"
    types: ClassVar[dict[Type, str]] = {
        "string": "string",
        "int": "int",
        "bigint": "bigint",
        "double": "double",
        "boolean": "boolean",
        "date": "date",
        "timestamp": "timestamp",
        "list": "array<string>",
        "map": "map<string, string>",
    }

    def __init__(self, session: "SparkSession", scratch: Path) -> None:
        self.session = session
        self._scratch = scratch.resolve() / f"spark-{uuid4().hex}"
        self._cached: dict[str, Path] = {}

    def sql(self, query: str) -> "DataFrame":
        with short_errors():
            return self.session.sql(with_spark_escapes(query))

    def prepare_for_models(self) -> None:
        """Keep each view's plan. Spark would otherwise analyse its text again at every use."""
        self.session.conf.set("spark.sql.legacy.storeAnalyzedPlanForView", "true")

    def parts_for(self, size: int) -> int:
        """Spark splits the work itself."""
        return 1

    def row_hash(self, columns: Sequence[str]) -> str:
        """As JSON, since Spark's hash skips NULLs and takes no maps."""
        return f"xxhash64(to_json(struct({', '.join(columns)})))"

    def view(self, name: str, query: str) -> None:
        self.sql(f"create or replace temporary view {identifier(name)} as {query}")

    def cache(self, name: str, query: str) -> None:
        """In Parquet: unlike Spark's own cache it outlives a worker, and later plans don't grow by this one's."""
        rows, folder = self.sql(query), self._scratch / uuid4().hex
        with short_errors(name):
            rows.write.parquet(_address(folder))
        self.drop(name)
        self._cached[name] = folder
        self.session.read.schema(rows.schema).parquet(_pattern(folder)).createOrReplaceTempView(name)

    def drop(self, name: str) -> None:
        self.session.catalog.dropTempView(name)
        if folder := self._cached.pop(name, None):
            shutil.rmtree(folder, ignore_errors=True)

    def put(self, name: str, rows: "pd.DataFrame") -> None:
        self.session.createDataFrame(pa.Table.from_pandas(rows, preserve_index=False)).createOrReplaceTempView(name)

    def frame(self, query: str) -> "pd.DataFrame":
        """By way of DuckDB, so that a frame has the same pandas types from either engine."""
        with short_errors(), duck.connect() as db:
            db.execute("set preserve_insertion_order = true")
            return db.from_arrow(self.sql(query).toArrow()).df(date_as_object=True)

    def attach(self, table: Table, files: Sequence[Path], name: str | None = None) -> None:
        if not files:
            self.view(name or table.name, self.no_rows(table))
            return
        reader = self.session.read.schema(", ".join(f"`{c.name}` {self.types[c.type]}" for c in table.columns))
        if table.is_partitioned:
            reader = reader.option("basePath", _address(files[0].parent.parent))
        with short_errors(table.name):
            rows = reader.parquet(*map(_pattern, files))
        rows.select(*table.column_names).createOrReplaceTempView(name or table.name)

    def write(self, table: Table, query: str, folder: Path, days: Sequence[date]) -> None:
        """Only what the job committed is moved to the folder: no marker, and nothing that a lost task began."""
        staged = self._scratch / uuid4().hex
        partitions = [str(table.day_column)] if table.is_partitioned else []
        with short_errors(table.name):
            rows = self.sql(self.typed(table.columns, query))
            rows = rows.orderBy(*partitions, table.sorted_by) if table.sorted_by else rows
            rows.write.parquet(_address(staged), partitionBy=partitions)
        folder.mkdir(parents=True, exist_ok=True)
        for file in sorted(staged.glob("*=*/part-*.parquet" if partitions else "part-*.parquet")):
            if read_metadata(file).num_rows:
                place = folder / file.parent.relative_to(staged)
                place.mkdir(exist_ok=True)
                shutil.move(file, place / f"{uuid4()}.parquet")

    def close(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)


def _address(path: Path) -> str:
    """Never on the cluster's default file system. Hadoop does its own percent-encoding."""
    return f"file://{path.absolute()}"


def _pattern(path: Path) -> str:
    """Spark reads from patterns. This one matches the path alone, whatever brackets it has."""
    return re.sub(r"[][{}*?\\]", r"\\\g<0>", _address(path))
