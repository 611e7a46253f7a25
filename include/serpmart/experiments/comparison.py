"""One variant against the control on one metric: the figures and the verdict of a row."""

from typing import Any

from serpmart.base.tables import Better
from serpmart.config.experiments import Plan
from serpmart.experiments.contrast import contrast
from serpmart.experiments.sequential import Boundary
from serpmart.experiments.sums import NUMERATOR, Sums
from serpmart.experiments.verdict import LEAST_CONTRIBUTORS, LEAST_USERS, Verdict, judge

Row = dict[str, Any]


def compare(
    control: Sums, variant: Sums, better: Better, plan: Plan, tests: int, days: int = 0, is_guardrail: bool = False
) -> Row:
    """`alpha` is shared between `tests`. Give the `days` so far to get days_needed."""
    found = contrast(control, variant)
    if found is None:
        return {"verdict": Verdict.TOO_LITTLE_DATA}
    row: Row = {"lift": found.lift, "difference": found.difference, "variance_reduction": found.variance_reduction}
    row |= {"contrast": found, "p_value": found.p_value}
    row["adjusted_p_value"] = min(1.0, row["p_value"] * tests)
    row["fixed_ci_low"], row["fixed_ci_high"] = found.lift_interval(found.critical_value(plan.alpha))

    boundary = Boundary(plan.alpha, plan.planned_users, tests)
    error = found.cautious_error
    if days and (effect := plan.effect * abs(found.control.value)):
        row["days_needed"] = boundary.days_needed(effect / error, found.users, days)
    if not _is_enough(control, variant, is_guardrail):
        return row | {"verdict": Verdict.TOO_LITTLE_DATA}

    margin = boundary.critical_value(found.users) * error
    row["ci_low"], row["ci_high"] = found.lift_interval(margin / found.error)
    return row | {
        "difference_low": found.difference - margin,
        "difference_high": found.difference + margin,
        "sequential_p_value": boundary.p_value(found.difference / error, found.users),
        "verdict": judge(found.difference, margin, better),
    }


def _is_enough(control: Sums, variant: Sums, is_guardrail: bool) -> bool:
    """Whether the smaller arm has enough users, and enough who are expected to add to the metric.

    The expected rate is the highest of the control's, the pooled one and, on a guardrail, the variant's. So there is
    a verdict on a variant that brings a metric to 0, and on harm that only a small arm does.
    """
    groups = [control + variant, control, *([variant] if is_guardrail else [])]
    smaller = min(control.users, variant.users)
    contributors = max(sums.contributors(NUMERATOR) / sums.users for sums in groups) * smaller
    return smaller >= LEAST_USERS and contributors >= LEAST_CONTRIBUTORS
