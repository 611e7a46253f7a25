"""Every mart, in the order in which they are built."""

from importlib import import_module

from serpmart.config import Settings
from serpmart.fact_tables import fact_tables
from serpmart.metrics.custom import refuse_taken_names
from serpmart.metrics.mart import DailyMart, Mart
from serpmart.tables import Table

# Modules of `serpmart.metrics`, each with `marts(settings) -> list[Mart]`. A mart can read those before it.
_MODULES = (
    "user_days",
    "search_daily",
    "actions",
    "dimension",
    # Click ranking and offline evaluation
    "click_ranking",
    "offline",
    "predictions",
    "click_judgments",
    # What was shown, which the query and merchandising marts both read
    "item_daily",
    # Breakdowns, periods and retention
    "query_daily",
    "segment_daily",
    "search_period",
    "retention_daily",
    # Merchandising and system health
    "exposure_daily",
    "attribute_daily",
    "system_daily",
    # Experiments
    "experiments",
    # Alerts and the work list
    "alerts",
    "opportunity",
)


def all_marts(settings: Settings) -> list[Mart]:
    marts = [mart for name in _MODULES for mart in import_module(f"serpmart.metrics.{name}").marts(settings)]
    if settings.metrics:
        refuse_taken_names(settings, [fact_tables()["fct_search"], *(mart.table for mart in marts)])
    return marts


def all_tables(settings: Settings) -> dict[str, Table]:
    """The facts and the marts, by name."""
    return fact_tables() | {mart.table.name: mart.table for mart in all_marts(settings)}


def daily_tables(settings: Settings) -> list[Table]:
    return [mart.table for mart in all_marts(settings) if isinstance(mart, DailyMart)]
