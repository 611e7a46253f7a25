"""`mart_experiment_daily`, and the sums by unit and day that it is computed from."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.config import Settings
from serpmart.experiments.marts import totals
from serpmart.experiments.marts.decisions import decision_row
from serpmart.experiments.marts.outcomes import (
    Outcome,
    daily_sums,
    entry_sql,
    outcomes,
    refuse_unknown_names,
    search_totals,
    segment_names,
)
from serpmart.experiments.marts.restating import Results
from serpmart.experiments.marts.runs import Row, Run
from serpmart.experiments.marts.tables import AB_TESTS, DECISIONS, EXPERIMENT, SEGMENTS, UNIT_COLUMNS
from serpmart.experiments.marts.tallies import SegmentTallies, Tally, Terms, running_tallies, segment_tallies, unit_of
from serpmart.experiments.verdict import Caveat, add_note
from serpmart.marts.mart import DailyMart, DayContext, Mart, SpanContext, SpanningMart

_USERS = "state_experiment_user"
_MOST_NAMED_STRAYS = 5


def marts(settings: Settings, results: Results) -> list[Mart]:
    refuse_unknown_names(settings, settings.experiments.defaults, *settings.experiments.plans.values())
    columns = (
        METRIC_DATE,
        EXPERIMENT,
        *UNIT_COLUMNS,
        Column("variant", "string"),
        *(Column(name, "double") for name in daily_sums(settings)),
        Column("exposed_at", "timestamp", "The unit's first request in the variant that day."),
        Column("entry", "string", "That request's time and segments."),
    )
    users = Table(_USERS, "Sums by day, variant and unit.", columns, is_partitioned=True)
    table = replace(AB_TESTS, row_metrics=tuple(outcome.metric for outcome in outcomes(settings)))
    return [
        DailyMart(users, _user_days, [_USERS]),
        totals.totals_mart(settings),
        SpanningMart(table, results.build, totals.READS),
    ]


def _user_days(context: DayContext) -> str | None:
    if not context.has_rows("fct_serp where experiments is not null"):
        return None
    return context.sql(_USERS, totals=search_totals(context.settings), entry=entry_sql(context.settings))


def read(context: SpanContext, run: Run, days: list[date]) -> Iterator[Row]:
    settings = context.settings
    has_past = any(run.past_start <= day < run.start for day in context.published.days)
    terms = {outcome: outcome.terms if has_past else outcome.terms[:2] for outcome in outcomes(settings)}
    primary = next(terms[outcome] for outcome in terms if outcome.metric.name == run.plan.primary_metric)
    totals.create_unit_rows(context, run, days[0], days[-1])
    segments = segment_names(settings) if run.plan.segments is None else run.plan.segments
    by_day = running_tallies(context, totals.unit_values(settings), terms.values(), days, has_past, by_cell=True)
    by_segment = segment_tallies(context, terms.values(), primary, segments)
    metrics = {outcome.metric.name: outcome.metric for outcome in terms}
    for day, tallies in by_day.items():
        rows = _read_day(run, day, terms, tallies, by_segment[day], primary)
        for row in rows:
            if row["role"] == "primary" and row["variant"] != row["control"]:
                guardrails = [one for one in rows if (one["variant"], one["role"]) == (row["variant"], "guardrail")]
                row[DECISIONS.name] = [decision_row(run, row | {"method": "ab"}, guardrails, metrics)]
                labels = {name: row[name] for name in ("variant", "control", "metric")}
                row[SEGMENTS.name] = [part | labels for part in row.get("segments", ())]
        yield from rows


def _read_day(
    run: Run,
    day: date,
    terms: Mapping[Outcome, Terms],
    tallies: Mapping[str | None, Tally],
    by_segment: SegmentTallies,
    primary: Terms,
) -> list[Row]:
    from serpmart.experiments.ab_test import Measured, read_test
    from serpmart.experiments.sample_ratio import as_logged, find_strays
    from serpmart.experiments.sums import Sums

    users = {arm: round(tallies.get(arm, Tally()).total()) for arm, _ in run.arms_on(day)}
    strays = find_strays(users, (run.plan.control, *run.plan.split))
    logged = [arm for arm in users if arm not in strays]
    plan = run.plan.model_copy(update={"split": as_logged(run.plan.split, logged)})

    def arms(of: Mapping[Any, Tally], its_terms: Terms) -> dict[str, Sums]:
        return {name: of.get(name, Tally()).sums(its_terms) for name in sorted({*plan.split, *logged})}

    metrics = [
        Measured(
            outcome.metric.name,
            outcome.metric.better,
            arms(tallies, its_terms),
            is_logged=any(tally.has(outcome.numerator) for tally in tallies.values()),
        )
        for outcome, its_terms in terms.items()
    ]
    segments = {
        name: {value: arms(of_value, primary) for value, of_value in values.items() if of_value.keys() - strays}
        for name, values in by_segment.items()
    }
    segments = {name: values for name, values in segments.items() if len(values) > 1}
    excluded = round(tallies.get(None, Tally()).total())
    shared = {"metric_date": day, "unit": unit_of(tallies.values()), "excluded_users": excluded}
    rows = [row | shared for row in read_test(metrics, plan, (day - run.start).days + 1, excluded, segments)]
    for row in rows if strays else ():
        row["stray_variants"] = ", ".join(strays[:_MOST_NAMED_STRAYS]) + ", …" * (len(strays) > _MOST_NAMED_STRAYS)
        left_out = f"Stray variants are left out (users: {sum(map(users.__getitem__, strays)):,})"
        add_note(row, f"{left_out}: {row['stray_variants']}.", Caveat.STRAYS)
    return rows
