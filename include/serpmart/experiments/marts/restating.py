"""Which days of the experiments' results a publish restates, and the rows that replace them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from serpmart.base.days import format_days
from serpmart.base.tables import Table
from serpmart.engines.sql import is_in, literal
from serpmart.experiments.marts.runs import DEFAULT_DAYS, Basis, Row, Run, find_runs, find_sightings
from serpmart.experiments.verdict import Caveat, add_note
from serpmart.marts.mart import Restated, SpanContext, SpanningMart


@dataclass
class Results:
    """Builds a table of results, and keeps what it changed for the marts of `detail_mart`."""

    table: Table
    method: Literal["ab", "interleaving"]
    read: Callable[[SpanContext, Run, list[date]], Iterable[Row]]
    # The days of each experiment that the latest build replaced, and their new rows.
    stale: dict[str, list[date]] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)

    def build(self, context: SpanContext) -> Restated | None:
        """Replace the rows that this publish changes by what `read` gives for those days, and keep all others."""
        is_interleaving = self.method == "interleaving"
        sightings, bases = find_sightings(context, is_interleaving), _published_bases(context, self.table)
        self.stale, self.rows = {}, []
        for name in sorted({*sightings, *bases}):
            start, seen = context.settings.experiments.plan(name).start, sightings.get(name, [])
            runs = find_runs(context, name, seen, is_interleaving)
            # When `start` is moved later, earlier days keep their rows.
            earlier = {day for day in context.published.days if start and seen and seen[0][0] <= day < start}
            days = _days_to_drop(context, runs, bases[name].keys() - earlier)
            for run in runs:
                if wanted := _days_to_read(run, bases[name]):
                    days.update(wanted)
                    self.rows += _with_notes(context, run, wanted, self.read(context, run, wanted))
            if days:
                self.stale[name] = sorted(days)
        return _restated(context, self.table, [self], self.rows)


def detail_mart(table: Table, *sources: Results) -> SpanningMart:
    """A mart that is computed together with results. A result's row lists its rows under this table's name."""

    def build(context: SpanContext) -> Restated | None:
        rows = [
            detail | {name: row[name] for name in ("metric_date", "experiment", "start_date")}
            for source in sources
            for row in source.rows
            for detail in row.get(table.name, ())
        ]
        return _restated(context, table, sources, rows)

    return SpanningMart(table, build, [source.table.name for source in sources])


def _published_bases(context: SpanContext, table: Table) -> dict[str, dict[date, Basis]]:
    bases: dict[str, dict[date, Basis]] = defaultdict(dict)
    published = context.engine.frame(f"""
        select distinct experiment, metric_date, start_date,
            coalesce(contains(caveats, {literal(Caveat.LIMIT_REACHED.value)}), false) as is_cut_short
        from {context.ref(table.name)}
    """)
    for name, day, start, is_cut_short in published.itertuples(index=False):
        bases[name][day] = (start, is_cut_short)
    return bases


def _restated(context: SpanContext, table: Table, sources: Sequence[Results], rows: list[Row]) -> Restated | None:
    import pandas as pd

    replaced = sorted({day for source in sources for days in source.stale.values() for day in days})
    if not replaced:
        return None
    is_stale = " or ".join(
        f"(experiment = {literal(name)} and {is_in('metric_date', days)}"
        + (f" and method = {literal(source.method)})" if len(sources) > 1 else ")")
        for source in sources
        for name, days in source.stale.items()
    )
    context.published.attach(table.name, replaced[0], replaced[-1], "published_rows")
    query = f"select * from published_rows where {is_in('metric_date', replaced)} and not ({is_stale})"
    if rows:
        context.engine.put(f"new_{table.name}", pd.DataFrame(rows, columns=table.column_names))
        query += " union all " + context.engine.typed(table.columns, f"select * from new_{table.name}")
    return Restated(replaced, query)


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
    limit = f"The limit of {DEFAULT_DAYS} days was reached, and later logs aren't read. To go on, set a later end."
    if run.is_cut_short:
        context.warnings.append(f"{run.end}: Experiment {run.name!r}: {limit}")
    for row in rows:
        day = row["metric_date"]
        if missing[day]:
            add_note(row, f"Left out, as blocked or without logs: {missing[day]}.", Caveat.MISSING_DAYS)
        if run.is_cut_short and day == run.days[-1]:
            add_note(row, limit, Caveat.LIMIT_REACHED)
        yield row | {"experiment": run.name, "start_date": run.start}
