"""`serpmart evaluate` beside trec_eval and pytrec_eval, as whole processes. It checks that their means agree.

python benchmarks/offline.py [--all] [--only PATTERN] [--scale 0.1] [--keep DIR]

By default it runs the sparse, CSV and dense cases against trec_eval, which must be on the PATH.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

from processes import Usage, measure

METRICS = ("map", "ndcg_cut.10", "recip_rank", "P.10", "recall.100")
# trec_eval looks each query up in a list, so its time grows with the square of their number.
PATIENCE_SECONDS = 40
# A tool is run again, and its best time kept, until it has had this long or three turns.
REPEAT_SECONDS = 10

PYTREC_EVAL = """
import sys, pytrec_eval
metrics, qrels, *runs = sys.argv[1:]
evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(open(qrels)), metrics.split())
for run in runs:
    scores = list(evaluator.evaluate(pytrec_eval.parse_run(open(run))).values())
    for name in scores[0]:
        print(name, "all", f"{sum(query[name] for query in scores) / len(scores):.4f}")
"""
# In a process of its own, as a child's peak memory starts from its parent's.
DUCKDB = "import sys, duckdb; duckdb.execute(sys.argv[1])"
MAKE_INPUTS = Path(__file__).with_name("make_inputs.py")
PLAIN = "(header false, delimiter ' ')"


@dataclass(frozen=True)
class Inputs:
    folder: Path
    scale: float

    def sparse(self, queries: int, depth: int) -> list[Path]:
        """The judgments, then the run."""
        folder = self.folder / f"{queries * self.scale:.0f}x{depth}"
        if not (folder / "qrels.txt").exists():
            size = ["--queries", f"{queries * self.scale:.0f}", "--depth", str(depth)]
            subprocess.run([sys.executable, MAKE_INPUTS, "trec", folder, *size], check=True)
        return [folder / "qrels.txt", folder / "run.txt"]

    def ten_runs(self) -> list[Path]:
        qrels, run = self.sparse(6980, 100)
        shaken = "q, z, doc, rank, round(score + hash(q, doc, {}) % 1000 / 1e4, 4), tag"
        return [qrels, *(derived(run, f"run{n}.txt", f"select {shaken.format(n)} from run") for n in range(10))]

    def dense(self) -> list[Path]:
        _, run = self.sparse(2000, 1000)
        pooled = "select q, 0, doc, greatest(hash(doc) % 10, 6) - 6 from run where hash(q, doc) % 2 = 0"
        return [derived(run, "dense.txt", pooled), run]

    def as_table(self, suffix: str) -> list[Path]:
        qrels, run = self.sparse(6980, 1000)
        rows = "select q as query_id, doc as doc_id, rank, score from run"
        return [qrels, derived(run, f"run.{suffix}", rows, f"(format {suffix})")]


MAIN_CASES: dict[str, Callable[[Inputs], list[Path]]] = {
    "Sparse, 7M lines: 6,980 queries × 1,000": lambda inputs: inputs.sparse(6980, 1000),
    "The sparse run as CSV": lambda inputs: inputs.as_table("csv"),
    "Dense: 2,000 × 1,000, half of them judged": Inputs.dense,
}
ALL_CASES = MAIN_CASES | {
    "The sparse run as Parquet": lambda inputs: inputs.as_table("parquet"),
    "Ten runs, each 6,980 × 100": Inputs.ten_runs,
    "1M queries × 10": lambda inputs: inputs.sparse(1_000_000, 10),
    "Small: 10 × 150": lambda inputs: inputs.sparse(10, 150),
}


def derived(run: Path, name: str, query: str, options: str = PLAIN) -> Path:
    target = run.with_name(name)
    if not target.exists():
        rows = f"from read_csv('{run}', delim = ' ', header = false) as rows (q, z, doc, rank, score, tag)"
        copy = f"copy (with run as ({rows}) {query}) to '{target}' {options}"
        subprocess.run([sys.executable, "-c", DUCKDB, copy], check=True)
    return target


def commands(qrels: Path, *runs: Path) -> dict[str, list[list[str | Path]]]:
    """trec_eval takes one run at a time. For a table, it and pytrec_eval read the TREC file that it was made from."""
    options = [word for metric in METRICS for word in ("-m", metric)]
    as_trec = [run.with_suffix(".txt") if run.suffix in (".csv", ".parquet") else run for run in runs]
    return {
        "trec_eval": [["trec_eval", "-c", *options, qrels, run] for run in as_trec],
        "serpmart": [[sys.executable, "-m", "serpmart", "evaluate", "--format", "trec", *options, qrels, *runs]],
        "pytrec_eval": [[sys.executable, "-c", PYTREC_EVAL, " ".join(METRICS), qrels, *as_trec]],
    }


def time_once(steps: list[list[str | Path]]) -> Usage:
    seconds, cpu, memory, printed = zip(*(astuple(measure(step, PATIENCE_SECONDS)) for step in steps), strict=True)
    return Usage(sum(seconds), sum(cpu), max(memory), None if None in printed else "".join(printed))


def best_time(steps: list[list[str | Path]]) -> Usage:
    timings = [time_once(steps)]
    while len(timings) < 3 and sum(timing.seconds for timing in timings) < REPEAT_SECONDS:
        timings.append(time_once(steps))
    return min(timings)


def compare(case: str, files: list[Path], tools: list[str]) -> None:
    """Print a row for each tool, with its speed relative to the first tool, and whether the means agree."""
    first, first_means = None, None
    for tool in tools:
        timing = best_time(commands(*files)[tool])
        means = sorted(re.findall(r"(\S+)\s+all\s+([\d.]+)\n", timing.printed or ""))
        first, first_means = first or timing, first_means or means
        speed = f"{'over ' * (first.printed is None)}{first.seconds / timing.seconds:.2f}x" if means else "-"
        verdict = "stopped" if not means else "same" if means == first_means else "DIFFERENT"
        figures = f"{timing.seconds:.2f} | {timing.cpu_seconds:.2f} | {timing.megabytes:.0f}"
        print(f"| {case} | {tool} | {figures} | {speed} | {verdict} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--all", action="store_true", help="every case, and pytrec_eval too")
    parser.add_argument("--only", default="", help="the cases whose names match")
    parser.add_argument("--scale", type=float, default=1, help="the share of each case's queries to make")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for the next time")
    arguments = parser.parse_args()
    print("| Case | Tool | Seconds | CPU seconds | Peak MB | Speed against trec_eval | Means |")
    print("|---|---|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Inputs(arguments.keep or Path(scratch), arguments.scale)
        for case, files in (ALL_CASES if arguments.all else MAIN_CASES).items():
            if re.search(arguments.only, case):
                compare(case, files(inputs), ["trec_eval", "serpmart", *["pytrec_eval"] * arguments.all])
