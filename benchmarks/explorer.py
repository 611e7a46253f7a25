"""Time the explorer's pages on 90 days of 100,000 searches with personalised lists.

python benchmarks/explorer.py FOLDER [--real-days N] [--people 1 10] [--rounds N] [--pause SECONDS]

The workspace is built in FOLDER, and reused if it is there. With --real-days, only the last N days go through the
pipeline, and the earlier days are copies of their files. Each case starts a new server, waits until it
has loaded the publish, and opens every page for random periods of the last 60 days, by default with no pause. The
server reuses results, so a page's worst time is usually its first with that period. Last, if all days are real, a run
publishes during use.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import duckdb
import httpx
import psutil
from make_inputs import ITEMS, write_day

from serpmart import pipeline
from serpmart.base.periods import Period
from serpmart.engines.duck import file_list
from serpmart.publish import Lake
from serpmart.publish.manifest import Manifest
from serpmart.workspace import Workspace

DAYS, SEARCHES, LAST_DAY = 90, 100_000, date(2026, 12, 31)
WHOLE = Period(LAST_DAY - timedelta(days=DAYS - 1), LAST_DAY)
# These hold only the latest day, or a row for each period.
NOT_COPIED = ("mart_click_judgments", "mart_position_bias", "mart_query_opportunity", "mart_search_period")


def build(folder: Path, real_days: int) -> None:
    root = Workspace.create(folder).root
    (root / "serpmart.yml").write_text("segments: [device]")
    for day in WHOLE.days[-real_days:]:
        write_day(root / "inbox", SEARCHES, str(day), 0, is_plain=False)
    # Name the items, and add a query that is searched once a day.
    items = root / "inbox" / "items" / "items.csv"
    named = f"select *, 'Item ' || item_id as title, 'seller ' || hash(item_id) % 500 as seller from '{items}'"
    duckdb.execute(f"create table items as {named}; copy items to '{items}'")
    for day in WHOLE.days[-real_days:]:
        rare = f"search_id,searched_at,user_id,query,item_ids,device\nr{day},{day}T12:00:00Z,u1,rare,i1|i2|i3,app\n"
        (root / "inbox" / "searches" / f"rare-{day}.csv").write_text(rare)
    assert pipeline.run(Workspace.open(root)).is_ok
    copy_days(Workspace.open(root), WHOLE.days[-real_days:], WHOLE.days[:-real_days])


def copy_days(workspace: Workspace, real: list[date], copies: list[date]) -> None:
    lake, tables = Lake(workspace), Manifest.read(workspace.lake).declared()
    sources = {day: real[number % len(real)] for number, day in enumerate(copies)}
    with tempfile.TemporaryDirectory(dir=workspace.root) as scratch, lake.publishing(tables) as publish:
        for table in tables.values():
            if not copies or not table.is_public or not table.day_column or table.name in NOT_COPIED:
                continue
            folder, column = Path(scratch) / table.name, table.day_column
            folder.mkdir()
            if table.is_partitioned:
                for day, source in sources.items():
                    (folder / f"{column}={day}").mkdir()
                    for file in publish.files(table, source, source):
                        (folder / f"{column}={day}" / file.name).hardlink_to(file)
            elif files := publish.files(table):
                pairs = ", ".join(f"(date '{day}', date '{source}')" for day, source in sources.items())
                duckdb.execute(f"""
                    copy (select stored.* replace (copied as {column}) from read_parquet({file_list(files)}) as stored
                        join (values {pairs}) as pairs(copied, original) on {column} = original)
                    to '{folder}/rows.parquet'""")
            publish.replace(table, copies, sorted(folder.rglob("*.parquet")))


def addresses(kind: str, draw: random.Random) -> Iterator[tuple[str, str]]:
    """One address of each page, for a random period of a kind."""

    def period() -> Period:
        day = draw.choice(WHOLE.days[-60:])
        return {"day": Period.day(day), "week": Period.week_of(day), "month": Period.month_of(day)}.get(kind, WHOLE)

    pages = {
        "Overview": "report?",
        "Overview of a segment": "report?segment=device%3Dmobile",
        "Queries": f"queries?list={draw.choice(['top', 'rising', 'falling', 'zero_hit', 'never_clicked'])}",
        "Queries, typing": f"queries?find={draw.randrange(100)}",
        "Queries of a segment": "queries?segment=device%3Dmobile",
        "A common query": f"query?q=query+{draw.randrange(20)}",
        "A query of the tail": f"query?q=query+{draw.randrange(9000, 10000)}",
        "A query searched once a day": "query?q=rare",
        "A query in a segment": f"query?q=query+{draw.randrange(20)}&segment=device%3Dmobile",
        "Items": f"items?list={draw.choice(['shown', 'never_shown', 'seller'])}",
        "An item": f"item?id=i{draw.randrange(ITEMS)}",
        "A seller": f"attribute?name=seller&value=seller+{draw.randrange(500)}",
        "Log to figure": "log?",
        "Tables": "tables?mart=mart_position_daily",
    }
    for name, address in pages.items():
        yield name, f"{address}&period={period()}"


def visit(url: str, visits: list[tuple[str, str]], people: int, pause: float = 0) -> dict[str, list[float]]:
    """The milliseconds that each page took."""
    times = defaultdict(list)
    with httpx.Client(base_url=url, trust_env=False, timeout=120) as client, ThreadPoolExecutor(people) as pool:

        def get(name: str, address: str) -> None:
            time.sleep(random.uniform(0, 2 * pause))
            start = time.perf_counter()
            client.get(address).raise_for_status()
            times[name].append(1000 * (time.perf_counter() - start))

        list(pool.map(get, *zip(*visits, strict=True)))
    return times


def publish_meanwhile(folder: Path, url: str, draw: random.Random) -> None:
    command = [sys.executable, "-m", "serpmart", "run", "-w", folder, "--from", str(LAST_DAY), "--to", str(LAST_DAY)]
    late = f"search_id,searched_at,user_id,query\nlate{time.time()},{LAST_DAY}T12:00:00Z,u2,late\n"
    (folder / "inbox" / "searches" / f"late-{time.time()}.csv").write_text(late)
    before, pages = Manifest.read(folder / "lake").publish_id, 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            pages += sum(map(len, visit(url, list(addresses("day", draw)), 10).values()))
    assert Manifest.read(folder / "lake").publish_id != before
    print(f"\n{pages} pages were read during a run that published, with no error.")


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "serpmart", "serve", "-w", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url, process = server.stdout.readline().split()[-1], psutil.Process(server.pid)
            start = time.perf_counter()
            (first,) = visit(url, [("first", "report")], 1)["first"]
            while process.cpu_percent(0.5) > 10:
                pass
            loading = time.perf_counter() - start
            yield url
            memory = process.memory_info().rss / 1e6
            print(f"\nFirst page: {first:,.0f} ms. Loading: {loading:.0f} s. Memory at the end: {memory:,.0f} MB.")
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--real-days", type=int, default=DAYS)
    parser.add_argument("--people", type=int, nargs="*", default=[1, 10])
    parser.add_argument("--periods", nargs="*", default=["day", "week", "month", "90 days"])
    parser.add_argument("--rounds", type=int, default=5, help="visits to each page, for each kind of period")
    parser.add_argument("--pause", type=float, default=0, help="the mean seconds between one person's pages")
    parser.add_argument("--no-publish", action="store_true")
    arguments = parser.parse_args()
    if not (arguments.folder / "warehouse.duckdb").exists():
        build(arguments.folder, arguments.real_days)
    for people in arguments.people:
        with serving(arguments.folder) as url:
            columns, draw = [], random.Random(0)
            for kind in arguments.periods:
                visits = [pair for _ in range(arguments.rounds) for pair in addresses(kind, draw)]
                times = visit(url, draw.sample(visits, len(visits)), people, arguments.pause)
                columns.append(times | {"All": [one for page in times.values() for one in page]})
            print(f"\n| {people} at once: median / worst, ms | {' | '.join(arguments.periods)} |")
            print("|---|" + "--:|" * len(columns))
            for name in [*dict(addresses("day", draw)), "All"]:
                cells = (f"{median(times[name]):,.0f} / {max(times[name]):,.0f}" for times in columns)
                print(f"| {name} | {' | '.join(cells)} |", flush=True)
    # A run would drop the copied days from mart_day_status.
    if not arguments.no_publish and (arguments.folder / "inbox" / "searches" / f"{WHOLE.first}.jsonl").exists():
        with serving(arguments.folder) as url:
            publish_meanwhile(arguments.folder, url, random.Random(0))


if __name__ == "__main__":
    main()
