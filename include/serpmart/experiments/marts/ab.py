"""`mart_experiment_daily`, and the sums by unit and day that it is computed from."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.config import Settings
from serpmart.experiments.marts import totals
from serpmart.experiments.marts.outcomes import daily_sums, outcomes, refuse_unknown_metrics, search_totals
from serpmart.experiments.marts.runs import Row, Run, restate
from serpmart.experiments.marts.tables import AB_TESTS, EXPERIMENT, UNIT_COLUMNS
from serpmart.experiments.marts.tallies import Tally, running_tallies, unit_of
from serpmart.marts.mart import DailyMart, DayContext, Mart, SpanContext, SpanningMart

_USERS = "state_experiment_user"


def marts(settings: Settings) -> list[Mart]:
    refuse_unknown_metrics(settings)
    columns = (
        METRIC_DATE,
        EXPERIMENT,
        *UNIT_COLUMNS,
        Column("variant", "string"),
        *(Column(name, "double") for name in daily_sums(settings)),
        Column("exposed_at", "timestamp", "The unit's first request in the variant that day."),
    )
    users = Table(_USERS, "Sums by day, variant and unit.", columns, is_partitioned=True)
    results = replace(AB_TESTS, row_metrics=tuple(outcome.metric for outcome in outcomes(settings)))
    return [
        DailyMart(users, _user_days, [_USERS]),
        totals.totals_mart(settings),
        SpanningMart(results, lambda context: restate(context, AB_TESTS, _read, is_interleaving=False), totals.READS),
    ]


def _user_days(context: DayContext) -> str | None:
    if not context.has_rows("fct_serp where experiments is not null"):
        return None
    return context.sql(_USERS, totals=search_totals(context.settings))


def _read(context: SpanContext, run: Run, days: list[date]) -> Iterator[Row]:
    from serpmart.experiments.ab_test import Measured, read_test
    from serpmart.experiments.sample_ratio import as_logged

    measured = outcomes(context.settings)
    has_past = any(run.past_start <= day < run.start for day in context.published.days)
    terms = [outcome.terms if has_past else outcome.terms[:2] for outcome in measured]
    totals.create_unit_rows(context, run, days[0], days[-1])
    for day, tallies in running_tallies(context, totals.unit_values(context.settings), terms, days, has_past).items():
        logged = [arm for arm, _ in run.arms_on(day)]
        plan = run.plan.model_copy(update={"split": as_logged(run.plan.split, logged)})
        arms = {name: tallies.get(name, Tally()) for name in sorted({*plan.split, *logged})}
        metrics = [
            Measured(
                outcome.metric.name,
                outcome.metric.better,
                {name: arm.sums(its_terms) for name, arm in arms.items()},
                is_logged=any(tally.has(outcome.numerator) for tally in tallies.values()),
            )
            for outcome, its_terms in zip(measured, terms, strict=True)
        ]
        excluded = round(tallies.get(None, Tally()).total())
        shared = {"metric_date": day, "unit": unit_of(tallies.values()), "excluded_users": excluded}
        yield from (row | shared for row in read_test(metrics, plan, (day - run.start).days + 1, excluded))
