"""The status of a workspace. Nothing is built."""

from dataclasses import dataclass
from datetime import date

from serpmart.base.tables import Metric, Need
from serpmart.engines.sql import identifier
from serpmart.experiments.marts.tables import AB_TESTS
from serpmart.experiments.verdict import Verdict
from serpmart.pipeline.damage import describe, find_damage
from serpmart.pipeline.reach import DayDependencies
from serpmart.pipeline.state import buildable_days, current_inputs, first_day_with_facts, read_days
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake
from serpmart.publish.manifest import Manifest
from serpmart.publish.scan import open_duck, scan
from serpmart.storage.ledger import Ledger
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
    # Each missing input, with the metrics that need it.
    unfilled: dict[str, list[str]]
    first_day_with_facts: date | None
    # Messages about stored files that are missing or cut off.
    damage: list[str]


def status(workspace: Workspace) -> Status:
    lake = Lake(workspace)
    state = lake.state()
    known = read_days(state)
    ledger = Ledger(workspace)
    reach, damaged = DayDependencies(workspace.settings, ledger.snapshot()), find_damage(workspace)
    if not damaged:
        lake.restore_warehouse()
    days = set() if damaged else set().union(*buildable_days(workspace, state, reach))
    inputs = current_inputs(workspace, reach, days) if days else {}
    published = [day for day, built in known.items() if built.is_published]
    waiting = {day for day in days if day not in known or known[day].is_due(inputs[day])}
    return Status(
        published=published,
        not_final=[day for day in published if day in days and not reach.is_final(day)],
        blocked={day: built.blocked_by for day, built in known.items() if built.blocked_by},
        waiting=sorted(waiting),
        outdated=[day for day in published if day in days - waiting and known[day].is_edited(inputs[day])],
        unfilled=_unfilled(workspace, published[-7:][0]) if published and not damaged else {},
        first_day_with_facts=first_day_with_facts(state),
        damage=[
            *ledger.losses().values(),
            *([f"{describe(workspace, damaged)} Run: serpmart verify"] if damaged else []),
        ],
    )


def _unfilled(workspace: Workspace, since: date) -> dict[str, list[str]]:
    """Metrics with no value in any small mart since a day, by the input that they need."""
    needs: dict[str, str] = {}
    filled: set[str] = set()
    stored = Manifest.read(workspace.lake).tables
    with open_duck(workspace) as engine:
        for table in lake_tables(workspace.settings).values():
            columns = stored[table.name].table.column_names if table.is_public and table.name in stored else []
            metrics = [c for c in table.columns if isinstance(c, Metric) and c.name in columns]
            wanting = {metric.name: str(metric.needs) for metric in metrics if metric.needs}
            if wanting and table.day_column and not table.is_partitioned:
                counts = ", ".join(f"count({identifier(name)})" for name in wanting)
                rows = scan(engine, workspace.lake, stored[table.name])
                query = f"select {counts} from ({rows}) where {table.day_column} >= ?"
                (row,) = engine.db.execute(query, [since]).fetchall()
                filled |= {name for name, values in zip(wanting, row, strict=True) if values}
                needs = wanting | needs
        variants = []
        if AB_TESTS.name in stored:
            variants = engine.db.execute(
                f"""select experiment, list(distinct variant order by variant),
                    arg_max(verdict, metric_date) = '{Verdict.NO_CONTROL}'
                from ({scan(engine, workspace.lake, stored[AB_TESTS.name])})
                where metric_date >= ? group by experiment order by experiment""",
                [since],
            ).fetchall()
    unfilled: dict[str, list[str]] = {}
    # If some metric that needs an input has a value, that input is not missing.
    present = {needs[name] for name in filled} | ({Need.VARIANTS} if variants else set())
    for name, need in needs.items():
        if need not in present:
            unfilled.setdefault(need, []).append(name)
    for experiment, names, has_no_control in variants:
        if has_no_control:
            need = f"the name of the control (set experiments.plans.{experiment}.control to {' or '.join(names)})"
            unfilled[need] = [name for name, own in needs.items() if own == Need.VARIANTS]
    return unfilled
