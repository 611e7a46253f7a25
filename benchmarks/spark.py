"""Spark against DuckDB: the same tables from a cluster that loses a worker, and the CPU that a search costs on each.

python -m benchmarks.spark cluster [--only PATTERN]
python -m benchmarks.spark cost [--searches 500000]
"""

import argparse
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path
from threading import Event

import psutil

from benchmarks.make_inputs import write_day
from serpmart import audit, pipeline
from tests.engines.shops import QUICK_JAVA, example_and_week, worked_example
from tests.support import WORKED_EXAMPLE, Shop
from tests.warehouses import differences, read_warehouse

TINY = 2000
# What a large day gets, so that a small one takes the same code paths.
AS_IF_LARGE = {"spark.sql.codegen.wholeStage": "true", "spark.sql.adaptive.enabled": "true"}
CASES = [
    ("worked example", worked_example, False),
    ("example and week", example_and_week, False),
    ("example and week, a worker killed", example_and_week, True),
]


def kill_family(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            member.kill()


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[str, list[psutil.Popen]]]:
    """A standalone master's address, and its two workers of one core each."""
    import pyspark

    home = Path(pyspark.__file__).parent
    environment = os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JAVA} -Dspark.master.rest.enabled=false",
    }
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"spark://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(name: str, role: str, ready: str, *options: str | Path) -> psutil.Popen:
            log = folder / f"{name}.log"
            command = [home / "bin/spark-class", f"org.apache.spark.deploy.{role}", "--host", "127.0.0.1"]
            command += ["--webui-port", "0", *options]
            process = psutil.Popen(
                command, env=environment, stdout=stack.enter_context(log.open("w")), stderr=subprocess.STDOUT
            )
            stack.callback(kill_family, process)
            while ready not in log.read_text():
                if process.poll() is not None:
                    sys.exit(f"The {name} didn't start:\n{log.read_text()}")
                time.sleep(0.5)
            return process

        start("master", "master.Master", "New state: ALIVE", "--port", str(port))
        size = ("--cores", "1", "--memory", "2g")
        yield (
            address,
            [
                start(name, "worker.Worker", "Successfully registered", *size, "--work-dir", folder / name, address)
                for name in ("worker-1", "worker-2")
            ],
        )


def kill_a_writer(root: Path, workers: list[psutil.Popen], is_over: Event) -> str | None:
    """Kill a worker and its executor while that has a file of a fact open. Gives the file."""
    while not is_over.wait(0.05):
        with suppress(OSError, psutil.Error):
            if any(root.glob(".serpmart/runs/*/spark-*/*/_temporary/*/_temporary/*/search_date=*")):
                for worker in workers:
                    for file in (file.path for executor in worker.children() for file in executor.open_files()):
                        if "/_temporary/" in file and "/search_date=" in file:
                            kill_family(worker)
                            return file.partition("/_temporary/")[2]
    return None


def listening_addresses() -> set[str]:
    sockets = [found for process in psutil.Process().children(recursive=True) for found in process.net_connections()]
    return {found.laddr.ip.removeprefix("::ffff:") for found in sockets if found.status == psutil.CONN_LISTEN}


def check_cluster(example: Path, only: str, scratch: Path) -> list[str]:
    audit.warm_up("spark")
    faults = []
    with cluster(scratch) as (address, workers), ThreadPoolExecutor(1) as thread:
        quick = {f"spark.{process}.extraJavaOptions": QUICK_JAVA for process in ("driver", "executor")}
        spark = {"master": address, "conf": quick}
        for name, deliver, kills in (case for case in CASES if re.search(only, case[0])):
            on_duckdb = deliver(scratch / f"{name} on duckdb", example)
            on_spark = deliver(scratch / f"{name} on spark", example, engine="spark", spark=spark)
            on_duckdb.run()
            is_over = Event()
            killing = thread.submit(kill_a_writer, on_spark.root, workers, is_over) if kills else None
            try:
                report = on_spark.run()
            finally:
                is_over.set()
            tables = read_warehouse(on_spark.root)
            found = differences(tables, read_warehouse(on_duckdb.root)) + [report.summary()] * (not report.is_ok)
            counts = [len(rows) for _, rows in tables.values()]
            print(f"{name}: {len(counts)} tables, {counts.count(0)} empty, {sum(counts):,} rows, {len(found)} differ")
            if killing:
                print(f"  killed while writing {killing.result()}")
                found += ["No worker was caught writing."] * (not killing.result())
            faults += found
        print("Listening on", ", ".join(listening_addresses()))
    return faults


