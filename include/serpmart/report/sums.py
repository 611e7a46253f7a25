"""The figures of several days, from a mart's daily rows."""

from collections.abc import Iterable, Mapping

from serpmart.explain.rows import Row


def pooled(rows: Iterable[Row], metrics: Mapping[str, Row]) -> Row:
    """One row for all: totals are summed, and rates are ratios of sums. `metrics` has the rows of dim_metric.

    What can't be added up, such as users or a percentile, is left out unless there is only one row.
    """
    rows = list(rows)
    if len(rows) <= 1:
        return dict(*rows)
    names = dict.fromkeys(name for row in rows for name in row if name in metrics)
    totals = {name: total(rows, name) for name in names if metrics[name]["is_additive"]}
    parts = {name: (metrics[name]["numerator"], metrics[name]["denominator"]) for name in names}
    return totals | {name: rate(rows, *pair) for name, pair in parts.items() if totals.keys() >= set(pair)}


def total(rows: Iterable[Row], name: str) -> float | None:
    """The sum of the known values, or None if none is known."""
    known = [row[name] for row in rows if row.get(name) is not None]
    return sum(known) if known else None


def rate(rows: Iterable[Row], numerator: str, denominator: str) -> float | None:
    """A ratio of sums. It leaves out rows with no numerator: a day before clicks were logged did not have 0 clicks."""
    known = [row for row in rows if row.get(numerator) is not None]
    bottom = total(known, denominator)
    return sum(row[numerator] for row in known) / bottom if bottom else None
