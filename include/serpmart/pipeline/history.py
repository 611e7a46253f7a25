"""A workspace's latest days, read as a test that has every user in one arm. `serpmart power` plans from it."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from serpmart import warehouse
from serpmart.base.errors import UsageError, did_you_mean
from serpmart.config.experiments import Plan
from serpmart.engines.sql import literal
from serpmart.experiments.marts.outcomes import Outcome, entry_sql, outcomes, refuse_unknown_names, search_totals
from serpmart.experiments.marts.runs import Run, new_run
from serpmart.experiments.marts.tallies import Tally, running_tallies
from serpmart.experiments.marts.totals import TOTALS, create_unit_rows, unit_values
from serpmart.experiments.power import Growth, metric_growth, preference_growth
from serpmart.explain import latest_day
from serpmart.marts.mart import SpanContext
from serpmart.pipeline.measure import PublishedTables
from serpmart.pipeline.state import first_day_with_facts
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake
from serpmart.publish.scan import open_duck
from serpmart.storage.reference.tables import ITEMS
from serpmart.workspace import Workspace

# A week shows how often users return, and has every weekday.
_LEAST_DAYS = 7
_MOST_DAYS = 28
# The standard deviation of users' own preferences between two rankers, until an interleaving test has measured it.
ASSUMED_TASTE = 0.1
_LEAST_SEARCH_PAIRS = 2000
_USERS, _ARM = "state_experiment_user", "all"


@dataclass(frozen=True)
class History:
    days: list[date]
    # How many earlier days CUPED used.
    past_days: int
    outcome: Outcome
    metric: Growth
    value: float
    # None where no clicks are logged.
    preference: Growth | None
    is_taste_measured: bool


@dataclass(frozen=True)
class _Tagged(PublishedTables):
    """The lake, with every request on `surface` in the experiment. A whole table has only `tagged_days`."""

    tagged_days: list[date]
    surface: str | None

    def attach(self, table: str, first: date | None = None, last: date | None = None, name: str | None = None) -> None:
        name = name or table
        if table == _USERS:
            self.engine.view(name, "from tagged_users")
        elif table == TOTALS:
            self.engine.attach(self.tables[table], [], name)
        elif table == ITEMS.name:
            self.engine.attach(ITEMS, [], name)
        elif table == "state_interleaving_user":
            super().attach(table, self.days[-1] - timedelta(days=90), None, name)
        else:
            super().attach(table, first or self.tagged_days[0], last or self.tagged_days[-1], f"{name}_stored")
            is_tagged = f"surface = {literal(self.surface)}" if self.surface else "true"
            tags = f"replace (case when {is_tagged} then map {{'{_ARM}': '{_ARM}'}} end as experiments)"
            has_tags = "experiments" in self.tables[table].column_names
            self.engine.view(name, f"select * {tags if has_tags else ''} from {name}_stored")


def read_history(workspace: Workspace, plan: Plan, surface: str | None = None) -> History:
    """How precise the plan's primary metric became, day by day."""
    settings, lake = workspace.settings, Lake(workspace)
    refuse_unknown_names(settings, plan)
    outcome = next(one for one in outcomes(settings) if one.metric.name == plan.primary_metric)
    whole_days = _whole_days(workspace, surface, _MOST_DAYS + plan.cuped_days)
    past_days = min(plan.cuped_days, len(whole_days) // 2, len(whole_days) - _LEAST_DAYS)
    days = whole_days[past_days:][-_MOST_DAYS:]
    with TemporaryDirectory() as spill, open_duck(workspace, Path(spill)) as engine:
        published = _Tagged(engine, lake_tables(settings), lake.files, whole_days, None, days, surface)
        context = SpanContext(engine, workspace, days, published)
        run = new_run(context, _ARM, plan, days[0], [(days[0], (_ARM, ""))], is_interleaving=False)
        terms = outcome.terms if past_days else outcome.terms[:2]
        tallies = _metric_tallies(context, run, outcome, terms)
        searches, sums = [tally.total("searches") for tally in tallies], [tally.sums(terms) for tally in tallies]
        if not (value := sums[-1].ratio):
            raise UsageError(
                f"{outcome.metric.name} is 0 or not logged from {days[0]} to {days[-1]}. Try another --metric."
            )
        metric = metric_growth(searches, sums)
        return History(days, past_days, outcome, metric, value, *_preference(context, searches))


def _whole_days(workspace: Workspace, surface: str | None, span: int) -> list[date]:
    """The days of the latest `span` that have facts. Today and a last day with only a few searches are left out."""
    with warehouse.connect(workspace) as db:
        last = latest_day(db) or date.min
        rows = db.execute("select surface, metric_date from mart_search_daily where searches > 0").fetchall()
    surfaces = sorted({name for name, _ in rows})
    if surface is not None and surface not in surfaces:
        hint = did_you_mean(surface, surfaces) or f" Choose from {', '.join(surfaces[:10])}."
        raise UsageError(f"No surface is named '{surface}'.{hint}")
    first = first_day_with_facts(Lake(workspace).state()) or date.min
    days = {day for name, day in rows if surface in (None, name) and first <= day <= last and (last - day).days < span}
    days.discard(datetime.now(workspace.settings.zone).date())
    if len(days) < _LEAST_DAYS:
        raise UsageError(
            f"{_LEAST_DAYS} recent whole days are needed to see how users return, and there are {len(days)}."
        )
    return sorted(days)


def _metric_tallies(context: SpanContext, run: Run, outcome: Outcome, terms: tuple[str, ...]) -> list[Tally]:
    settings, days = context.settings, list(context.days)
    # Purchases are 0, and not unknown, for users who have the credited totals.
    needed = {"searches", *(term.removeprefix("all_") for term in terms)}
    totals = [one if one.name in needed else replace(one, per_search="null") for one in search_totals(settings)]
    if outcome.metric.family != "ranking":
        context.engine.view("scored_searches", f"from {context.ref('fct_search')}")
        context.built.add("scored_searches")
    context.engine.cache("tagged_users", context.sql(_USERS, totals=totals, entry=entry_sql(settings)))
    create_unit_rows(context, run, days[0], days[-1])
    values = [name for name in unit_values(settings) if name in (*terms, "searches")]
    by_day = running_tallies(context, values, [terms, ("searches",)], days, has_past=len(terms) > 2)
    return [tallies.get(_ARM, Tally()) for tallies in by_day.values()]


def _preference(context: SpanContext, searches: list[float]) -> tuple[Growth | None, bool]:
    terms, has_clicked = ("decisive", "clicked"), "least(clicked, 1)"
    context.engine.view("unit_rows", context.sql("plain_click_rows"))
    by_day = running_tallies(context, terms, [terms, (has_clicked,)], list(context.days))
    tallies = [of_day.get(_ARM, Tally()) for of_day in by_day.values()]
    if not tallies[-1].total("clicked"):
        return None, False
    measured = list(
        context.engine.frame(context.sql("taste_variance", least_pairs=_LEAST_SEARCH_PAIRS))["taste_variance"]
    )
    sums = [tally.sums(terms).among(tally.total(has_clicked)) for tally in tallies]
    return preference_growth(searches, sums, measured[0] if measured else ASSUMED_TASTE**2), bool(measured)
