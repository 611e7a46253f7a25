"""The ids of forgotten users, kept only as salted digests: enough to recognise one, but not to list them.

A tombstone's kind is the column that held the id. Where the id was a user's only for a while, a space and the
row's time follow, as JSON. Without them the id is theirs at any time.
"""

import duckdb

from serpmart.engines.sql import is_in, literal
from serpmart.storage.ledger import Ledger

# Beside the logs' id columns: a user's id in the query column of judgments and runs.
AS_QUERY = "query"


class Tombstones:
    """Held in the table `tombstones`, with the columns kind, detail and digest."""

    def __init__(self, ledger: Ledger, db: duckdb.DuckDBPyConnection) -> None:
        [(self._salt,)] = ledger.query("select salt from privacy")
        saved = ledger.query("select kind, digest from forgotten")
        self.are_any = bool(saved)
        if saved:
            import pyarrow as pa

            kinds, _, details = zip(*(kind.partition(" ") for kind, _ in saved), strict=True)
            digests = [digest for _, digest in saved]
            db.register("tombstones", pa.table({"kind": kinds, "detail": details, "digest": digests}))

    def digest(self, value: str) -> str:
        # Not SHA-256, which is several times slower over a night's ids. Resistance to collisions is not needed here.
        return f"md5({literal(self._salt)} || {value})"

    def match(self, value: str, *kinds: str, is_lasting: bool = False) -> str:
        """The SQL condition that a value is a forgotten id of one of these kinds. A lasting one has no time."""
        if not self.are_any:
            return "false"
        wanted = is_in("kind", kinds) + " and detail = ''" * is_lasting
        return f"{self.digest(value)} in (select digest from tombstones where {wanted})"
