"""An analyst's loop: connect, query, close. It prints each new publish that it sees, and fails on a mix of two."""

import sys
import time
from pathlib import Path

import duckdb

warehouse, stop = map(Path, sys.argv[1:])
print(duckdb.__version__, flush=True)
latest = None
while not stop.exists():
    written_at = warehouse.stat().st_mtime_ns
    try:
        db = duckdb.connect(warehouse, read_only=True)
    except duckdb.IOException:
        # DuckDB 2.0 reads the header, then opens the file again, and fails if a publish came in between.
        if duckdb.__version__.startswith("1.") or warehouse.stat().st_mtime_ns == written_at:
            raise
        continue
    with db:
        answers = set()
        for table in ("mart_large", "mart_small", "fct_thing", "mart_large"):
            answers.update(db.execute(f"select min(n), max(n), count(*) from {table}").fetchall())
            time.sleep(0.04)
    # The nth publish gives n days, each with the number n.
    ((least, most, days),) = answers
    assert least == most == days >= (latest or 0), answers
    if days != latest:
        print(latest := days, flush=True)
