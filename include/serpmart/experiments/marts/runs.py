"""The runs of each experiment."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil
from typing import Any

from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.config.experiments import Plan
from serpmart.engines.sql import literal
from serpmart.experiments.marts.tables import EXPERIMENT
from serpmart.marts.mart import SpanContext

Row = dict[str, Any]
# A day, and an arm with its rival that was logged on it.
Sighting = tuple[date, tuple[str, str]]
# The start of a day's rows, and whether they say that the limit was reached. If either changes, they are restated.
Basis = tuple[date, bool]
# A run's length is limited, so that a label left in the logs does not cost more each night.
DEFAULT_DAYS = 90
# A run ends after this many days without a tagged search. If the name is logged again, a new run starts.
_GAP_DAYS = 28
# Before a planned end, fewer days than this without a tagged search are a pause.
_PAUSE_DAYS = 7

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
    logged_days: frozenset[date]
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

    def ended_by(self, day: date) -> date | None:
        """The last day with a tagged search, if the test is over on `day`. Later days are not looked at."""
        last = max(logged for logged in self.logged_days if logged <= day)
        is_silent = (day - last).days >= (_PAUSE_DAYS if self.plan.end == self.end else 1)
        return last if is_silent or day >= self.end else None

    def basis_on(self, day: date) -> Basis:
        return self.start, self.is_cut_short and day == self.days[-1]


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
    return [new_run(context, name, plan, start, part, is_interleaving) for start, part in runs.items()]


def new_run(
    context: SpanContext, name: str, plan: Plan, start: date, seen: list[Sighting], is_interleaving: bool
) -> Run:
    planned_end = plan.end if plan.end and start <= plan.end else None
    end = planned_end or start + timedelta(days=DEFAULT_DAYS - 1)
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
        frozenset(day for day, _ in counted),
        days,
        is_cut_short=not planned_end and seen[-1][0] > end,
        has_lost_facts=min(arrivals.values(), default=date.max) < (context.published.first_day_with_facts or date.min),
        past_start=past_start,
        credit_days=credit_days,
        first_changed=min((day for day in context.days if day >= past_start - credit_days), default=date.max),
    )
