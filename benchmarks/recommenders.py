"""`serpmart evaluate` beside RecTools on a recommender's run, as whole processes. It checks that their figures agree.

python benchmarks/recommenders.py [--users 1000000] [--only PATTERN] [--patience SECONDS] [--keep DIR] [--python PATH]

RecTools needs an environment of its own, which .ci/run shows how to make. For diversity it takes minutes and many GB.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import measure

REPOSITORY = Path(__file__).resolve().parents[1]
ITEMS = 50_000
CASES = {
    "Coverage and novelty": ["coverage@10", "novelty@10"],
    "With precision, recall and ndcg": ["coverage@10", "novelty@10", "precision@10", "recall@10", "ndcg@10"],
    "With diversity": ["coverage@10", "novelty@10", "diversity@10"],
}


def write_inputs(folder: Path, users: int) -> None:
    """Each user has 10 training rows, 2 test rows and 10 recommendations. Low item numbers are the popular ones."""

    def drawn(count: int, seed: int) -> str:
        item = f"cast(floor(pow(hash(user_id, {seed}) % 10000 / 1e4, 4) * {ITEMS}) + n * n as bigint) % {ITEMS}"
        return (
            f"select user_id, {item} as item_id, n from range({users}) u (user_id), range({count}) r (n) order by 1, 3"
        )

    tables = {
        "train": f"select user_id, item_id from ({drawn(10, 1)})",
        "test": f"select user_id, item_id, 1 as grade from ({drawn(2, 2)})",
        "run": f"select user_id, item_id, n + 1 as rank from ({drawn(10, 3)})",
        "items": f"select item_id, hash(item_id) % 40 as category from range({ITEMS}) i (item_id)",
    }
    copies = "".join(f"copy ({rows}) to '{folder / name}.parquet';" for name, rows in tables.items())
    # In a process of its own, as a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, "-c", "import sys, duckdb; duckdb.execute(sys.argv[1])", copies], check=True)


def compare(case: str, folder: Path, python: Path, patience: float) -> None:
    test, run, train, items = (folder / f"{name}.parquet" for name in ("test", "run", "train", "items"))
    options = ["--train", train, "--items", items, "--format", "json", *(f"--metric={name}" for name in CASES[case])]
    ours = measure([sys.executable, "-m", "serpmart", "evaluate", test, run, *options])
    theirs = measure([python, REPOSITORY / "tests/offline/rectools_metrics.py", folder, *CASES[case]], patience)
    verdict = "RecTools was stopped"
    if theirs.printed:
        found, expected = json.loads(ours.printed)[run.name], json.loads(theirs.printed)
        verdict = "same" if all(abs(found[name] - expected[name]) < 1e-9 for name in CASES[case]) else "DIFFERENT"
    usage = " | ".join(f"{one.seconds:.1f} s, {one.megabytes:,.0f} MB" for one in (ours, theirs))
    print(f"| {case} | {usage} | {ours.seconds / theirs.seconds:.2f} | {verdict} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--users", type=int, default=1_000_000)
    parser.add_argument("--only", default="", help="the cases whose names match")
    parser.add_argument("--patience", type=float, default=600, help="the seconds after which RecTools is stopped")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for the next time")
    parser.add_argument("--python", type=Path, default=REPOSITORY / ".tools/rectools/bin/python", help="with RecTools")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)) / f"{arguments.users}-users"
        if not (folder / "items.parquet").exists():
            folder.mkdir(parents=True, exist_ok=True)
            write_inputs(folder, arguments.users)
        print("| Metrics at 10 | serpmart | RecTools | Share of its time | Figures |\n|---|---|---|--:|---|")
        for case in CASES:
            if re.search(arguments.only, case):
                compare(case, folder, arguments.python, arguments.patience)
