"""Each mart as a Superset dataset, whose metrics stay right over any choice of rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from serpmart.base.tables import Column, Metric, Table, Unit
from serpmart.config import Settings
from serpmart.engines.sql import identifier
from serpmart.merchandising.catalogue import DIM_ITEM
from serpmart.merchandising.item_daily import ITEM_DAILY, QUERY_ITEM_DAILY
from serpmart.offline.tables import OFFLINE_DAILY
from serpmart.phrases import Phrases
from serpmart.pipeline.catalog import all_tables

_FORMATS: dict[Unit, str] = {"ratio": ".2%", "score": ".4f", "position": ".2f", "count": ",.2~f", "money": ",.2~f"}
# Their days are cumulative, so each is also offered with only its latest row.
_CUMULATIVE = (
    "mart_experiment_daily",
    "mart_experiment_segment_daily",
    "mart_experiment_decision_daily",
    "mart_interleaving_daily",
)
_OF_ITEMS = (ITEM_DAILY, QUERY_ITEM_DAILY)


@dataclass(frozen=True)
class Dataset:
    name: str
    table: Table
    sql: str | None = None


def datasets(settings: Settings) -> dict[str, Dataset]:
    tables = {name: table for name, table in all_tables(settings).items() if name.startswith("mart_")}
    found = [Dataset(name, table) for name, table in tables.items()]
    for name in _CUMULATIVE:
        keys = ", ".join(identifier(key) for key in tables[name].key if key != "metric_date")
        source = f"{identifier(settings.publish.postgres.schema_name)}.{name}"
        latest = f"select distinct on ({keys}) * from {source} order by {keys}, metric_date desc"
        found.append(Dataset(name.replace("_daily", "_latest"), tables[name], latest))
    found += [Dataset(DIM_ITEM.name, DIM_ITEM), *(_with_titles(settings, table) for table in _OF_ITEMS)]
    return {dataset.name: dataset for dataset in found}


def _with_titles(settings: Settings, table: Table) -> Dataset:
    """A mart of items, with each item's title and attributes. An item without a title is named by its id."""
    schema = identifier(settings.publish.postgres.schema_name)
    added = [column for column in DIM_ITEM.columns if column.name in ("title", "category", "brand", "seller")]
    sql = f"""select counts.*, coalesce(title, item_id) as title, category, brand, seller
from {schema}.{table.name} as counts left join {schema}.{DIM_ITEM.name} using (item_id)"""
    return Dataset(table.name.replace("_daily", "_titled"), replace(table, columns=(*table.columns, *added)), sql)


def metrics(table: Table) -> dict[str, Metric]:
    return {column.name: column for column in table.columns if isinstance(column, Metric)} | _offline_means(table)


def number_format(metric: Metric) -> str:
    return _FORMATS.get(metric.unit, ",.1f")


def describe(dataset: Dataset, say: Phrases) -> dict[str, Any]:
    """The dataset as Superset stores it. Rates are left out of the columns, so that nobody can average them."""
    table, measured = dataset.table, metrics(dataset.table)
    columns = [
        {
            "column_name": column.name,
            "type": "TEXT" if column.type == "string" else column.type.upper(),
            "description": column.description,
            "is_dttm": _is_time(column),
            "groupby": True,
            "filterable": True,
        }
        for column in table.columns
        if not (column.name in measured and measured[column.name].numerator)
    ]
    saved = [
        {
            "metric_name": name,
            "verbose_name": say.label(metric),
            "description": metric.description,
            "expression": expression(metric, table),
            "d3format": number_format(metric),
        }
        for name, metric in measured.items()
    ]
    return {
        "table_name": dataset.name,
        "description": table.description,
        "sql": dataset.sql,
        "main_dttm_col": table.day_column,
        "columns": columns,
        "metrics": saved,
    }


def expression(metric: Metric, table: Table) -> str:
    """The metric's SQL over any rows. It is NULL where it can't be summed, such as distinct users over several days."""
    if metric.numerator and metric.denominator:
        rate = _ratio(metric.numerator, metric.denominator)
        below = metrics(table).get(metric.denominator)
        if below and below.is_additive:
            return rate
        # Such a denominator is repeated in a day's rows, or counts one thing in several of them.
        times = [column.name for column in table.columns if column.name in table.key and _is_time(column)]
        return f"case when count(*) = count(distinct {identifier(times[-1])}) then {rate} end"
    if metric.root_of:
        return f"sqrt({_ratio(*metric.root_of)})"
    column = identifier(metric.name)
    return f"sum({column})" if metric.is_additive else f"case when count(*) = 1 then max({column}) end"


def _is_time(column: Column) -> bool:
    return column.type in ("date", "timestamp")


def _ratio(numerator: str, denominator: str) -> str:
    """The SQL for a ratio of sums. Rows whose numerator is unknown are left out of both sums."""
    above, below = identifier(numerator), identifier(denominator)
    return f"cast(sum({above}) as double precision) / nullif(sum(case when {above} is not null then {below} end), 0)"


def _offline_means(table: Table) -> dict[str, Metric]:
    """The saved metrics of mart_offline_daily, which has its metrics in rows and not in columns."""
    if table is not OFFLINE_DAILY:
        return {}
    mean = partial(Metric, type="double", family="offline")
    # fmt: off
    means = (
        mean("value", description="The mean over judged queries and days.", name_en="Offline score",
             name_ja="オフライン評価", unit="score", numerator="value_sum", denominator="queries"),
        mean("judged_share", description="The share of the listed items that have a judgment.", name_en="Judged share",
             name_ja="判定済み率", unit="ratio", numerator="judged_share_sum", denominator="answered_queries"),
    )
    # fmt: on
    return {metric.name: metric for metric in means}
