"""An A/B test's result on one day: a row for each variant and metric."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

from serpmart.base.tables import Better
from serpmart.config.experiments import Plan
from serpmart.experiments.contrast import contrast
from serpmart.experiments.rare_events import excess_p_value
from serpmart.experiments.sample_ratio import check_split
from serpmart.experiments.sequential import Boundary
from serpmart.experiments.sums import DENOMINATOR, NUMERATOR, Sums
from serpmart.experiments.verdict import (
    FAILURE_METRIC,
    LEAST_CONTRIBUTORS,
    LEAST_USERS,
    Caveat,
    Verdict,
    add_note,
    find_name,
    judge,
)

Row = dict[str, Any]
# The upper limit of days_needed.
_MOST_DAYS = 9999


@dataclass(frozen=True)
class Measured:
    """A metric's sums in every arm, the empty ones included."""

    name: str
    better: Better
    arms: Mapping[str, Sums]
    is_logged: bool = True


def read_test(metrics: list[Measured], plan: Plan, days: int, excluded: int = 0) -> list[Row]:
    """The rows of `mart_experiment_daily` after `days` days, in which `excluded` users were seen in two arms."""
    users = {arm: sums.users for arm, sums in metrics[0].arms.items()}
    control = find_name(list(users), plan.control)
    split = check_split(users, plan.split, excluded)
    roles = dict.fromkeys((FAILURE_METRIC, *plan.guardrails), "guardrail") | {plan.primary_metric: "primary"}
    metrics = [metric for metric in metrics if metric.is_logged or metric.name in roles]
    secondary_metrics = sum(metric.name not in roles for metric in metrics)
    rows = []
    for metric in metrics:
        # Secondary metrics share one alpha. Otherwise one of them would often seem to change by chance.
        tests = (len(users) - 1) * (1 if metric.name in roles else secondary_metrics)
        role = roles.get(metric.name, "secondary")
        for arm, sums in metric.arms.items():
            row: Row = {
                "variant": arm,
                "metric": metric.name,
                "role": role,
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
                row |= _compare(metric.arms[control], sums, metric.better, plan, tests, days, role == "guardrail")
            if split.fault:
                row |= {"verdict": split.fault, "note": ""}
                add_note(row, split.note, split.caveat)
            if not metric.is_logged:
                row |= dict.fromkeys(("numerator", "denominator", "value", "control_value"))
                add_note(row, f"The logs don't give {metric.name}.", Caveat.NOT_LOGGED)
            rows.append(row)
    _apply_guardrails(rows)
    for metric in metrics:
        if control and metric.name == FAILURE_METRIC:
            _note_failures(rows, metric.arms, control, plan.alpha)
    return rows


def _compare(
    control: Sums, variant: Sums, better: Better, plan: Plan, tests: int, days: int, is_guardrail: bool
) -> Row:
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


def _apply_guardrails(rows: list[Row]) -> None:
    """Change the primary metric's verdict for each variant that harms a guardrail."""
    harmed = (Verdict.WORSE, Verdict.HIGHER, Verdict.LOWER)
    breaches = [row for row in rows if row["role"] == "guardrail" and row["verdict"] in harmed]
    for row in rows:
        breached = [breach["metric"] for breach in breaches if breach["variant"] == row["variant"]]
        if row["role"] == "primary" and breached:
            add_note(row, f"Guardrails breached: {', '.join(breached)}.")
            if row["verdict"] != Verdict.WORSE:
                row["verdict"] = Verdict.GUARDRAIL_BREACHED


def _note_failures(rows: list[Row], arms: Mapping[str, Sums], control: str, alpha: float) -> None:
    """Add a note to variants that fail more often. Until there is an interval, use the test for rare events."""

    def fails_more(rate: Row) -> bool:
        if "difference_low" in rate:
            return rate["difference_low"] > 0
        return 2 * (len(arms) - 1) * excess_p_value(arms[control], arms[rate["variant"]]) < alpha

    failing = {row["variant"]: row for row in rows if row["metric"] == FAILURE_METRIC and fails_more(row)}
    for row in rows:
        if (rate := failing.get(row["variant"])) and (row["role"] == "primary" or row["verdict"] == Verdict.BETTER):
            sentence = (
                f"{rate['value']:.2%} of its requests failed, against the control's {rate['control_value']:.2%}."
                " Other metrics leave failed requests out, which can make it look better."
            )
            add_note(row, sentence, Caveat.MORE_FAILURES)
