"""`mart_experiment_daily`, and the sums by user and day that it is read from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from serpmart.base.errors import UsageError, did_you_mean
from serpmart.base.tables import Better, Column, Table
from serpmart.config import Settings
from serpmart.engines.sql import literal
from serpmart.experiments.marts import purchases
from serpmart.experiments.marts.days import Experiment, Row, restate
from serpmart.experiments.marts.purchases import PURCHASE_TOTALS, as_credited
from serpmart.experiments.marts.sums import LONE_SERP_ID, UNIT_COLUMNS, Tally, Terms, running_tallies, unit_of
from serpmart.experiments.marts.tables import AB_TESTS
from serpmart.marts.click_scores import click_metrics, scored_searches
from serpmart.marts.mart import DailyMart, DayContext, Restated, SpanContext, SpanningMart
from serpmart.metrics.registry import search_metrics
from serpmart.metrics.search_metric import Ratio, SearchMetric, Total
from serpmart.system.system_daily import ERROR_RATE

USERS = "state_experiment_user"
_BEFORE = "_before"
_CLICK_CUTOFF = 10
# Over a row of `fct_serp`, as a failed request is not a search.
_PER_REQUEST = {ERROR_RATE.numerator: "cast(is_failed as int)", ERROR_RATE.denominator: "1"}


@dataclass(frozen=True)
class Outcome:
    """A metric as an experiment measures it. Without a denominator it is per user."""

    name: str
    better: Better
    numerator: str
    denominator: str = "1"
    # What stands for it before the experiment, where that isn't the metric itself. Empty where nothing does.
    past: tuple[str, ...] | None = None

    @property
    def terms(self) -> Terms:
        now = (self.numerator, self.denominator)
        past = now if self.past is None else self.past
        return (*now, *(term if term == "1" else term + _BEFORE for term in past))


def outcomes(settings: Settings) -> list[Outcome]:
    """Every ratio, and every total but those that exist only to be part of one; then click scores and failures."""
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
    failures = Outcome(ERROR_RATE.name, ERROR_RATE.better, ERROR_RATE.numerator, ERROR_RATE.denominator, past=())
    per_user = [Outcome(m.name, m.better, PURCHASE_TOTALS.get(m.name, m.name)) for m in totals]
    credited = [Outcome(as_credited(m).name, m.better, m.name) for m in totals if m.name in PURCHASE_TOTALS]
    return [*ratios, *per_user, *credited, *scores, failures]


def user_mart(settings: Settings) -> DailyMart:
    _refuse_unknown_metrics(settings)
    sums = (Column(name, "double") for name in _sum_names(settings))
    columns = (*UNIT_COLUMNS, Column("variant", "string"), *sums)
    return DailyMart(Table(USERS, "Sums by day, variant and unit.", columns, is_partitioned=True), _user_days)


def ab_mart(settings: Settings) -> SpanningMart:
    names = {outcome.name for outcome in outcomes(settings)}
    metrics = [m for m in (*search_metrics(settings), *_click_metrics(settings), ERROR_RATE) if m.name in names]
    metrics += [as_credited(metric) for metric in search_metrics(settings) if metric.name in PURCHASE_TOTALS]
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


def _sum_names(settings: Settings) -> list[str]:
    return [*(total.name for total in _totals(settings)), *_PER_REQUEST]


def _user_days(context: DayContext) -> str | None:
    if context.engine.frame("select 1 from fct_serp where experiments is not null limit 1").empty:
        return None
    names = _sum_names(context.settings)
    searches = _by_unit(scored_searches(context), {t.name: t.per_search for t in _totals(context.settings)}, names)
    requests = _by_unit("fct_serp where not is_bot", _PER_REQUEST, names)
    keys = "metric_date, experiment, variant, user_id, lone_serp_id"
    return f"""
        select {keys}, {", ".join(f"sum({name}) as {name}" for name in names)}
        from ({searches} union all {requests}) as both_kinds group by {keys}
    """


def _by_unit(source: str, per_row: dict[str, str], names: list[str]) -> str:
    """A column for each of `names`, NULL where `per_row` lacks it."""
    sums = (f"sum({per_row[name]})" if name in per_row else "null" for name in names)
    return f"""
        select search_date as metric_date, experiment, experiments[experiment] as variant, user_id, lone_serp_id,
            {", ".join(f"cast({total} as double) as {name}" for total, name in zip(sums, names, strict=True))}
        from (
            select *, {LONE_SERP_ID} as lone_serp_id, explode(map_keys(experiments)) as experiment from {source}
        ) as exposures
        where experiments[experiment] is not null
        group by search_date, experiment, experiments[experiment], user_id, lone_serp_id
    """


def _read(context: SpanContext, experiment: Experiment, days: list[date]) -> Iterator[Row]:
    from serpmart.experiments.ab_test import Measured, read_test
    from serpmart.experiments.sample_ratio import as_logged

    measured = outcomes(context.settings)
    context.published.attach(USERS, experiment.start, days[-1])
    exposed = f"select * from {USERS} where experiment = {literal(experiment.name)}"
    past = _past(context, experiment, exposed)
    terms = {outcome.name: outcome.terms if past else outcome.terms[:2] for outcome in measured}
    rows = _with_purchases(context, experiment, exposed, days[-1])
    values = [*_sum_names(context.settings), *PURCHASE_TOTALS.values()]
    for day, tallies in running_tallies(context.engine, rows, values, terms.values(), days, past).items():
        logged = [arm for arm, _ in experiment.arms_on(day)]
        plan = experiment.plan.model_copy(update={"split": as_logged(experiment.plan.split, logged)})
        names = sorted({*plan.split, *logged})
        arms = {name: tallies.get(name, Tally()) for name in names}
        metrics = [
            Measured(
                outcome.name,
                outcome.better,
                {name: arm.sums(terms[outcome.name]) for name, arm in arms.items()},
                is_logged=any(tally.has(outcome.numerator) for tally in tallies.values()),
            )
            for outcome in measured
        ]
        excluded = round(tallies.get(None, Tally()).total())
        shared = {"metric_date": day, "unit": unit_of(tallies.values()), "excluded_users": excluded}
        yield from (row | shared for row in read_test(metrics, plan, (day - experiment.start).days + 1, excluded))


def _with_purchases(context: SpanContext, experiment: Experiment, exposed: str, last: date) -> str:
    names, unit = _sum_names(context.settings), "metric_date, user_id, lone_serp_id"
    # A user who bought nothing has 0 where the logs give purchases, and NULL where they don't.
    nothing = (f"0 * {credited} as {whole}" for credited, whole in PURCHASE_TOTALS.items())
    return f"""
        select {unit}, variant as arm, {", ".join([*names, *nothing])} from ({exposed}) as exposed
        union all
        select {unit}, null, {", ".join([*["null"] * len(names), *PURCHASE_TOTALS.values()])}
        from ({purchases.since_exposure(context, experiment.name, experiment.start, last)}) as bought
    """


def _past(context: SpanContext, experiment: Experiment, exposed: str) -> str | None:
    """What each user did in the days before the start, on every surface. None where there are no such days."""
    first = experiment.start - timedelta(days=experiment.plan.cuped_days)
    days = [day for day in context.published.days if first <= day < experiment.start]
    if not days:
        return None
    context.published.attach("fct_search", days[0], days[-1], name="earlier_searches")
    sums = (f"cast({t.aggregate} as double) as {t.name}{_BEFORE}" for t in _totals(context.settings, _BEFORE))
    bought = (f"cast(sum({name}) as double) as {name}{_BEFORE}" for name in PURCHASE_TOTALS.values())
    lines = purchases.between(context, first, experiment.start - timedelta(days=1))
    by_user = f"where user_id in (select user_id from ({exposed}) as exposed) group by user_id"
    return f"""
        select * from (select user_id, {", ".join(sums)} from earlier_searches {by_user}) as searched
        full join (select user_id, {", ".join(bought)} from ({lines}) as days {by_user}) as bought using (user_id)
    """