def cpu_seconds() -> float:
    """Of this process and of Spark's."""
    process = psutil.Process()
    return sum(sum(member.cpu_times()[:4]) for member in [process, *process.children(recursive=True)])


def timed_run(root: Path) -> dict[str, float]:
    """The CPU seconds of each step."""
    starts = {"Reading": 0.0}
    report = pipeline.run(Shop(root).workspace, progress=lambda now: starts.setdefault(step(now.step), cpu_seconds()))
    assert report.is_ok, report.summary()
    ends = [*list(starts.values())[1:], cpu_seconds()]
    return {name: end - start for (name, start), end in zip(starts.items(), ends, strict=True)}


def step(doing: str) -> str:
    return "Reading" if doing.startswith("Reading") else doing.replace("Finishing", "Publishing")


def measure_cost(searches: int, scratch: Path) -> list[str]:
    """Each run is a new process. A tiny day gives the fixed cost, and the rest is divided among the searches."""
    for engine in ("duckdb", "spark"):
        runs = []
        for size in (TINY, searches):
            shop = Shop(scratch / f"{engine}-{size}", engine=engine, spark={"conf": AS_IF_LARGE})
            write_day(shop.root / "inbox", size, "2026-12-01", 0)
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                runs.append(process.submit(timed_run, shop.root).result())
        tiny, large = ({**run, "All": sum(run.values())} for run in runs)
        print(f"\n| {engine} | CPU-s, {TINY:,} searches | {searches:,} | CPU-µs a search |\n|---|---|---|---|")
        for name in tiny:
            each = (large[name] - tiny[name]) / (searches - TINY) * 1e6
            print(f"| {name} | {tiny[name]:.1f} | {large[name]:.1f} | {each:.0f} |")
        for folder in ("inbox", ".serpmart/raw", "lake"):
            stored = sum(file.stat().st_size for file in (shop.root / folder).rglob("*.*"))
            print(f"{folder}: {stored / searches:.0f} bytes a search", flush=True)
    return compare_large(scratch / f"spark-{searches}", scratch / f"duckdb-{searches}")


def compare_large(root: Path, other: Path) -> list[str]:
    """Each table's row count, and a checksum of its rows with floats rounded."""
    sums = []
    for shop in (Shop(root), Shop(other)):
        listed = shop.rows(r"""
            select table_name, string_agg(
                format(if(data_type = 'DOUBLE', 'round("{}" + pi() / 1e4, 4)', '"{}"'), column_name), ', '
                order by ordinal_position
            )
            from information_schema.columns where regexp_matches(table_name, '^(fct|dim|mart)_') group by 1""")
        sums.append({name: shop.rows(f"select count(*), sum(hash({fields})) from {name}") for name, fields in listed})
    faults = [f"{name} differs" for name in sums[0] if sums[0][name] != sums[1][name]]
    print(f"\n{len(sums[0])} tables, {sum(found[0][0] for found in sums[0].values()):,} rows, {len(faults)} differ")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["cluster", "cost"])
    parser.add_argument("--only", default="")
    parser.add_argument("--searches", type=int, default=500_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="serpmart-") as scratch:
        if given.what == "cluster":
            faults = check_cluster(WORKED_EXAMPLE, given.only, Path(scratch))
        else:
            faults = measure_cost(given.searches, Path(scratch))
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
