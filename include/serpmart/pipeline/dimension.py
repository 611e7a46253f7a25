"""`dim_metric`: what each metric means, taken from the marts' declarations."""

from serpmart.base.tables import Column, Metric, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, Restated, SpanContext, SpanningMart
from serpmart.pipeline.catalog import all_tables

DIM_METRIC = Table(
    "dim_metric",
    "One row for each metric.",
    (
        Column("metric", "string", "Its column's name, or its value in a mart's `metric` column."),
        Column("family", "string", "service, ranking, offline, merchandising, system, experiment or custom."),
        Column("name_en", "string", "Its English name."),
        Column("name_ja", "string", "Its Japanese name."),
        Column("formula", "string", "How it is computed."),
        Column("unit", "string", "What its numbers are."),
        Column("better", "string", "Which way is good: higher, lower or neither."),
        Column("is_additive", "boolean", "Whether its rows can be summed over days and segments."),
        Column("numerator", "string", "For a rate, the column to sum above the line."),
        Column("denominator", "string", "For a rate, the column to sum below the line."),
        Column("needs", "string", "The input without which it is NULL."),
        Column("marts", "string", "The tables that hold it, with commas between."),
    ),
    key=("metric",),
    day_column=None,
)


def declared_metrics(settings: Settings) -> dict[str, tuple[Metric, list[str]]]:
    """Each metric's first declaration, and the tables that hold it."""
    found: dict[str, tuple[Metric, list[str]]] = {}
    for table in all_tables(settings).values():
        for column in (*table.columns, *table.row_metrics) if table.is_public else ():
            if isinstance(column, Metric):
                found.setdefault(column.name, (column, []))[1].append(table.name)
    return found


def marts(settings: Settings) -> list[Mart]:
    return [SpanningMart(DIM_METRIC, _dim_metric)]


def _dim_metric(context: SpanContext) -> Restated:
    import pandas as pd

    rows = [
        vars(metric) | {"metric": metric.name, "formula": metric.description, "marts": ", ".join(tables)}
        for metric, tables in declared_metrics(context.settings).values()
    ]
    return Restated(None, pd.DataFrame(rows, columns=DIM_METRIC.column_names))
