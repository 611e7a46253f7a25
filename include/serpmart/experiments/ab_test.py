"""One morning's reading of an A/B test: a row for each variant and metric."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

from serpmart.config.experiments import Plan
from serpmart.experiments.contrast import contrast
from serpmart.experiments.sample_ratio import check_split
from serpmart.experiments.sequential import Boundary
from serpmart.experiments.sums import DENOMINATOR, NUMERATOR, Sums
from serpmart.experiments.verdict import LEAST_CONTRIBUTORS, LEAST_USERS, Verdict, find_control, judge
from serpmart.tables import Better

Row = dict[str, Any]
# Past this, the answer is "never".
_MOST_DAYS = 9999


@dataclass(frozen=True)
class Measured:
    """A metric's sums in every arm, the empty ones included."""

    name: str
    better: Better
    arms: Mapping[str, Sums]


def read_test(metrics: list[Measured], plan: Plan, days: int) -> list[Row]:
    """The rows of `mart_experiment_daily` after `days` days."""
    users = {arm: sums.users for arm, sums in metrics[0].arms.items()}
    control = find_control(list(users), plan.control)
    split = check_split(users, plan.split)
    roles = dict.fromkeys(plan.guardrails, "guardrail") | {plan.primary_metric: "primary"}
    secondary_metrics = sum(metric.name not in roles for metric in metrics)
    rows = []
    for metric in metrics:
        # Metrics that nobody named in advance share one alpha, or one of them would always seem to have moved.
        tests = (len(users) - 1) * (1 if metric.name in roles else secondary_metrics)
        for arm, sums in metric.arms.items():
            row: Row = {
                "variant": arm,
                "metric": metric.name,
                "role": roles.get(metric.name, "secondary"),
                "control": control,
                "users": sums.users,
                "numerator": sums.total(NUMERATOR),
                "denominator": sums.total(DENOMINATOR),
                "value": sums.ratio,
                "control_value": metric.arms[control].ratio if control else None,
                "srm_chi_squared": split.chi_squared,
                "srm_p_value": split.p_value,
            }
            if control is None:
                note = f"No variant is named {plan.control}. Name the control in serpmart.yml."
                row |= {"verdict": Verdict.NO_CONTROL, "note": note}
            elif arm == control:
                row["verdict"] = Verdict.CONTROL
            else:
                row |= _compare(metric.arms[control], sums, metric.better, plan, tests, days)
            if split.fault:
                row |= {"verdict": split.fault, "note": split.note}
            rows.append(row)
    _apply_guardrails(rows)
    return rows


def _compare(control: Sums, variant: Sums, better: Better, plan: Plan, tests: int, days: int) -> Row:
    found = contrast(control, variant)
    if found is None:
        return {"verdict": Verdict.TOO_LITTLE_DATA}
    row: Row = {"lift": found.lift, "difference": found.difference, "variance_reduction": found.variance_reduction}
    row["p_value"] = found.p_value
    row["adjusted_p_value"] = min(1.0, row["p_value"] * tests)
    row["fixed_ci_low"], row["fixed_ci_high"] = found.lift_interval(found.critical_value(plan.alpha))

    boundary = Boundary(plan.alpha, plan.planned_users, tests)
    error = found.cautious_error
    if effect := plan.effect * abs(found.control.value):
        growth = boundary.growth_needed(effect / error, found.users)
        row["days_needed"] = min(_MOST_DAYS, ceil(days * (growth - 1)))
    if not _is_enough(control, variant):
        return row | {"verdict": Verdict.TOO_LITTLE_DATA}

    margin = boundary.critical_value(found.users) * error
    row["ci_low"], row["ci_high"] = found.lift_interval(margin / found.error)
    return row | {
        "difference_low": found.difference - margin,
        "difference_high": found.difference + margin,
        "sequential_p_value": boundary.p_value(found.difference / error, found.users),
        "verdict": judge(found.difference, margin, better),
    }


def _is_enough(control: Sums, variant: Sums) -> bool:
    """Contributors are those expected in the smaller arm, so that a variant which wipes a metric out is judged."""
    both = control + variant
    smaller = min(control.users, variant.users)
    contributors = max(sums.contributors(NUMERATOR) / sums.users for sums in (both, control)) * smaller
    return smaller >= LEAST_USERS and contributors >= LEAST_CONTRIBUTORS


def _apply_guardrails(rows: list[Row]) -> None:
    """A variant doesn't win on the primary metric while a guardrail is harmed."""
    harmed = (Verdict.WORSE, Verdict.HIGHER, Verdict.LOWER)
    breaches = [row for row in rows if row["role"] == "guardrail" and row["verdict"] in harmed]
    for row in rows:
        breached = [breach["metric"] for breach in breaches if breach["variant"] == row["variant"]]
        if row["role"] == "primary" and breached:
            row["note"] = f"Guardrails breached: {', '.join(breached)}."
            if row["verdict"] != Verdict.WORSE:
                row["verdict"] = Verdict.GUARDRAIL_BREACHED
