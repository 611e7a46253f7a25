"""The speed table: whole processes side by side, with default settings, every check on and every mart built.

python benchmarks/pipeline.py BENCH [--only PATTERN] [--scale 0.1] [--keep DIR]

BENCH is the folder of make_inputs.py, pandas_baseline.py and floor.py.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from pipeline_inputs import SHAPES
from processes import Usage, measure

HERE = Path(__file__).parent
FIRST_DAY = date(2026, 12, 1)
DASHBOARD_QUERY = """
import sys, time, duckdb
start = time.perf_counter()
duckdb.connect(sys.argv[1], read_only=True).execute(
    "select date_trunc('week', metric_date), sum(clicked_searches) / sum(searches) from mart_search_daily group by 1"
).fetchall()
print(time.perf_counter() - start)
"""


@dataclass(frozen=True)
class Bench:
    references: Path
    inputs: Path
    scratch: Path
    scale: float

    def days(self, searches: int, days: int = 1, first: date = FIRST_DAY) -> Path:
        searches = round(searches * self.scale)
        return self._made(f"{first}+{days}x{searches}", "days", self.references, first, days, searches)

    def reshaped(self, shape: str, source: Path) -> Path:
        return self._made(f"{source.name} {shape}", shape, source)

    def workspace(self, *inboxes: Path, settings: str = "") -> Path:
        """A new one, in the place of the last."""
        root = self.scratch / "workspace"
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()
        (root / "serpmart.yml").write_text(settings)
        for inbox in inboxes:
            deliver(inbox, root)
        return root

    def _made(self, name: str, kind: str, source: Path, *more: object) -> Path:
        if not (inbox := self.inputs / name).exists():
            command = [sys.executable, HERE / "pipeline_inputs.py", kind, source, self.inputs / "partial", *more]
            shutil.rmtree(self.inputs / "partial", ignore_errors=True)
            subprocess.run(list(map(str, command)), check=True)
            (self.inputs / "partial").rename(inbox)
        return inbox


def deliver(inbox: Path, root: Path) -> None:
    for file in inbox.rglob("*.*"):
        if not (target := root / "inbox" / file.relative_to(inbox)).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.hardlink_to(file)


def serpmart(*arguments: str | Path) -> Usage:
    return measure([sys.executable, "-m", "serpmart", *arguments])


def show(work: str, usage: Usage) -> None:
    print(f"| {work} | {usage.seconds:.2f} | {usage.cpu_seconds:.1f} | {usage.megabytes:,.0f} |", flush=True)


def references(bench: Bench) -> None:
    inbox = bench.days(1_000_000)
    for name in ("pandas_baseline.py", "floor.py"):
        show(f"1M searches, {name}", measure([sys.executable, bench.references / name, inbox]))


def nights(bench: Bench) -> None:
    root = bench.workspace(bench.days(1_000_000))
    show("1M searches", serpmart("run", "-w", root))
    show("A run with nothing new", serpmart("run", "-w", root))
    deliver(bench.days(1_000_000, first=FIRST_DAY + timedelta(days=1)), root)
    show("The next night, restating the day before", serpmart("run", "-w", root))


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
    for shape in SHAPES:
        root = bench.workspace(bench.reshaped(shape, bench.days(300_000)))
        show(f"300,000 searches: {shape}", serpmart("run", "-w", root))


CASES: tuple[Callable[[Bench], None], ...] = (references, nights, dag, large_day, history, backfill, report, shapes)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--only", default="", help=f"a pattern: {'|'.join(case.__name__ for case in CASES)}")
    parser.add_argument("--scale", type=float, default=1, help="the share of each case's searches to make")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for the next time")
    arguments = parser.parse_args()
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.keep) as scratch:
        setup = Bench(arguments.bench.resolve(), arguments.keep or Path(scratch), Path(scratch), arguments.scale)
        # Untimed: it fills dbt's parse cache, as any earlier night would have.
        serpmart("run", "-w", setup.workspace(setup.days(2_000)))
        print("| Work | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
        for case in CASES:
            if re.search(arguments.only, case.__name__):
                case(setup)
