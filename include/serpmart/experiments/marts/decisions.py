"""`mart_experiment_decision_daily`: what to do with each variant, and why."""

from collections.abc import Mapping, Sequence

from serpmart.base.tables import Metric
from serpmart.experiments.decision import decide
from serpmart.experiments.marts.runs import Row, Run
from serpmart.experiments.wording import decision_line
from serpmart.phrases import Phrases


def decision_row(run: Run, primary: Row, guardrails: Sequence[Row], metrics: Mapping[str, Metric]) -> Row:
    day = primary["metric_date"]
    primary = primary | {"ended_on": run.ended_by(day), "days_to_end": (run.end - day).days}
    decision = decide(primary, guardrails, run.plan, has_ended=bool(primary["ended_on"]))
    lines = {
        f"line_{language}": decision_line(Phrases(language), decision, primary, guardrails, run.plan, metrics)
        for language in ("en", "ja")
    }
    return (primary | lines) | {
        "control": primary["control"] or run.plan.control,
        "decision": decision.action,
        "reason": decision.reason,
        "guardrails": " ".join(row["metric"] for row in decision.guardrails) or None,
        "days_needed": decision.days_needed,
    }
