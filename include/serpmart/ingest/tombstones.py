"""The ids of forgotten users, kept only as salted digests: enough to know one again, but not to list them."""

import duckdb

from serpmart.engines.sql import is_in, literal
from serpmart.ledger import Ledger

# Beside the logs' id columns: a user as judgments and runs spell one.
AS_QUERY = "query"


class Tombstones:
    def __init__(self, ledger: Ledger, db: duckdb.DuckDBPyConnection) -> None:
        with ledger.transaction() as book:
            (self._salt,) = book.execute("select salt from privacy").fetchone()
            saved = book.execute("select kind, digest from forgotten").fetchall()
        self.are_any = bool(saved)
        if saved:
            import pyarrow as pa

            kinds, digests = zip(*saved, strict=True)
            db.register("tombstones", pa.table({"kind": kinds, "digest": digests}))

    def digest(self, value: str) -> str:
        # Not SHA-256, which is several times slower over a night's ids. A collision gains nobody anything here.
        return f"md5({literal(self._salt)} || {value})"

    def match(self, value: str, *kinds: str) -> str:
        """The SQL condition that a value is a forgotten id of one of these kinds."""
        if not self.are_any:
            return "false"
        return f"{self.digest(value)} in (select digest from tombstones where {is_in('kind', kinds)})"
