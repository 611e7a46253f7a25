"""The metrics that an A/B test measures, and the sums by unit that they need."""

from dataclasses import dataclass, replace

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.base.tables import NO_VALUE, Metric
from serpmart.config import Settings
from serpmart.config.experiments import Plan
from serpmart.engines.sql import literal
from serpmart.experiments.marts.tallies import Terms
from serpmart.marts.click_scores import click_metrics
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.requests import ERROR_RATE
from serpmart.metrics.search_metric import Ratio, SearchMetric, Total

# For these totals an experiment counts all of a user's purchases, credited or not. The value is the column.
PURCHASE_TOTALS = {name: f"all_{name}" for name in ("conversions", "orders", "revenue")}
# The suffix of a sum over the days before the experiment.
BEFORE = "_before"
_CLICK_CUTOFF = 10


@dataclass(frozen=True)
class Outcome:
    """A metric as an experiment measures it. Without a denominator it is per user."""

    metric: Metric
    numerator: str
    denominator: str = "1"
    # The terms that CUPED uses in place of the metric's own. Empty for no CUPED.
    past: Terms | None = None

    @property
    def terms(self) -> Terms:
        now = (self.numerator, self.denominator)
        past = now if self.past is None else self.past
        return (*now, *(term if term == "1" else term + BEFORE for term in past))


def outcomes(settings: Settings) -> list[Outcome]:
    """Every ratio, every total that is not only a part of one, two click scores, and the error rate."""
    metrics = search_metrics(settings)
    ratios = [Outcome(m, m.numerator, m.denominator) for m in metrics if isinstance(m, Ratio)]
    parts = {part for ratio in ratios for part in (ratio.numerator, ratio.denominator)} - {"searches"}
    totals = [m for m in metrics if isinstance(m, Total) and (m.better != "neither" or m.name not in parts)]
    # CTR is used as their past: scoring earlier clicks again would cost much and predict little more.
    scores = [
        Outcome(m, m.numerator, m.denominator, past=("clicked_searches", "searches"))
        for m in _click_metrics(settings)
        if isinstance(m, Ratio) and m.name.startswith(("ndcg_at_", "mrr_at_"))
    ]
    failures = Outcome(ERROR_RATE, ERROR_RATE.numerator, ERROR_RATE.denominator, past=())
    per_user = [Outcome(m, PURCHASE_TOTALS.get(m.name, m.name)) for m in totals]
    credited = [Outcome(_as_credited(m), m.name) for m in totals if m.name in PURCHASE_TOTALS]
    return [*ratios, *per_user, *credited, *scores, failures]


def search_totals(settings: Settings, suffix: str = "") -> list[Total]:
    """The totals over searches that the outcomes use, under their name plus this suffix."""
    used = {term for outcome in outcomes(settings) for term in outcome.terms}
    metrics = [*search_metrics(settings), *_click_metrics(settings)]
    return [metric for metric in metrics if isinstance(metric, Total) and metric.name + suffix in used]


def daily_sums(settings: Settings) -> list[str]:
    """The columns of `state_experiment_user` that add up."""
    return [*(total.name for total in search_totals(settings)), ERROR_RATE.numerator, ERROR_RATE.denominator]


def segment_names(settings: Settings) -> list[str]:
    """The segments that a user can have before the experiment changes anything. Only UBI logs name an application."""
    return sorted({*settings.segments, "application"})


def entry_sql(settings: Settings) -> str:
    """The SQL of a request's time and segments, as text whose minimum is a unit's first request.

    17 digits of time come first. chr(31) separates the segments, and chr(30) a name from its value.
    """
    pairs = [
        f"{literal(name)} || chr(30), coalesce(replace(segments[{literal(name)}], chr(31), ' '), {literal(NO_VALUE)})"
        for name in segment_names(settings)
    ]
    return f"concat(cast(unix_micros(searched_at) + {2 * 10**16} as string), {', chr(31), '.join(pairs)})"


def refuse_unknown_names(settings: Settings, *plans: Plan) -> None:
    metrics = [outcome.metric.name for outcome in outcomes(settings)]
    for plan in plans:
        checks = [
            (name, "a metric that experiments measure", metrics) for name in (plan.primary_metric, *plan.guardrails)
        ]
        checks += [(name, "one of `segments`", segment_names(settings)) for name in plan.segments or ()]
        for name, kind, known in checks:
            if name not in known:
                hint = did_you_mean(name, known) or f" Choose from {', '.join(known)}."
                raise UsageError(f"experiments: '{name}' is not {kind}.{hint}")


def _click_metrics(settings: Settings) -> list[SearchMetric]:
    return click_metrics(min(settings.definitions.cutoffs, key=lambda k: abs(k - _CLICK_CUTOFF)))


def _as_credited(total: Total) -> Total:
    """The metric for the part of a total that is credited to the experiment's own searches."""
    return replace(
        total,
        name=f"credited_{total.name}",
        family="experiment",
        name_en=f"{total.name_en} from tagged searches",
        name_ja=f"実験対象の検索経由の{total.name_ja}",
        description=f"{total.name_en} credited to the searches that carry the experiment.",
    )
