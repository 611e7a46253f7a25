"""`mart_experiment_daily`, and the sums by user and day that it is read from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from serpmart.config import Settings
from serpmart.engines.sql import literal
from serpmart.errors import UsageError, did_you_mean
from serpmart.metrics.click_scores import click_metrics, scored_searches
from serpmart.metrics.experiment_days import Experiment, Row, restate
from serpmart.metrics.experiment_sums import LONE_SERP_ID, UNIT_COLUMNS, Tally, Terms, running_tallies, unit_of
from serpmart.metrics.experiment_tables import AB_TESTS
from serpmart.metrics.mart import DailyMart, DayContext, Restated, SpanContext, SpanningMart
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.search_metric import Ratio, SearchMetric, Total
from serpmart.tables import Better, Column, Table

USERS = "state_experiment_user"
_BEFORE = "_before"
_CLICK_CUTOFF = 10


@dataclass(frozen=True)
class Outcome:
    """A metric as an experiment measures it. Without a denominator it is per user."""

    name: str
    better: Better
    numerator: str
    denominator: str = "1"
    # What stands for it before the experiment, where that isn't the metric itself.
    past: tuple[str, str] | None = None

    @property
    def terms(self) -> Terms:
        now = (self.numerator, self.denominator)
        return (*now, *(term if term == "1" else term + _BEFORE for term in self.past or now))


def outcomes(settings: Settings) -> list[Outcome]:
    """Every ratio, and every total but those that exist only to be part of one; then the click ranking scores."""
    metrics = search_metrics(settings)
    ratios = [Outcome(m.name, m.better, m.numerator, m.denominator) for m in metrics if isinstance(m, Ratio)]
    parts = {part for ratio in ratios for part in (ratio.numerator, ratio.denominator)} - {"searches"}
    totals = [m for m in metrics if isinstance(m, Total) and (m.better != "neither" or m.name not in parts)]
    # Scoring earlier days' clicks again would cost more than it adds to what a user's CTR predicts.
    scores = [
        Outcome(m.name, m.better, m.numerator, m.denominator, past=("clicked_searches", "searches"))
        for m in _click_metrics(settings)
        if isinstance(m, Ratio) and m.name.startswith(("ndcg_at_", "mrr_at_"))
    ]
    return ratios + [Outcome(total.name, total.better, total.name) for total in totals] + scores


def user_mart(settings: Settings) -> DailyMart:
    _refuse_unknown_metrics(settings)
    sums = (Column(total.name, "double") for total in _totals(settings))
    columns = (*UNIT_COLUMNS, Column("variant", "string"), *sums)
    return DailyMart(Table(USERS, "Sums by day, variant and unit.", columns, is_partitioned=True), _user_days)


def ab_mart(settings: Settings) -> SpanningMart:
    names = {outcome.name for outcome in outcomes(settings)}
    metrics = [m for m in (*search_metrics(settings), *_click_metrics(settings)) if m.name in names]
    return SpanningMart(replace(AB_TESTS, row_metrics=tuple(metrics)), _build)


def _build(context: SpanContext) -> Restated | None:
    return restate(context, AB_TESTS, _read, is_interleaving=False)


def _refuse_unknown_metrics(settings: Settings) -> None:
    known = [outcome.name for outcome in outcomes(settings)]
    for plan in (settings.experiments.defaults, *settings.experiments.plans.values()):
        for name in (plan.primary_metric, *plan.guardrails):
            if name not in known:
                hint = did_you_mean(name, known) or f" Choose from {', '.join(known)}."
                raise UsageError(f"experiments: '{name}' is not a metric that experiments measure.{hint}")


def _click_metrics(settings: Settings) -> list[SearchMetric]:
    return click_metrics(min(settings.definitions.cutoffs, key=lambda k: abs(k - _CLICK_CUTOFF)))


def _totals(settings: Settings, suffix: str = "") -> list[Total]:
    """Those that the outcomes use under their name and this suffix."""
    used = {term for outcome in outcomes(settings) for term in outcome.terms}
    metrics = [*search_metrics(settings), *_click_metrics(settings)]
    return [metric for metric in metrics if isinstance(metric, Total) and metric.name + suffix in used]


def _user_days(context: DayContext) -> str | None:
    if context.engine.frame("select 1 from fct_search where experiments is not null limit 1").empty:
        return None
    return f"""
        select search_date as metric_date, experiment, experiments[experiment] as variant, user_id, lone_serp_id,
            {", ".join(f"{total.aggregate} as {total.name}" for total in _totals(context.settings))}
        from (
            select *, {LONE_SERP_ID} as lone_serp_id, explode(map_keys(experiments)) as experiment
            from {scored_searches(context)}
        ) as exposures
        where experiments[experiment] is not null
        group by search_date, experiment, experiments[experiment], user_id, lone_serp_id
    """


def _read(context: SpanContext, experiment: Experiment, days: list[date]) -> Iterator[Row]:
    from serpmart.experiments.ab_test import Measured, read_test

    measured, plan = outcomes(context.settings), experiment.plan
    context.published.attach(USERS, experiment.start, days[-1])
    rows = f"select *, variant as arm from {USERS} where experiment = {literal(experiment.name)}"
    past = _past(context, experiment, rows)
    terms = {outcome.name: outcome.terms if past else outcome.terms[:2] for outcome in measured}
    values = [total.name for total in _totals(context.settings)]
    for day, tallies in running_tallies(context.engine, rows, values, terms.values(), days, past).items():
        names = sorted({*plan.split, *(arm for arm, _ in experiment.arms_on(day))})
        arms = {name: tallies.get(name, Tally()) for name in names}
        metrics = [
            Measured(outcome.name, outcome.better, {name: arm.sums(terms[outcome.name]) for name, arm in arms.items()})
            for outcome in measured
            if any(tally.has(outcome.numerator) for tally in tallies.values())
        ]
        excluded = tallies.get(None, Tally()).total()
        shared = {"metric_date": day, "unit": unit_of(tallies.values()), "excluded_users": excluded}
        yield from (row | shared for row in read_test(metrics, plan, (day - experiment.start).days + 1))


def _past(context: SpanContext, experiment: Experiment, rows: str) -> str | None:
    """What each user did in the days before the start, on every surface. None where there are no such days."""
    first = experiment.start - timedelta(days=experiment.plan.cuped_days)
    days = [day for day in context.published.days if first <= day < experiment.start]
    if not days:
        return None
    context.published.attach("fct_search", days[0], days[-1], name="earlier_searches")
    sums = (f"cast({t.aggregate} as double) as {t.name}{_BEFORE}" for t in _totals(context.settings, _BEFORE))
    return f"""
        select user_id, {", ".join(sums)} from earlier_searches
        where user_id in (select user_id from ({rows}) as exposed) group by user_id
    """
