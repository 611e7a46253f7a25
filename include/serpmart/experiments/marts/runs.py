"""The runs of each experiment, and which of their days a publish restates."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil
from typing import Any

from serpmart.base.days import format_days
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.config.experiments import Plan
from serpmart.engines.sql import is_in, literal
from serpmart.experiments.marts.tables import EXPERIMENT
from serpmart.experiments.verdict import Caveat, add_note
from serpmart.marts.mart import Restated, SpanContext

Row = dict[str, Any]
# A day, and an arm with its rival that was logged on it.
Sighting = tuple[date, tuple[str, str]]
# The start of a day's rows, and whether they say that the limit was reached. If either changes, they are restated.
Basis = tuple[date, bool]
# A run's length is limited, so that a label left in the logs does not cost more each night.
_DEFAULT_DAYS = 90
# A run ends after this many days without a tagged search. If the name is logged again, a new run starts.
_GAP_DAYS = 28

ARMS = Table(
    "state_experiment_arm",
    "The variants, and the pairs of interleaved teams, that each experiment logged on each day.",
    (
        METRIC_DATE,
        EXPERIMENT,
        Column("arm", "string", "A variant, or the first of two teams by name."),
        Column("rival", "string", "The second team; NULL for a variant."),
    ),
)


@dataclass(frozen=True)
class Run:
    """One period in which an experiment ran."""

    name: str
    plan: Plan
    start: date
    end: date
    # The day on which each arm, with its rival, was first logged.
    arrivals: dict[tuple[str, Any], date]
    # The days that have rows.
    days: list[date]
    # The logs continue after the default end.
    is_cut_short: bool
    # Retention has dropped its first day of facts, so it cannot be computed again.
    has_lost_facts: bool
    # The first day that CUPED uses.
    past_start: date
    # A purchase is stored under the day of its search, which is at most this long before its own day.
    credit_days: timedelta
    # The first day that the run reads and that this publish changes; `date.max` if there is none.
    first_changed: date

    def arms_on(self, day: date) -> list[tuple[str, Any]]:
        return sorted(arm for arm, arrival in self.arrivals.items() if arrival <= day)

    def basis_on(self, day: date) -> Basis:
        return self.start, self.is_cut_short and day == self.days[-1]


def restate(
    context: SpanContext,
    table: Table,
    read: Callable[[SpanContext, Run, list[date]], Iterable[Row]],
    *,
    is_interleaving: bool,
) -> Restated | None:
    """Replace the rows that this publish changes by what `read` gives for those days, and keep all others."""
    import pandas as pd

    engine = context.engine
    sightings = find_sightings(context, is_interleaving)
    context.published.attach(table.name, name="published_rows")
    bases: dict[str, dict[date, Basis]] = defaultdict(dict)
    published = engine.frame(f"""
        select distinct experiment, metric_date, start_date,
            coalesce(contains(caveats, {literal(Caveat.LIMIT_REACHED.value)}), false) as is_cut_short
        from published_rows
    """)
    for name, day, start, is_cut_short in published.itertuples(index=False):
        bases[name][day] = (start, is_cut_short)

    rows: list[Row] = []
    stale = {}
    for name in sorted({*sightings, *bases}):
        start, seen = context.settings.experiments.plan(name).start, sightings.get(name, [])
        runs = find_runs(context, name, seen, is_interleaving)
        # When `start` is moved later, earlier days keep their rows.
        earlier = {day for day in context.published.days if start and seen and seen[0][0] <= day < start}
        days = _days_to_drop(context, runs, bases[name].keys() - earlier)
        for run in runs:
            if wanted := _days_to_read(run, bases[name]):
                days.update(wanted)
                rows += _with_notes(context, run, wanted, read(context, run, wanted))
        if days:
            stale[name] = sorted(days)
    if not stale:
        return None

    replaced = sorted(set().union(*stale.values()))
    is_stale = " or ".join(f"(experiment = {literal(n)} and {is_in('metric_date', d)})" for n, d in stale.items())
    query = f"select * from published_rows where {is_in('metric_date', replaced)} and not ({is_stale})"
    if rows:
        engine.put(f"new_{table.name}", pd.DataFrame(rows, columns=table.column_names))
        query += " union all " + engine.typed(table.columns, f"select * from new_{table.name}")
    return Restated(replaced, query)


def find_sightings(context: SpanContext, is_interleaving: bool) -> dict[str, list[Sighting]]:
    logged = context.engine.frame(f"""
        select experiment, metric_date, arm, coalesce(rival, '') from {context.ref(ARMS.name)}
        where (rival is not null) = {literal(is_interleaving)} order by metric_date
    """)
    sightings = defaultdict(list)
    for name, day, arm, rival in logged.itertuples(index=False):
        sightings[name].append((day, (arm, rival)))
    return sightings


def find_runs(context: SpanContext, name: str, seen: list[Sighting], is_interleaving: bool) -> list[Run]:
    """Split an experiment's sightings at long gaps. Between a planned start and end, a gap is only a pause."""
    plan = context.settings.experiments.plan(name)
    runs = defaultdict(list)
    start = previous = plan.start or date.min
    for day, arm in seen:
        if day < start:
            continue
        is_planned = plan.start and plan.end and day <= plan.end
        if (day - previous).days > _GAP_DAYS and not is_planned:
            start = day
        runs[start].append((day, arm))
        previous = day
    return [_run(context, name, start, part, is_interleaving) for start, part in runs.items()]


