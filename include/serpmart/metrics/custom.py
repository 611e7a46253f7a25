"""A workspace's own metrics: their SQL, and the checks on their names and expressions."""

from collections.abc import Iterable

from serpmart.base.errors import UsageError
from serpmart.base.tables import Metric, Table
from serpmart.config import Settings
from serpmart.engines import Engine

PARTS = ("numerator", "denominator")


def as_number(expression: str) -> str:
    """The expression as a double, or NULL if it is NaN or infinite. The line break ends any comment in it."""
    number = f"cast(({expression}\n) as double)"
    return f"case when abs({number}) < 1e308 then {number} end"


def refuse_taken_names(settings: Settings, tables: Iterable[Table]) -> None:
    columns = (column for table in tables if table.is_public for column in (*table.columns, *table.row_metrics))
    taken = {column.name for column in columns if not (isinstance(column, Metric) and column.family == "custom")}
    for name in settings.metrics:
        for column in (name, *(f"{name}_{part}" for part in PARTS)):
            if column in taken:
                raise UsageError(f"metrics.{name}: '{column}' is already the name of a column. Choose another.")
            taken.add(column)


def refuse_faulty_expressions(engine: Engine, settings: Settings) -> None:
    """Raise UsageError if an expression fails. It runs on the real searches, as some fail only on certain values."""
    for name, metric in settings.metrics.items():
        for part in PARTS:
            expression = getattr(metric, part)
            try:
                engine.frame(f"select sum({as_number(expression)}) as total from fct_search")
            except Exception as error:  # each engine raises its own kinds
                cause = " ".join(str(error).split("\n\n")[0].split())[:300]
                raise UsageError(
                    f"metrics.{name}.{part} in serpmart.yml can't be computed: {expression}\n{cause}\n"
                    "Write a number or a condition over one row of fct_search, without sum() or count()."
                ) from None
