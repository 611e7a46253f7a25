"""Whether a publish, an idle run, `status` and a query cost more on top of a long history.

python benchmarks/history.py [DAYS ...]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from statistics import median

import duckdb
import yaml

from serpmart import pipeline
from serpmart.simulate import Scenario, Simulation
from serpmart.workspace import Workspace

REPEATS = 5


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def publish_a_night(workspace: Workspace) -> float:
    ingested = pipeline.ingest_logs(workspace)
    (chunk,) = pipeline.plan(workspace)
    for step in (pipeline.build_facts, pipeline.audit_facts, pipeline.compute_metrics, pipeline.audit_marts):
        step(workspace, chunk)
    return seconds(lambda: pipeline.finish(workspace, ingested, [pipeline.publish_chunk(workspace, chunk)]))


def measure(root: Path, days: int) -> dict[str, float]:
    # Both histories end on the same day, as a night recounts the users of its week and month.
    first_day = date.fromordinal(date(2026, 12, 20).toordinal() - days)
    simulation = Simulation(Scenario(first_day=first_day, days=days + REPEATS, searches_per_day=200))
    (Workspace.create(root).root / "serpmart.yml").write_text(yaml.safe_dump(simulation.scenario.settings()))
    workspace = Workspace.open(root)
    simulation.write(root / "inbox", range(days))
    pipeline.run(workspace)
    publishes = []
    for day in range(days, days + REPEATS):
        simulation.write(root / "inbox", [day])
        publishes.append(publish_a_night(workspace))

    def command(name: str) -> Callable[[], object]:
        return lambda: subprocess.run(
            [sys.executable, "-m", "serpmart", name, "-w", root], capture_output=True, check=True
        )

    def query() -> None:
        with duckdb.connect(workspace.warehouse, read_only=True) as db:
            db.sql("from mart_search_daily").fetchall()

    timed = {"idle run": command("run"), "status": command("status"), "query": query}
    return {"publish": median(publishes)} | {
        name: median(seconds(work) for _ in range(REPEATS)) for name, work in timed.items()
    }


if __name__ == "__main__":
    for history in map(int, sys.argv[1:] or (30, 365)):
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(Path(folder), history)
        print(f"{history} days:", ", ".join(f"{name} {value:.3f} s" for name, value in figures.items()), flush=True)
