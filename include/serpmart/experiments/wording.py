"""A decision as one line of text."""

from collections.abc import Mapping, Sequence

from serpmart.base.tables import Metric
from serpmart.config.experiments import Plan
from serpmart.experiments.decision import Action, Decision, Row, worst_case
from serpmart.experiments.verdict import FAILURE_METRIC
from serpmart.phrases import Phrases, printable


def metric_name(say: Phrases, metric: Metric) -> str:
    """An experiment gives a count or an amount per user."""
    is_per_user = not metric.numerator and metric.unit != "score"
    return say("experiments.per_user", name=say.label(metric)) if is_per_user else say.label(metric)


def decision_line(
    say: Phrases, decision: Decision, primary: Row, guardrails: Sequence[Row], plan: Plan, metrics: Mapping[str, Metric]
) -> str:
    """The action and its reason, then what the reader should know before acting."""

    def name(row: Row) -> str:
        return printable(metric_name(say, metrics[row["metric"]]))

    def result(row: Row) -> str:
        lift, low, high = (_percent(row.get(column)) for column in ("lift", "ci_low", "ci_high"))
        form = "result" if low else "result_without_interval" if lift else "result_without_lift"
        return say(f"decision.{form}", name=name(row), lift=lift, low=low, high=high)

    action = say.term("decision", decision.action)
    if days := decision.days_needed:
        action = say("decision.keep_running_for", n=days)
    results = say("common.comma").join(map(result, decision.guardrails or [primary]))
    segment = say.quote(primary.get("unbalanced_segment") or "")
    reason = say(
        f"decision_reason.{decision.reason}", result=results, effect=f"{100 * plan.effect:g}%", segment=segment
    )
    sentences = [say("decision.line", action=action, reason=reason)]
    if days and days > primary["days_to_end"]:
        sentences.append(say("decision.ends_sooner", n=primary["days_to_end"]))
    if decision.action == Action.SHIP:
        if primary["method"] == "interleaving":
            sentences.append(say("decision.no_guardrails"))
        sentences += [_remaining_risk(say, name(row), row) for row in guardrails if row["metric"] != FAILURE_METRIC]
    if decision.action != Action.NO_DECISION and (differing := primary.get("differing_segments")):
        sentences.append(say("decision.differs", segments=say("common.comma").join(map(say.quote, differing))))
    if primary["ended_on"] and decision.reason != "ended":
        sentences.append(say("decision.ended"))
    return say.sentences(*sentences)


def _remaining_risk(say: Phrases, name: str, guardrail: Row) -> str:
    if guardrail.get("ci_low") is None:
        return say("decision.unchecked", name=name)
    harm = worst_case(guardrail)
    return say("decision.risk", name=name, harm=say.amount(harm, "ratio")) if harm > 0 else ""


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:+z.1%}".replace("-", "−")
