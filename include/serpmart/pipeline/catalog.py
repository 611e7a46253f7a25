"""The list of all marts."""

from importlib import import_module

from serpmart.base.tables import Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, Mart
from serpmart.metrics.custom import refuse_taken_names
from serpmart.storage.fact_tables import fact_tables

# Modules, each with `marts(settings) -> list[Mart]`. The docs and `dim_metric` list the marts in this order.
# The order in which they are built follows from what they read.
_MODULES = (
    "service.search_daily",
    "service.actions",
    "pipeline.dimension",
    "service.click_ranking",
    "offline.daily_scores",
    "offline.predictions",
    "offline.click_judgments",
    "merchandising.item_daily",
    "merchandising.catalogue",
    "service.query_daily",
    "merchandising.item_kinds",
    "service.segment_daily",
    "service.search_groups",
    "service.suggestions",
    "service.search_period",
    "service.retention_daily",
    "service.waterfall",
    "merchandising.exposure_daily",
    "merchandising.attribute_daily",
    "system.system_daily",
    "experiments.marts.listing",
    "alerts.mart.building",
    "service.opportunity",
)


def all_marts(settings: Settings) -> list[Mart]:
    marts = [mart for name in _MODULES for mart in import_module(f"serpmart.{name}").marts(settings)]
    if settings.metrics:
        refuse_taken_names(settings, [fact_tables()["fct_search"], *(mart.table for mart in marts)])
    return marts


def all_tables(settings: Settings) -> dict[str, Table]:
    """The facts and the marts, by name."""
    return fact_tables() | {mart.table.name: mart.table for mart in all_marts(settings)}


def daily_tables(settings: Settings) -> list[Table]:
    return [mart.table for mart in all_marts(settings) if isinstance(mart, DailyMart)]
