"""Reading the rows of a query on the warehouse."""

import re
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Connection: TypeAlias = "DuckDBPyConnection"
Row = dict[str, Any]


def read_rows(db: Connection, query: str, **values: Any) -> list[Row]:
    """Each `$name` in the query is one of `values`. A mart that was never published has no rows."""
    from duckdb import CatalogException

    try:
        result = db.execute(query, values)
    except CatalogException as error:
        if re.search(r"Table with name \W?(mart|dim)_", str(error)):
            return []
        raise
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