def _run(context: SpanContext, name: str, start: date, seen: list[Sighting], is_interleaving: bool) -> Run:
    plan = context.settings.experiments.plan(name)
    planned_end = plan.end if plan.end and start <= plan.end else None
    end = planned_end or start + timedelta(days=_DEFAULT_DAYS - 1)
    counted = [(day, arm) for day, arm in seen if day <= end]
    arrivals = {arm: day for day, arm in reversed(counted)}
    # One variant alone, such as the label of an interleaving test, is not an A/B test yet.
    ready = sorted(arrivals.values())[0 if is_interleaving or plan.split else 1 :]
    # Users still buy after the last tagged search. So an A/B test has rows until its planned end, else until a gap
    # ends the run.
    last = planned_end or min(end, seen[-1][0] + timedelta(days=_GAP_DAYS))
    candidates = {day for day, _ in counted} if is_interleaving else context.published.days
    days = sorted(day for day in candidates if ready and ready[0] <= day <= last)
    past_start = start - timedelta(days=plan.cuped_days)
    credit_days = timedelta(days=ceil(context.settings.definitions.attribution_hours / 24) + 2)
    return Run(
        name,
        plan,
        start,
        end,
        arrivals,
        days,
        is_cut_short=not planned_end and seen[-1][0] > end,
        has_lost_facts=min(arrivals.values(), default=date.max) < (context.published.first_day_with_facts or date.min),
        past_start=past_start,
        credit_days=credit_days,
        first_changed=min((day for day in context.days if day >= past_start - credit_days), default=date.max),
    )


def _days_to_drop(context: SpanContext, runs: list[Run], published: set[date]) -> set[date]:
    """The published days that no run has rows for now. Rows that could not be built again stay."""
    return {
        day
        for day in published.difference(*(run.days for run in runs))
        if day >= (context.published.first_day_with_facts or day)
        and not any(run.has_lost_facts and run.start <= day <= run.end for run in runs)
    }


def _days_to_read(run: Run, bases: dict[date, Basis]) -> list[date]:
    """The run's days from the first that changed. A row includes all earlier days, and no later day."""
    first = min([run.first_changed, *(day for day in run.days if bases.get(day) != run.basis_on(day))])
    return [] if run.has_lost_facts else [day for day in run.days if day >= first]


def _with_notes(context: SpanContext, run: Run, days: list[date], rows: Iterable[Row]) -> Iterator[Row]:
    span = {run.start + timedelta(days=n) for n in range((days[-1] - run.start).days)}
    unpublished = span.difference(context.published.days)
    missing = {day: format_days(other for other in unpublished if other < day) for day in days}
    limit = f"The limit of {_DEFAULT_DAYS} days was reached, and later logs aren't read. To go on, set a later end."
    if run.is_cut_short:
        context.warnings.append(f"{run.end}: Experiment {run.name!r}: {limit}")
    for row in rows:
        day = row["metric_date"]
        if missing[day]:
            add_note(row, f"Left out, as blocked or without logs: {missing[day]}.", Caveat.MISSING_DAYS)
        if run.is_cut_short and day == run.days[-1]:
            add_note(row, limit, Caveat.LIMIT_REACHED)
        yield row | {"experiment": run.name, "start_date": run.start}
