"""An A/B test's result on one day: a row for each variant and metric."""

from collections.abc import Mapping
from dataclasses import dataclass

from serpmart.base.tables import Better
from serpmart.config.experiments import Plan
from serpmart.experiments.comparison import Row, compare
from serpmart.experiments.rare_events import excess_p_value
from serpmart.experiments.sample_ratio import check_balance, check_split
from serpmart.experiments.segments import Segments, read_segments
from serpmart.experiments.sums import DENOMINATOR, NUMERATOR, Sums
from serpmart.experiments.verdict import FAILURE_METRIC, HARMED, Caveat, Verdict, add_note, find_name


@dataclass(frozen=True)
class Measured:
    """A metric's sums in every arm, the empty ones included."""

    name: str
    better: Better
    arms: Mapping[str, Sums]
    is_logged: bool = True


def read_test(
    metrics: list[Measured], plan: Plan, days: int, excluded: int = 0, segments: Segments | None = None
) -> list[Row]:
    """The rows of `mart_experiment_daily` after `days` days, in which `excluded` users were seen in two arms.

    `segments` has the primary metric's sums. A variant's primary row lists its results by segment under "segments".
    """
    users = {arm: sums.users for arm, sums in metrics[0].arms.items()}
    control = find_name(list(users), plan.control)
    split = check_split(users, plan.split, excluded)
    split = check_balance(split, segments or {})
    roles = dict.fromkeys((FAILURE_METRIC, *plan.guardrails), "guardrail") | {plan.primary_metric: "primary"}
    metrics = [metric for metric in metrics if metric.is_logged or metric.name in roles]
    if plan.guard_revenue:
        roles.setdefault("revenue", "guardrail")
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
                "better": metric.better,
                "control": control,
                "users": sums.users,
                "numerator": sums.total(NUMERATOR),
                "denominator": sums.total(DENOMINATOR),
                "value": sums.ratio,
                "control_value": metric.arms[control].ratio if control else None,
                "srm_chi_squared": split.chi_squared,
                "srm_p_value": split.p_value,
                "unbalanced_segment": split.segment,
            }
            if control is None:
                note = f"No variant is named {plan.control}. Name the control in serpmart.yml."
                row |= {"verdict": Verdict.NO_CONTROL, "note": note}
            elif arm == control:
                row["verdict"] = Verdict.CONTROL
            else:
                row |= compare(metric.arms[control], sums, metric.better, plan, tests, days, role == "guardrail")
            if split.fault:
                row |= {"verdict": split.fault, "note": ""}
                add_note(row, split.note, split.caveat)
            if not metric.is_logged:
                row |= dict.fromkeys(("numerator", "denominator", "value", "control_value"))
                add_note(row, f"The logs don't give {metric.name}.", Caveat.NOT_LOGGED)
            elif segments and control and arm != control and role == "primary":
                _add_segments(row, read_segments(segments, control, arm, metric.better, plan), split.fault)
            rows.append(row | {"metric_verdict": row["verdict"]})
    _apply_guardrails(rows)
    for metric in metrics:
        if control and metric.name == FAILURE_METRIC:
            _note_failures(rows, metric.arms, control, plan.alpha)
    return rows


def _add_segments(row: Row, by_segment: list[Row], fault: Verdict | None) -> None:
    withheld = {"verdict": fault, "differs_p_value": None, "effect_differs": None} if fault else {}
    row["segments"] = [part | withheld for part in by_segment]
    row["differing_segments"] = sorted({part["segment_name"] for part in row["segments"] if part["effect_differs"]})


def _apply_guardrails(rows: list[Row]) -> None:
    """Change the primary metric's verdict for each variant that harms a guardrail."""
    breaches = [row for row in rows if row["role"] == "guardrail" and row["verdict"] in HARMED]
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
