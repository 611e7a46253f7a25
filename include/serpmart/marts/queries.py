"""The package's `.sql` files. As in dbt, each is a Jinja template that is known by its file name."""

import re
from ast import literal_eval
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from serpmart.base.days import HOUR, SECOND, day_end, day_start
from serpmart.base.tables import NO_VALUE, Column
from serpmart.engines.sql import divide, identifier, is_in, literal
from serpmart.marts.click_scores import CLICK_SCORES, score_patterns
from serpmart.marts.orders import order_key, real_order_id
from serpmart.metrics.registry import DISTINCTS, USER_METRICS
from serpmart.metrics.search_metric import ratios

_PACKAGE = Path(__file__).parent.parent
_JINJA = Environment(undefined=StrictUndefined, keep_trailing_newline=True)
_FUNCTIONS = (day_end, day_start, divide, identifier, is_in, literal, order_key, ratios, real_order_id, score_patterns)
_JINJA.globals.update(
    {function.__name__: function for function in _FUNCTIONS},
    config=lambda materialized, columns=None: "",
    search_distincts=DISTINCTS,
    user_metrics=USER_METRICS,
    CLICK_SCORES=CLICK_SCORES,
    HOUR=HOUR,
    NO_VALUE=NO_VALUE,
    SECOND=SECOND,
)


@dataclass(frozen=True)
class Query:
    text: str

    @cached_property
    def reads(self) -> list[str]:
        return re.findall(r"\bref\('(\w+)'", self.text)

    @property
    def is_table(self) -> bool:
        """Whether its rows are computed once and kept. Otherwise it is a view."""
        return "config(materialized='table')" in self.text

    @cached_property
    def stored_columns(self) -> tuple[Column, ...]:
        """The columns of an intermediate that is stored by day, which `config(materialized='stored')` declares."""
        found = re.search(r"config\(materialized='stored', columns=(\{.*?\})", self.text, re.DOTALL)
        return tuple(Column(name, kind) for name, kind in literal_eval(found[1]).items()) if found else ()

    @cached_property
    def template(self) -> Template:
        return _JINJA.from_string(self.text)


@cache
def queries() -> dict[str, Query]:
    """Every query by name. An installed package also holds the dbt project, under `_shipped`, which is left out."""
    found: dict[str, Query] = {}
    for file in _PACKAGE.glob("[a-z]*/**/*.sql"):
        if file.stem in found:
            raise ValueError(f"Two files are named {file.name}.")
        found[file.stem] = Query(file.read_text(encoding="utf-8"))
    return found


def compile_queries() -> list[Template]:
    """Compile every query now, and not at its first use."""
    return [query.template for query in queries().values()]


def is_intermediate(name: str) -> bool:
    """Whether the name is that of a query whose rows are not stored in the lake."""
    return name in queries() and not name.startswith(("mart_", "state_", "dim_"))


def as_one_query(name: str, **variables: Any) -> str:
    """Render a spanning mart's query for the warehouse, with the intermediates that it reads as its first steps."""
    steps: dict[str, str] = {}

    def ref(other: str, first: date | None = None, last: date | None = None) -> str:
        if not is_intermediate(other):
            days = f"metric_date between {literal(first)} and {literal(last)}" if first else "true"
            return f"(select * from {other} where {days})"
        if other not in steps:
            steps[other] = queries()[other].template.render(variables, ref=ref)
        return other

    query = queries()[name].template.render(variables, ref=ref)
    return f"with {', '.join(f'{step} as ({text})' for step, text in steps.items())} select * from ({query})"


def upstream(names: Iterable[str], stop_at: Collection[str] = ()) -> set[str]:
    """The names, and all that the intermediates among them read, directly or not."""
    found = set(names)
    for name in [name for name in found if is_intermediate(name) and name not in stop_at]:
        found |= upstream(queries()[name].reads, stop_at)
    return found
