"""Where a workspace stands, without building anything."""

from dataclasses import dataclass
from datetime import date

from serpmart import warehouse
from serpmart.engines.sql import identifier
from serpmart.ledger import Ledger
from serpmart.pipeline.reach import Reach
from serpmart.pipeline.state import buildable_days, current_inputs, first_day_with_facts, read_days
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake
from serpmart.tables import Metric
from serpmart.workspace import Workspace


@dataclass(frozen=True)
class Status:
    published: list[date]
    not_final: list[date]
    blocked: dict[date, list[str]]
    # Days with logs that the next run will build.
    waiting: list[date]
    # Published days whose settings or reference data have been edited since.
    outdated: list[date]
    # An input that is lacking, and the metrics that it would fill.
    unfilled: dict[str, list[str]]
    first_day_with_facts: date | None


def status(workspace: Workspace) -> Status:
    lake = Lake(workspace)
    lake.restore_warehouse()
    state = lake.state()
    known = read_days(state)
    reach = Reach(workspace.settings, Ledger(workspace).snapshot())
    days = set().union(*buildable_days(workspace, state, reach))
    inputs = current_inputs(workspace, reach, days)
    published = [day for day, built in known.items() if built.is_published]
    waiting = {day for day in days if day not in known or known[day].is_due(inputs[day])}
    return Status(
        published=published,
        not_final=[day for day in published if day in days and not reach.is_final(day)],
        blocked={day: built.blocked_by for day, built in known.items() if built.blocked_by},
        waiting=sorted(waiting),
        outdated=[day for day in published if day in days - waiting and known[day].inputs != inputs[day]],
        unfilled=_unfilled(workspace, published[-7:][0]) if published else {},
        first_day_with_facts=first_day_with_facts(state),
    )


def _unfilled(workspace: Workspace, since: date) -> dict[str, list[str]]:
    """Metrics with no value in any small mart since a day, by the input that they need."""
    needs: dict[str, str] = {}
    filled: set[str] = set()
    with warehouse.connect(workspace) as db:
        stored = set(db.execute("select table_name, column_name from duckdb_columns()").fetchall())
        for table in lake_tables(workspace.settings).values():
            metrics = [c for c in table.columns if isinstance(c, Metric) and (table.name, c.name) in stored]
            wanting = {metric.name: metric.needs for metric in metrics if metric.needs}
            if wanting and table.day_column and not table.is_partitioned:
                counts = ", ".join(f"count({identifier(name)})" for name in wanting)
                query = f"select {counts} from {table.name} where {table.day_column} >= ?"
                (row,) = db.execute(query, [since]).fetchall()
                filled |= {name for name, values in zip(wanting, row, strict=True) if values}
                needs = wanting | needs
    unfilled: dict[str, list[str]] = {}
    # An input that fills some of its metrics is not what the others lack.
    present = {needs[name] for name in filled}
    for name, need in needs.items():
        if need not in present:
            unfilled.setdefault(need, []).append(name)
    return unfilled
