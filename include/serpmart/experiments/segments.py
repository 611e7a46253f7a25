"""An A/B test's primary metric in each segment, and whether its lift differs between them."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Any

from serpmart.base.tables import Better
from serpmart.config.experiments import Plan
from serpmart.experiments.comparison import Row, compare
from serpmart.experiments.contrast import Contrast
from serpmart.experiments.sequential import Boundary
from serpmart.experiments.sums import Sums
from serpmart.experiments.verdict import Verdict

# By segment, then by its value, then by arm. Every value has every arm.
Segments = Mapping[str, Mapping[str, Mapping[str, Sums]]]


def read_segments(segments: Segments, control: str, variant: str, better: Better, plan: Plan) -> list[Row]:
    """One variant's rows of `mart_experiment_segment_daily`."""
    rows = []
    for name, values in segments.items():
        variants = len(next(iter(values.values()))) - 1
        tests = variants * sum(map(len, segments.values()))
        of_segment: list[dict[str, Any]] = [
            {
                "segment_name": name,
                "segment_value": value,
                "users": arms[variant].users,
                "control_users": arms[control].users,
                "value": arms[variant].ratio,
                "control_value": arms[control].ratio,
            }
            | compare(arms[control], arms[variant], better, plan, tests)
            for value, arms in values.items()
        ]
        contrasts = [row["contrast"] for row in of_segment if row["verdict"] != Verdict.TOO_LITTLE_DATA]
        p_value = _difference_p_value(contrasts, Boundary(plan.alpha, plan.planned_users, variants * len(segments)))
        shared = {"differs_p_value": p_value, "effect_differs": None if p_value is None else p_value < plan.alpha}
        rows += [row | shared for row in of_segment]
    return rows


def _difference_p_value(contrasts: Sequence[Contrast], boundary: Boundary) -> float | None:
    """The always-valid p-value of all having one lift, by Cochran's Q.

    It compares lifts and not differences: the same lift is a larger difference where the control's value is larger.
    """
    if len(contrasts) < 2 or not any(one.control.value for one in contrasts):
        return None
    ratio = 1.0
    # The weights depend a little on the common ratio, so a few rounds are enough.
    for _ in range(4):
        weighted = [(1 / one.variance_at(ratio), one.control.value, one.variant.value) for one in contrasts]
        ratio = sum(w * x * y for w, x, y in weighted) / sum(w * x * x for w, x, _ in weighted)
    q = sum(w * (y - ratio * x) ** 2 for w, x, y in weighted)
    return boundary.p_value(sqrt(q), sum(one.users for one in contrasts), len(contrasts) - 1)
