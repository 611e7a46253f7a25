"""Compare everything that two workspaces have published."""

import math

import duckdb

# These count deliveries, so they rightly depend on how often a row was sent.
_DELIVERY_COLUMNS = "rows_read, rows_duplicate, rows_rejected, rows_conflicting, rows_unreadable"
_DELIVERY_CHECKS = "'repeats_agree'"
# These don't. But a day is judged by the history that was stored when it was built, and earlier days may come later.
_HISTORY_CHECKS = "'volume_is_near_usual', 'clicks_are_near_usual'"


def read_warehouse(root):
    """Table name to (columns, rows), in an order that is the same for the same rows."""
    with duckdb.connect(root / "warehouse.duckdb", read_only=True) as db:
        names = db.execute(
            "select table_name from information_schema.tables where regexp_matches(table_name, '^(fct|dim|mart)_')"
        ).fetchall()
        return {name: _read_table(db, name) for (name,) in sorted(names)}


def _read_table(db, name):
    table = db.table(name)
    if name == "mart_data_quality_daily":
        # The first observes deliveries, and the others history.
        may_differ = "regexp_matches(check_name, '^row_count$|_feed_is_running$|^impressions_are_logged$')"
        table = table.filter(f"check_name not in ({_DELIVERY_CHECKS}, {_HISTORY_CHECKS})").project(
            f"* exclude ({_DELIVERY_COLUMNS}) replace (if({may_differ}, null, observed) as observed)"
        )
    if name == "mart_waterfall_daily":
        table = table.filter("step not in ('delivered', 'rejected', 'duplicate')")
    floats = {column for column, kind in zip(table.columns, table.types, strict=True) if kind == "DOUBLE"}
    # Floats last, so that a difference in the last digit seldom changes the order.
    order = ", ".join(f'"{column}"' for column in sorted(table.columns, key=lambda column: column in floats))
    return table.columns, table.order(order).to_arrow_table().to_pylist()


def differences(found, expected):
    """A sentence for each table that differs between two results of `read_warehouse`."""
    faults = [f"{name} is in only one" for name in sorted(found.keys() ^ expected.keys())]
    for name in sorted(found.keys() & expected.keys()):
        (columns, rows), (expected_columns, expected_rows) = found[name], expected[name]
        if columns != expected_columns:
            faults.append(f"{name} has the columns {columns}, not {expected_columns}")
        elif len(rows) != len(expected_rows):
            faults.append(f"{name} has {len(rows)} rows, not {len(expected_rows)}")
        elif rows != expected_rows:
            faults += _first_difference(name, rows, expected_rows)
    return faults


def _first_difference(name, rows, expected_rows):
    for row, expected in zip(rows, expected_rows, strict=True):
        if wrong := {column: value for column, value in row.items() if not is_same(value, expected[column])}:
            return [f"{name} has {wrong} where this is expected: {expected}"]
    return []


def is_same(value, expected):
    if isinstance(value, float) and isinstance(expected, float):
        return math.isclose(value, expected, rel_tol=1e-9, abs_tol=1e-9)
    return value == expected


def assert_same_warehouse(root, expected_root, ignore=()):
    """Every fact, dimension and mart is equal, floats to 1e-9, but for counts of deliveries and the ignored tables."""
    found, expected = (
        {name: table for name, table in read_warehouse(folder).items() if name not in ignore}
        for folder in (root, expected_root)
    )
    assert any(rows for name, (_, rows) in expected.items() if name.startswith("fct_")), "nothing to compare"
    faults = differences(found, expected)
    assert not faults, "\n".join(faults)
