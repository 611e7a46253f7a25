"""Other work than the nights of nights.py: whole processes, every check on and every mart built.

python benchmarks/pipeline.py [--only PATTERN] [--scale 0.1] [--keep DIR]
"""

import os
import re
import sys
from datetime import timedelta

from pipeline_inputs import SHAPES
from processes import measure
from workspaces import FIRST_DAY, HERE, SHOP_SETTINGS, Bench, deliver, main, serpmart, show

DASHBOARD_QUERY = """
import sys, time, duckdb
start = time.perf_counter()
duckdb.connect(sys.argv[1], read_only=True).execute(
    "select date_trunc('week', metric_date), sum(clicked_searches) / sum(searches) from mart_search_daily group by 1"
).fetchall()
print(time.perf_counter() - start)
"""


def dag(bench: Bench) -> None:
    printed = measure([sys.executable, HERE / "dag.py", bench.workspace(bench.days(1_000_000))]).printed or ""
    print(f"| 1M searches through the DAG | {printed.split()[-2]} | | |", flush=True)


def large_day(bench: Bench) -> None:
    root = bench.workspace(bench.days(10_000_000), settings="resources: {memory: 4GB}")
    show("10M searches, memory: 4GB", serpmart("run", "-w", root))


def history(bench: Bench) -> None:
    for days in (30, 365):
        root = bench.workspace(bench.days(2_000, days, FIRST_DAY - timedelta(days=days)))
        serpmart("run", "-w", root)
        deliver(bench.days(2_000), root)
        show(f"A night of 2,000 searches on top of {days} days", serpmart("run", "-w", root))
    show("A run with nothing new, 365 days", serpmart("run", "-w", root))
    show("status, 365 days", serpmart("status", "-w", root))
    show("--help", serpmart("--help"))
    printed = measure([sys.executable, "-c", DASHBOARD_QUERY, root / "warehouse.duckdb"]).printed or ""
    print(f"| Connecting, and a query over a year of mart_search_daily | {float(printed):.3f} | | |", flush=True)


def backfill(bench: Bench) -> None:
    show("One day of 900,000 searches", serpmart("run", "-w", bench.workspace(bench.days(900_000))))
    root = bench.workspace(bench.days(10_000, 90, FIRST_DAY - timedelta(days=89)))
    show("A backfill of 90 days of 10,000", serpmart("run", "-w", root))


def report(bench: Bench) -> None:
    root = bench.workspace(bench.days(100_000, 90, FIRST_DAY - timedelta(days=89)))
    show("A backfill of 90 days of 100,000", serpmart("run", "-w", root))
    usage = serpmart("report", "-w", root)
    show(f"report on those ({(root / 'reports' / 'latest.html').stat().st_size / 1e6:.2f} MB)", usage)
    show("explain on those", serpmart("explain", "ctr", "--date", str(FIRST_DAY), "-w", root))


def shapes(bench: Bench) -> None:
    """The variable SHAPES is a pattern that picks some of them."""
    for shape in filter(re.compile(os.environ.get("SHAPES", "")).search, SHAPES):
        root = bench.workspace(settings=SHOP_SETTINGS)
        for night in (1, 2):
            day = bench.days(300_000, first=FIRST_DAY + timedelta(days=night - 1), kind="shop")
            deliver(bench.reshaped(shape, day), root)
            show(f"{shape}, night {night} of 300,000", serpmart("run", "-w", root))


if __name__ == "__main__":
    main(__doc__, (dag, large_day, history, backfill, report, shapes))
