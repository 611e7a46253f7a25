"""`mart_seed_daily` and `mart_filter_daily`: searches by the item that they recommend for, and by filter."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from serpmart.base.tables import METRIC_DATE, NO_VALUE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, DayContext, Mart, sql_mart
from serpmart.metrics.registry import BUILT_IN, count, ratio, search_metrics

_RARE = "(rare)"
_SHARED = {metric.name: metric for metric in BUILT_IN}
_METRICS = [
    _SHARED[name]
    for name in (
        *("searches", "zero_hit_searches", "known_hit_searches", "zero_hit_rate", "clicked_searches", "ctr"),
        *("converted_searches", "cvr", "revenue"),
    )
]

SEED_DAILY = Table(
    "mart_seed_daily",
    "Recommendations by day, surface and the item that they were made for.",
    (METRIC_DATE, SURFACE, Column("seed_item_id", "string", "That item."), *_METRICS),
    key=("metric_date", "surface", "seed_item_id"),
    is_partitioned=True,
)

# fmt: off
FILTER_DAILY = Table(
    "mart_filter_daily",
    "Searches by day, surface and filter. A search with several filters counts under each filter_name. "
    f"A name or value that only one user chose that day is {_RARE}, as it may be personal.",
    (
        METRIC_DATE,
        SURFACE,
        Column("filter_name", "string", "A key of the JSON in `filters`, or the name in a `name=value` part."),
        Column("filter_value", "string", f"Its value, or {NO_VALUE}. Several chosen values have | between them."),
        *_METRICS,
        count("surface_searches", name_en="All searches", name_ja="全検索数", per_search="1", is_additive=False,
              description="All of the surface's searches that day, on each filter's row."),
        ratio("filter_rate", name_en="Filter use rate", name_ja="絞り込み利用率", numerator="searches",
              denominator="surface_searches", description="Searches with the filter ÷ all searches."),
    ),
    key=("metric_date", "surface", "filter_name", "filter_value"),
    is_partitioned=True,
)
# fmt: on


def marts(settings: Settings) -> list[Mart]:
    own = [metric for metric in search_metrics(settings) if metric.family == "custom"]
    seeds, filters = (replace(table, columns=(*table.columns, *own)) for table in (SEED_DAILY, FILTER_DAILY))
    return [sql_mart(seeds), DailyMart(filters, partial(_filter_daily, filters), reads=[filters.name, "used_filters"])]


def _filter_daily(table: Table, context: DayContext) -> str | None:
    import pandas as pd

    texts = context.engine.frame(context.sql("used_filters")).filters
    parts = [(text, *part) for text in texts for part in split_filters(text).items()]
    if not parts:
        return None
    context.engine.put("filter_parts", pd.DataFrame(parts, columns=["filters", "filter_name", "filter_value"]))
    return context.sql(table.name, table=table, rare=_RARE)


def split_filters(text: str) -> dict[str, str]:
    """Each filter's name and value, from a JSON object, a JSON list or parts with & between them.

    A part with nothing after its = is left out, as a form sends its empty fields too.
    """
    filters: object = [unquote(part) for part in text.split("&")]
    with suppress(ValueError, RecursionError):
        if text.startswith(("{", "[")):
            filters = json.loads(text)
    if not isinstance(filters, dict):
        chosen = defaultdict(list)
        for part in _texts(filters):
            name, sign, value = part.partition("=" if "=" in part else ":") if part[:1] not in "{[" else (part, "", "")
            if value or (name and not sign):
                chosen[name].append(value)
        filters = chosen
    return {name: "|".join(_texts(value)) or NO_VALUE for name, value in filters.items()}


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [one if isinstance(one, str) else json.dumps(one, ensure_ascii=False) for one in values]
