"""A day of 1M searches from PostgreSQL, beside the same day from files. The server shares this machine's cores.

SERPMART_SOURCE_SHOP_URL=postgresql://... python benchmarks/sources.py [--only PATTERN] [--scale 0.1] [--keep DIR]

The tables bench_searches, bench_events and bench_items of that database are replaced.
"""

import os
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import duckdb
from adbc_driver_postgresql import dbapi
from workspaces import SHOP_SETTINGS, Bench, deliver, main, serpmart, show

YESTERDAY = datetime.now(ZoneInfo("UTC")).date() - timedelta(days=1)
TIMES = {"searches": "searched_at", "events": "occurred_at"}
SOURCES = """
sources:
  shop:
    first_day: {first_day}
    searches: select * from bench_searches where searched_at >= :start and searched_at < :end
    events: select * from bench_events where occurred_at >= :start and occurred_at < :end
    items: select * from bench_items
"""


def load(inbox: Path, is_first: bool) -> None:
    """Add an inbox's rows to the tables."""
    with dbapi.connect(os.environ["SERPMART_SOURCE_SHOP_URL"], autocommit=True) as server, server.cursor() as cursor:
        for name in [*TIMES, "items"] if is_first else TIMES:
            (file,) = (inbox / name).iterdir()
            time = TIMES.get(name)
            rows = f"from '{file}'"
            if time:
                rows = f"select * replace ({time}::timestamp at time zone 'UTC' as {time}) {rows}"
            with duckdb.connect() as db:
                cursor.adbc_ingest(
                    f"bench_{name}", db.sql(rows).to_arrow_reader(50_000), "replace" if is_first else "append"
                )
            if time and is_first:
                cursor.executescript(f"create index on bench_{name} using brin ({time})")
            cursor.executescript(f"vacuum analyze bench_{name}")


def first_night(bench: Bench) -> None:
    inbox = bench.days(1_000_000, first=YESTERDAY, kind="shop")
    load(inbox, is_first=True)
    show("Night 1 from files", serpmart("run", "-w", bench.workspace(inbox, settings=SHOP_SETTINGS)))
    root = bench.workspace(settings=SHOP_SETTINGS + SOURCES.format(first_day=YESTERDAY))
    show("Night 1 from PostgreSQL", serpmart("run", "-w", root))
    show("The same again, with no new rows", serpmart("run", "-w", root))


def later_night(bench: Bench) -> None:
    """The night before is fetched again too."""
    days = [YESTERDAY - timedelta(days=n) for n in (1, 0)]
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        files, fetched = bench.workspace(settings=SHOP_SETTINGS), Path(folder)
        (fetched / "serpmart.yml").write_text(SHOP_SETTINGS + SOURCES.format(first_day=days[0]))
        for day in days:
            inbox = bench.days(1_000_000, first=day, kind="shop")
            deliver(inbox, files)
            load(inbox, is_first=day == days[0])
            usages = serpmart("run", "-w", files), serpmart("run", "-w", fetched)
        show("Night 2 from files", usages[0])
        show("Night 2 from PostgreSQL", usages[1])


if __name__ == "__main__":
    main(__doc__, (first_night, later_night))
