"""How far the grades of unjudged items could move the difference between two runs."""

from dataclasses import dataclass

import numpy as np

from serpmart.metrics.ranking.judgments import DOUBT_DEPTH
from serpmart.offline.evaluation import Evaluation

# Each condition picks the unjudged items that get the top grade, while the rest get 0. `first` and `other` are an
# item's places in the two lists, or infinity. An item has one grade in both, so what the runs share mostly cancels.
_CASES = ("false", "other < first", "first < other", "isinf(first)", "isinf(other)", "true")


@dataclass(frozen=True)
class Bounds:
    """For each query, the lowest and highest difference, and the unjudged items in the two lists."""

    low: np.ndarray
    high: np.ndarray
    pairs: np.ndarray


def find_bounds(evaluation: Evaluation) -> dict[str, Bounds]:
    """Bounds for each metric of relevance. For `first` and `other`, it reads `_top`, `_places` and `_depths`."""
    db = evaluation.db
    db.execute("""
        create or replace table unjudged as
        select query_no, item_id, coalesce(cast(first_top.place as double), 'inf') as first,
            coalesce(cast(other_top.place as double), 'inf') as other
        from first_top full join other_top using (query_no, item_id)
        anti join (from labels join queries using (query) where value >= 0) using (query_no, item_id)""")
    by_cutoff: dict[int, list[str]] = {}
    for metric, choice in evaluation.choices.items():
        if choice.measure.is_relevance:
            by_cutoff.setdefault(int(choice.k or DOUBT_DEPTH), []).append(metric)
    bounds = {}
    for k, metrics in by_cutoff.items():
        within = f"""select query_no, item_id, if(first <= {k}, first, 'inf') as first,
            if(other <= {k}, other, 'inf') as other from unjudged where least(first, other) <= {k}"""
        counts = f"select count(item_id) as pairs from queries left join ({within}) using (query_no) group by query"
        pairs = db.execute(f"{counts} order by query").fetchnumpy()["pairs"]
        cases = [_differences(evaluation, within, case, metrics) for case in (_CASES if pairs.any() else _CASES[:1])]
        for metric in metrics:
            differences = [case[metric] for case in cases]
            bounds[metric] = Bounds(np.min(differences, axis=0), np.max(differences, axis=0), pairs)
    return bounds


def _differences(evaluation: Evaluation, unjudged: str, case: str, metrics: list[str]) -> dict[str, np.ndarray]:
    chosen = f"select query_no, item_id from ({unjudged}) where {case}"
    judgments = f"""
        select query_no, item_id, grade from judgments anti join ({chosen}) using (query_no, item_id)
        union all select *, {max(evaluation.top_grade, 1)} from ({chosen})"""
    first, other = (
        evaluation.rescore(
            judgments,
            f"select query_no, item_id, place from {run}_places union "
            f"select query_no, item_id, place from {run}_top semi join ({chosen}) using (query_no, item_id)",
            f"from {run}_depths",
            metrics,
        )
        for run in ("first", "other")
    )
    return {metric: other[metric] - first[metric] for metric in metrics}
