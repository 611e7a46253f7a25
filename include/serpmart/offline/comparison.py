"""Comparing runs with the first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

import numpy as np

from serpmart.base.errors import UsageError
from serpmart.metrics.ranking.judgments import DOUBT_DEPTH
from serpmart.offline.bounds import Bounds, find_bounds
from serpmart.offline.evaluation import Evaluation
from serpmart.offline.places import sort_lists
from serpmart.offline.statistics import TOLERANCE, Estimate, estimate_corrected, estimate_mean, holm, randomisation_test
from serpmart.offline.verdict import Doubt, Verdict, decide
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
    randomisation_p: float | None
    randomisation_holm_p: float | None
    wins: int
    ties: int
    losses: int
    rank_biased_overlap: float | None
    most_improved: dict[str, float]
    most_worsened: dict[str, float]
    verdict: Verdict = "no winner"
    reason: str = ""
    bound_low: float | None = None
    bound_high: float | None = None
    pairs_to_settle: int | None = None


def compare_runs(evaluation: Evaluation, runs: Mapping[str, Source]) -> list[Comparison]:
    """Score the runs, and compare each metric of each with the first's. Holm's correction is across the runs."""
    if len(runs) < 2:
        raise UsageError("A comparison needs two runs or more.")
    (first_name, first_source), *others = runs.items()
    evaluation.score(first_name, first_source)
    _keep_lists(evaluation, "first")
    first_has_gaps = evaluation.labels.people_left_gaps()
    by_run = []
    for name, source in others:
        evaluation.score(name, source)
        _keep_lists(evaluation, "other")
        by_run.append(list(_against_first(evaluation, first_has_gaps or evaluation.labels.people_left_gaps())))
    by_metric = [_with_verdicts(evaluation, rows) for rows in zip(*by_run, strict=True)]
    return [row for rows in zip(*by_metric, strict=True) for row in rows]


def _against_first(evaluation: Evaluation, has_gaps: bool) -> Iterator[tuple[Comparison, Doubt | None]]:
    """Compare the latest run with the first, in each metric. `has_gaps` is whether people left items ungraded."""
    first, result, labels = evaluation.results[0], evaluation.results[-1], evaluation.labels
    queries, baseline = evaluation.queries(), evaluation.per_query(first)
    weights = np.ones(len(queries)) if (given := evaluation.weights()) is None else given
    ((overlap,),) = evaluation.db.execute(_overlap_query()).fetchall()
    # A model grades only the results that it was shown. Corrected scores depend on people's grades, not on its gaps.
    model_has_gaps = labels.has_model and not labels.can_correct and labels.unjudged == "auto"
    bounds = find_bounds(evaluation) if has_gaps or model_has_gaps else {}
    for metric, scores in evaluation.per_query(result).items():
        differences = scores - baseline[metric]
        gains = -differences if evaluation.choices[metric].measure.better == "lower" else differences
        if metric in result.by_source:
            own, other = result.by_source[metric], first.by_source[metric]
            trusted = own.trusted(has_gaps) - other.trusted(has_gaps)
            estimator = partial(estimate_corrected, predicted=own.model - other.model, weights=weights)
            estimate, flips = estimator(trusted), None
        else:
            trusted, estimator = differences, partial(estimate_mean, weights=weights)
            estimate = replace(estimator(trusted), mean=result.means[metric] - first.means[metric])
            flips = randomisation_test(differences * weights / weights.mean())
        doubt = _doubt(bounds[metric], ~np.isnan(trusted), estimator) if metric in bounds else None
        ci_low, ci_high = estimate.interval
        row = Comparison(
            run=result.name,
            metric=metric,
            baseline=first.means[metric],
            value=result.means[metric],
            difference=estimate.mean,
            ci_low=ci_low,
            ci_high=ci_high,
            t_test_p=estimate.p_value,
            t_test_holm_p=None,
            randomisation_p=flips,
            randomisation_holm_p=None,
            wins=int(np.sum(gains > TOLERANCE)),
            ties=int(np.sum(np.abs(gains) <= TOLERANCE)),
            losses=int(np.sum(gains < -TOLERANCE)),
            rank_biased_overlap=overlap,
            most_improved={queries[n]: float(differences[n]) for n in _largest(gains)},
            most_worsened={queries[n]: float(differences[n]) for n in _largest(-gains)},
            bound_low=doubt.low.mean if doubt else None,
            bound_high=doubt.high.mean if doubt else None,
        )
        yield row, doubt


def _doubt(bounds: Bounds, is_trusted: np.ndarray, estimator: Callable[[np.ndarray], Estimate]) -> Doubt:
    low, high = (estimator(np.where(is_trusted, bound, np.nan)) for bound in (bounds.low, bounds.high))
    return Doubt(low, high, int(bounds.pairs[is_trusted & (bounds.high - bounds.low > TOLERANCE)].sum()))


def _largest(gains: np.ndarray) -> np.ndarray:
    moved = np.flatnonzero(gains > TOLERANCE)
    return moved[np.argsort(-gains[moved], kind="stable")[:_MOVED_QUERIES]]


def _with_verdicts(evaluation: Evaluation, rows: Sequence[tuple[Comparison, Doubt | None]]) -> list[Comparison]:
    """Correct one metric's p-values across the runs, and decide each verdict."""
    by_t, by_flips = holm([row.t_test_p for row, _ in rows]), holm([row.randomisation_p for row, _ in rows])
    decided = []
    for (row, doubt), t, flips in zip(rows, by_t, by_flips, strict=True):
        # The t test is undefined where every query changed by the same amount.
        p_value = t if t is not None else flips if flips is not None else float(abs(row.difference) <= TOLERANCE)
        measure = evaluation.choices[row.metric].measure
        verdict, reason, pairs = decide(row.difference, p_value, doubt, measure)
        tested = replace(row, t_test_holm_p=t, randomisation_holm_p=flips)
        decided.append(replace(tested, verdict=verdict, reason=reason, pairs_to_settle=pairs))
    return decided


def _keep_lists(evaluation: Evaluation, name: str) -> None:
    """Store the top of the current run's lists. Each top's lowest score is found first, so few rows are sorted."""
    evaluation.db.execute(f"""
        create or replace table {name}_depths as from depths;
        create or replace table {name}_places as from places;
        create or replace table floors as
        select query_no, max(score, {DOUBT_DEPTH})[-1] as floor
        from run semi join (from depths where depth > {DOUBT_DEPTH}) using (query_no) group by query_no""")
    sort_lists(
        evaluation.db,
        f"{name}_top",
        "select run.* from run left join floors using (query_no) where score >= coalesce(floor, score)",
        f"where place <= {DOUBT_DEPTH}",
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
            where greatest(first_top.place, other_top.place) <= {_OVERLAP_DEPTH}
        ),
        lists as (
            select query_no, least(a.depth, b.depth, {_OVERLAP_DEPTH}) as short,
                least(greatest(a.depth, b.depth), {_OVERLAP_DEPTH}) as long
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
