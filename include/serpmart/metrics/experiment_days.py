"""Which days of which experiments a publish restates, for the A/B and the interleaving mart alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from serpmart.config.experiments import Plan
from serpmart.engines.sql import is_in, literal
from serpmart.metrics.experiment_sums import EXPERIMENT
from serpmart.metrics.mart import Restated, SpanContext
from serpmart.tables import METRIC_DATE, Column, Table

Row = dict[str, Any]
# A label that stays in the logs for good must not make every night dearer than the last.
_DEFAULT_DAYS = 90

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
SHARED_COLUMNS = (
    Column("start_date", "date", "The first day that counts."),
    Column("unit", "string", "What `users` counts: user; search, where no user ids are logged; or mixed."),
)


@dataclass(frozen=True)
class Experiment:
    name: str
    plan: Plan
    start: date
    # The day on which each arm, with its rival, was first logged.
    arrivals: dict[tuple[str, Any], date]
    # The days that have rows.
    days: list[date]

    def arms_on(self, day: date) -> list[tuple[str, Any]]:
        return sorted(arm for arm, arrival in self.arrivals.items() if arrival <= day)


def restate(
    context: SpanContext,
    table: Table,
    read: Callable[[SpanContext, Experiment, list[date]], Iterable[Row]],
    *,
    is_interleaving: bool,
) -> Restated | None:
    """Replace the rows that this publish changes by what `read` gives for those days, and keep all others."""
    import pandas as pd

    engine = context.engine
    experiments = _logged(context, is_interleaving)
    context.published.attach(table.name, name="published_rows")
    starts: dict[str, dict[date, date]] = defaultdict(dict)
    published = engine.frame("select distinct experiment, metric_date, start_date from published_rows")
    for name, day, start in published.itertuples(index=False):
        starts[name][day] = start

    rows: list[Row] = []
    stale = {}
    for name in sorted({*experiments, *starts}):
        experiment = experiments.get(name)
        if days := _stale_days(context, experiment, starts[name]):
            stale[name] = days
            if experiment and (wanted := [day for day in experiment.days if day in days]):
                shared = {"experiment": name, "start_date": experiment.start}
                rows += [row | shared for row in read(context, experiment, wanted)]
    if not stale:
        return None

    replaced = sorted(set().union(*stale.values()))
    is_stale = " or ".join(
        f"(experiment = {literal(n)} and metric_date >= {literal(min(d))})" for n, d in stale.items()
    )
    query = f"select * from published_rows where {is_in('metric_date', replaced)} and not ({is_stale})"
    if rows:
        engine.put(f"new_{table.name}", pd.DataFrame(rows, columns=table.column_names))
        query += " union all " + engine.typed(table.columns, f"select * from new_{table.name}")
    return Restated(replaced, query)


def _logged(context: SpanContext, is_interleaving: bool) -> dict[str, Experiment]:
    context.published.attach(ARMS.name)
    logged = context.engine.frame(f"""
        select experiment, metric_date, arm, coalesce(rival, '') from {ARMS.name}
        where (rival is not null) = {literal(is_interleaving)} order by metric_date
    """)
    sightings = defaultdict(list)
    for name, day, arm, rival in logged.itertuples(index=False):
        sightings[name].append((day, (arm, rival)))
    experiments = {}
    for name, seen in sightings.items():
        plan = context.settings.experiments.plan(name)
        start = plan.start or seen[0][0]
        end = plan.end or start + timedelta(days=_DEFAULT_DAYS - 1)
        seen = [(day, arm) for day, arm in seen if start <= day <= end]
        arrivals = {arm: day for day, arm in reversed(seen)}
        # One variant alone, such as the label of an interleaving test, isn't an A/B test yet.
        ready = sorted(arrivals.values())[0 if is_interleaving or plan.split else 1 :]
        days = sorted({day for day, _ in seen if ready and day >= ready[0]})
        experiments[name] = Experiment(name, plan, start, arrivals, days)
    return experiments


def _stale_days(context: SpanContext, experiment: Experiment | None, starts: dict[date, date]) -> set[date]:
    """`starts` gives, for each day that has rows now, the start that they were counted from."""
    if experiment is None or not experiment.days:
        return set(starts)
    dropped_before = context.published.first_day_with_facts
    if dropped_before and min(experiment.arrivals.values()) < dropped_before:
        return set()
    first_input = experiment.start - timedelta(days=experiment.plan.cuped_days)
    changed = {day for day in context.days if day >= first_input}
    changed |= {day for day, start in starts.items() if start != experiment.start}
    changed |= set(starts) ^ set(experiment.days)
    first = min(changed, default=date.max)
    return {day for day in (*starts, *experiment.days) if day >= first}
