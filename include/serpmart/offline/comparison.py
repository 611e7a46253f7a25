"""Comparing runs with the first."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from serpmart.base.errors import UsageError
from serpmart.offline.evaluation import Evaluation
from serpmart.offline.places import sort_lists
from serpmart.offline.statistics import TOLERANCE, half_width, holm, randomisation_test, t_test
from serpmart.readers.rankings.sources import Source

_MOVED_QUERIES = 3
_PERSISTENCE = 0.9
# The ranks below it carry under 0.1% of the weight.
_OVERLAP_DEPTH = 50


@dataclass(frozen=True)
class Comparison:
    run: str
    metric: str
    baseline: float
    value: float
    difference: float
    ci_low: float | None
    ci_high: float | None
    t_test_p: float | None
    t_test_holm_p: float | None
    randomisation_p: float
    randomisation_holm_p: float | None
    wins: int
    ties: int
    losses: int
    rank_biased_overlap: float | None
    most_improved: dict[str, float]
    most_worsened: dict[str, float]


def compare_runs(evaluation: Evaluation, runs: Mapping[str, Source]) -> list[Comparison]:
    """Score the runs, and compare each metric of each with the first's. Holm's correction is across the runs."""
    if len(runs) < 2:
        raise UsageError("A comparison needs two runs or more.")
    overlaps = []
    for name, source in runs.items():
        evaluation.score(name, source)
        if len(evaluation.results) == 1:
            _keep_top(evaluation, "first")
        else:
            _keep_top(evaluation, "other")
            overlaps.append(evaluation.db.execute(_overlap_query()).fetchall()[0][0])
    first, *others = evaluation.results
    queries, baseline = evaluation.queries(), evaluation.per_query(first)
    by_metric: dict[str, list[Comparison]] = {metric: [] for metric in baseline}
    for result, overlap in zip(others, overlaps, strict=True):
        for metric, scores in evaluation.per_query(result).items():
            differences = scores - baseline[metric]
            gains = -differences if evaluation.choices[metric].measure.better == "lower" else differences
            difference = result.means[metric] - first.means[metric]
            margin = float(half_width(differences.std(ddof=1), len(queries))) if len(queries) > 1 else None
            by_metric[metric].append(
                Comparison(
                    run=result.name,
                    metric=metric,
                    baseline=first.means[metric],
                    value=result.means[metric],
                    difference=difference,
                    ci_low=None if margin is None else difference - margin,
                    ci_high=None if margin is None else difference + margin,
                    t_test_p=t_test(differences),
                    t_test_holm_p=None,
                    randomisation_p=randomisation_test(differences),
                    randomisation_holm_p=None,
                    wins=int(np.sum(gains > TOLERANCE)),
                    ties=int(np.sum(np.abs(gains) <= TOLERANCE)),
                    losses=int(np.sum(gains < -TOLERANCE)),
                    rank_biased_overlap=overlap,
                    most_improved={queries[n]: float(differences[n]) for n in _largest(gains)},
                    most_worsened={queries[n]: float(differences[n]) for n in _largest(-gains)},
                )
            )
    return [row for rows in zip(*map(_corrected, by_metric.values()), strict=True) for row in rows]


def _largest(gains: np.ndarray) -> np.ndarray:
    moved = np.flatnonzero(gains > TOLERANCE)
    return moved[np.argsort(-gains[moved], kind="stable")[:_MOVED_QUERIES]]


def _corrected(rows: list[Comparison]) -> list[Comparison]:
    by_t, by_flips = holm([row.t_test_p for row in rows]), holm([row.randomisation_p for row in rows])
    return [
        replace(row, t_test_holm_p=t, randomisation_holm_p=flips)
        for row, t, flips in zip(rows, by_t, by_flips, strict=True)
    ]


def _keep_top(evaluation: Evaluation, name: str) -> None:
    """Store the top of the current run's lists. Each top's lowest score is found first, so few rows are sorted."""
    evaluation.db.execute(f"""
        create or replace table {name}_depths as select query_no, least(depth, {_OVERLAP_DEPTH}) as depth from depths;
        create or replace table floors as
        select query_no, max(score, {_OVERLAP_DEPTH})[-1] as floor
        from run semi join (from depths where depth > {_OVERLAP_DEPTH}) using (query_no) group by query_no""")
    sort_lists(
        evaluation.db,
        f"{name}_top",
        "select run.* from run left join floors using (query_no) where score >= coalesce(floor, score)",
        f"where place <= {_OVERLAP_DEPTH}",
    )


def _overlap_query() -> str:
    """Extrapolated rank-biased overlap for lists of uneven length (Webber, Moffat and Zobel), over shared queries."""
    p = _PERSISTENCE
    weights = list(accumulate((p**depth / depth for depth in range(1, _OVERLAP_DEPTH + 1)), initial=0.0))

    def weight_to(depth: str) -> str:
        return f"cast({weights} as double[])[{depth} + 1]"

    return f"""
        with shared as (
            select query_no, greatest(first_top.place, other_top.place) as place
            from other_top join first_top using (query_no, item_id)
        ),
        lists as (
            select query_no, least(a.depth, b.depth) as short, greatest(a.depth, b.depth) as long
            from first_depths as a join other_depths as b using (query_no)
        ),
        overlaps_ as (
            select short, long, count(place) as in_long, count(place) filter (where place <= short) as in_short,
                coalesce(sum({weight_to("long")} - {weight_to("place - 1")}), 0) as seen
            from shared right join lists using (query_no)
            group by query_no, short, long
        )
        select round(avg(
            {(1 - p) / p} * (seen - in_short * ({weight_to("long")} - {weight_to("short")}))
            + in_short / short * {p} ^ short + (in_long - in_short) / long * {p} ^ long
        ), 10)
        from overlaps_"""
