"""Checks made from a table's declared key and columns, so that a new table is audited without its own suite."""

from serpmart.audit.summary import Summary
from serpmart.base.tables import Column, Metric, Table
from serpmart.engines.sql import identifier

KEY_COLUMNS = (
    Column("repeated_keys", "bigint", "Rows that repeat another's key, in any table."),
    Column("repeated_keys_in", "string", "The tables that have them."),
    Column("null_keys", "bigint", "NULLs in key columns."),
    Column("null_keys_in", "string", "The columns that have them."),
)
VALUE_COLUMNS = (
    Column("non_numbers", "bigint", "Values that are NaN or infinite."),
    Column("non_numbers_in", "string", "The columns that have them."),
    Column("odd_ratios", "bigint", "Shares outside 0 to 1, and values of your own metrics that are not finite."),
    Column("odd_ratios_in", "string", "The columns that have them."),
)

# The name of the summary's count, the column, and the SQL condition that a faulty row meets.
_Fault = tuple[str, str, str]


def note_repeated_keys(summary: Summary, table: Table) -> None:
    key = ", ".join(map(identifier, dict.fromkeys([str(table.day_column), *table.key])))
    repeats = f"""
        select {table.day_column} as metric_date, count(*) - 1 as repeats
        from {table.name} group by {key} having count(*) > 1"""
    for row in summary.rows(f"select metric_date, sum(repeats) as repeats from ({repeats}) as r group by metric_date"):
        summary.note(row["metric_date"], "repeated_keys", row["repeats"], table.name)


def note_faults(summary: Summary, table: Table, faults: list[_Fault]) -> None:
    """Count every kind of fault. Most tables have none, which a simpler query shows first."""
    faulty = f"from {table.name} where {' or '.join(f'({rows})' for _, _, rows in faults)}"
    if not faults or summary.engine.frame(f"select 1 {faulty} limit 1").empty:
        return
    counts = "".join(f", count(*) filter (where {rows}) as fault_{n}" for n, (_, _, rows) in enumerate(faults))
    for row in summary.rows(f"select {table.day_column} as metric_date{counts} {faulty} group by 1"):
        for n, (count, column, _) in enumerate(faults):
            summary.note(row["metric_date"], count, row[f"fault_{n}"], f"{table.name}.{column}")


def null_keys(table: Table) -> list[_Fault]:
    return [("null_keys", name, f"{identifier(name)} is null") for name in table.key]


def odd_values(table: Table) -> list[_Fault]:
    counts = {column.name for column in table.columns if column.type in ("int", "bigint")}
    faults = []
    for column in table.columns:
        if column.type != "double":
            continue
        name = identifier(column.name)
        is_custom = isinstance(column, Metric) and column.family == "custom"
        # Both engines sort NaN above infinity.
        is_not_finite = f"abs({name}) >= cast('infinity' as double)"
        faults.append(("odd_ratios" if is_custom else "non_numbers", column.name, is_not_finite))
        if isinstance(column, Metric) and column.unit == "ratio" and {column.numerator, column.denominator} <= counts:
            faults.append(("odd_ratios", column.name, f"{name} not between 0 and 1"))
    return faults
