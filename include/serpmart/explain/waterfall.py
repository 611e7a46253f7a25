"""From the log to the figure, over a period."""

from collections import Counter
from dataclasses import dataclass

from serpmart.base.periods import Period
from serpmart.engines.sql import divide
from serpmart.explain.rows import Connection, Row, read_rows
from serpmart.explain.scope import within
from serpmart.service.waterfall import CTR_DEFINITIONS, STEPS


@dataclass(frozen=True)
class Step:
    step: str
    # The rows that the step adds or takes away. A total has 0.
    change: int
    remaining: int
    is_total: bool = False


def waterfall(db: Connection, period: Period, surface: str | None = None) -> dict[str, list[Step]]:
    """Each flow's steps, ending with the total `counted`. A flow without rows is left out.

    Rows are delivered without a known surface, so the steps cover all surfaces. With `surface`, a last step takes
    away what the others counted.
    """
    changes: dict[str, Counter[str]] = {flow: Counter() for flow in STEPS}
    steps_of_period = f"from mart_waterfall_daily where {within(period)}"
    for row in read_rows(db, f"select flow, step, sum(change) as change {steps_of_period} group by all"):
        changes[row["flow"]][row["step"]] = row["change"]
    query = f"""
        select sum(searches) as searches, sum(item_views) as clicks from mart_search_daily
        where surface <> $surface and metric_date in (select metric_date {steps_of_period})"""
    others = next(iter(read_rows(db, query, surface=surface)), {})
    flows = {}
    for flow, names in STEPS.items():
        changes[flow]["other_surface"] = -(others.get(flow) or 0)
        steps, remaining = [], 0
        for name in (*names, "other_surface"):
            if change := changes[flow][name]:
                remaining += change
                steps.append(Step(name, change, remaining))
        if steps:
            flows[flow] = [*steps, Step("counted", 0, remaining, is_total=True)]
    return flows


def ctr_definitions(db: Connection, period: Period, surface: str) -> list[Row]:
    """CTR under each definition that the logs can give, ours first. Each is a ratio of sums."""
    query = f"""
        select definition, sum(numerator) as numerator, sum(denominator) as denominator,
            {divide("sum(numerator)", "sum(denominator)")} as value
        from mart_ctr_definition_daily where surface = $surface and {within(period)} group by definition"""
    return sorted(read_rows(db, query, surface=surface), key=lambda row: CTR_DEFINITIONS.index(row["definition"]))
