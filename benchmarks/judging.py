"""Model-labelled grades against people's, on Cranfield.

    python benchmarks/judging.py RUNS

RUNS is the folder that cranfield_runs.py writes. The first use grades their top fives with a small cross-encoder,
which takes about six CPU-minutes. Later uses read the cache.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

import serpmart
from serpmart.offline.statistics import estimate_corrected, estimate_mean

CRANFIELD = Path(__file__).resolve().parents[2] / "shared" / "data" / "cranfield"
MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
SAMPLE, DRAWS = 40, 1000


def intervals(people: np.ndarray, model: np.ndarray) -> dict[str, float]:
    """How often each interval covers the mean of all people's scores, and its mean width."""
    random, weights, ends = np.random.default_rng(0), np.ones(len(people)), []
    for _ in range(DRAWS):
        is_drawn = random.permutation(len(people)) < SAMPLE
        corrected = estimate_corrected(np.where(is_drawn, people, np.nan), model, weights)
        ends.append([corrected.interval, estimate_mean(people[is_drawn], weights[is_drawn]).interval])
    low, high = np.moveaxis(np.array(ends), 2, 0)
    covered, width = ((low <= people.mean()) & (people.mean() <= high)).mean(axis=0), (high - low).mean(axis=0)
    return {"covered": covered[0], "width": width[0], "covered_alone": covered[1], "width_alone": width[1]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--depth", default="5", help="how far down to grade, and the cutoff of ndcg")
    parser.add_argument("--budget", default="100000", help="the most new pairs to grade")
    arguments = parser.parse_args()
    runs, judgments = sorted(arguments.runs.glob("*.csv")), CRANFIELD / "judgments.csv"
    metric = f"ndcg@{arguments.depth}"
    with TemporaryDirectory() as scratch:
        grades = Path(scratch) / "model.jsonl"
        options = ["--items", CRANFIELD / "items.jsonl.gz", "--judgments", judgments, "--depth", arguments.depth]
        options += ["--budget", arguments.budget]
        judge = [sys.executable, "-m", "serpmart", "judge", *runs, *options, "--local", "--model", MODEL, "-o", grades]
        subprocess.run(judge, check=True)
        people, model = (serpmart.evaluate(by, runs, metric, per_query=True)[metric] for by in (judgments, grades))
        print(serpmart.evaluate(judgments, runs[0], metric, model_grades=grades).attrs["notes"][1])

    people, model = people.unstack("run"), model.unstack("run")
    table = pd.DataFrame({run: intervals(people[run].to_numpy(), model[run].to_numpy()) for run in people}).T
    table = table.assign(people=people.mean(), model=model.mean()).sort_values("people")
    print(table.round(3).to_string())
    print(f"Kendall's tau over {len(runs)} systems: {kendalltau(table['people'], table['model']).statistic:.3f}")
    base, *others = table.index
    gaps = [intervals((people[run] - people[base]).to_numpy(), (model[run] - model[base]).to_numpy()) for run in others]
    for name, rows in (("Means", table), ("Differences from the weakest system", pd.DataFrame(gaps))):
        print(
            f"{name}: covered {rows['covered'].mean():.1%} (least {rows['covered'].min():.1%}), width "
            f"{rows['width'].mean():.4f} against {rows['width_alone'].mean():.4f} from the {SAMPLE} queries alone."
        )


if __name__ == "__main__":
    main()
