"""`state_experiment_total`: each unit's totals up to a recent day, so that a night reads only the days after it.

The table is a cache: it can be emptied at any time, and no result changes.
"""

from datetime import date, timedelta

from serpmart.base.digests import digest_of
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.config import Settings
from serpmart.engines.sql import literal
from serpmart.experiments.marts.outcomes import BEFORE, PURCHASE_TOTALS, daily_sums, entry_sql, search_totals
from serpmart.experiments.marts.runs import ARMS, Run, find_runs, find_sightings
from serpmart.experiments.marts.tables import UNIT_COLUMNS
from serpmart.marts.mart import Restated, SpanContext, SpanningMart
from serpmart.marts.orders import order_key

TOTALS = "state_experiment_total"
READS = (ARMS.name, TOTALS, "experiment_exposures", "experiment_order_lines", "experiment_unit_rows", "experiment_past")
# Saving costs about as much as reading this many days.
_DAYS_BETWEEN_SAVES = 4
_DAY = timedelta(days=1)


def totals_mart(settings: Settings) -> SpanningMart:
    columns = (
        # The first day whose facts are in the totals, so that retention drops them with that day.
        METRIC_DATE,
        Column("run_digest", "string", "A digest of the run, and of the settings that the totals depend on."),
        Column("through_date", "date", "The last day that is included."),
        *UNIT_COLUMNS,
        Column("first_arm", "string"),
        Column("last_arm", "string"),
        Column("exposed_at", "timestamp"),
        Column("entry", "string"),
        *(Column(name, "double") for name in (*unit_values(settings), *_past_values(settings))),
    )
    table = Table(TOTALS, "Each unit's totals in a running A/B test.", columns, is_partitioned=True)
    return SpanningMart(table, lambda context: _save(context, table), READS)


def unit_values(settings: Settings) -> list[str]:
    return [*daily_sums(settings), *PURCHASE_TOTALS.values()]


def _past_values(settings: Settings) -> list[str]:
    return [name + BEFORE for name in (*(t.name for t in search_totals(settings, BEFORE)), *PURCHASE_TOTALS.values())]


def create_unit_rows(context: SpanContext, run: Run, first_needed: date, last: date) -> None:
    """Create `unit_rows`, `unit_past` and `experiment_exposures` for a run's days up to `last`.

    Totals that were saved before `first_needed` take the place of the days that they include.
    """
    engine, settings = context.engine, context.settings
    is_usable = f"run_digest = {literal(_digest(settings, run))} and through_date < {literal(first_needed)}"
    engine.view("saved_totals", f"select * from {context.ref(TOTALS)} where {is_usable}")
    through = next(iter(engine.frame("select through_date from saved_totals limit 1")["through_date"]), None)
    first = through + _DAY if through else run.start
    for name in ("experiment_exposures", "experiment_order_lines"):
        engine.cache(name, context.sql(name, first=first, last=last, run=run))
    credited = engine.frame("""
        select distinct stored_on from experiment_order_lines where serp_id is not null and not is_buyer_exposed""")
    first_page_day = max(run.start, min(credited["stored_on"], default=last + _DAY))
    days = {"first": first, "last": last, "first_page_day": first_page_day}
    columns = {"sums": daily_sums(settings), "entry": entry_sql(settings)}
    engine.view("unit_rows", context.sql("experiment_unit_rows", run=run, **columns, **days))
    past = f"select user_id, {', '.join(_past_values(settings))} from saved_totals where user_id is not null"
    if not through:
        totals = search_totals(settings, BEFORE)
        past = context.sql("experiment_past", first=run.past_start, last=run.start - _DAY, totals=totals, run=run)
    engine.view("unit_past", past)


def _digest(settings: Settings, run: Run) -> str:
    sums = [(total.name, total.per_search) for total in search_totals(settings)]
    inputs = (run.name, run.start, run.past_start, run.credit_days, order_key(settings), sums, entry_sql(settings))
    return digest_of(inputs)


def _day_to_save(run: Run) -> date | None:
    """A day before all that this publish changes, and old enough that the next night is unlikely to change it."""
    if run.has_lost_facts or not run.days or run.first_changed > run.days[-1]:
        return None
    latest = min(run.first_changed - _DAY, run.days[-1] - run.credit_days)
    if latest < run.start - _DAY:
        return None
    return max(run.start - _DAY, latest - _DAY * (latest.toordinal() % _DAYS_BETWEEN_SAVES))


def _save(context: SpanContext, table: Table) -> Restated | None:
    """Keep totals only for the runs that this publish reads. So no totals can outlive a change to their days."""
    engine, settings, published = context.engine, context.settings, context.published
    sightings = find_sightings(context, is_interleaving=False)
    runs = [run for name, seen in sightings.items() for run in find_runs(context, name, seen, is_interleaving=False)]
    wanted = {(_digest(settings, run), day): run for run in runs if (day := _day_to_save(run))}
    saved = engine.frame(f"select distinct metric_date, run_digest, through_date from {context.ref(TOTALS)}")
    if wanted.keys() == set(zip(saved["run_digest"], saved["through_date"], strict=True)):
        return None
    days, parts = set(saved["metric_date"]), [engine.no_rows(table)]
    for (digest, through), run in wanted.items():
        create_unit_rows(context, run, through + _DAY, through)
        first_input = max(run.past_start - run.credit_days, published.first_day_with_facts or date.min)
        days.add(stored_on := min(day for day in published.days if day >= first_input))
        query = context.sql(TOTALS, values=unit_values(settings), stored_on=stored_on, digest=digest, through=through)
        engine.cache(f"totals_{digest}", engine.typed(table.columns, query))
        parts.append(f"select * from totals_{digest}")
    return Restated(sorted(days), " union all ".join(parts))
