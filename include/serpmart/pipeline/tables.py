"""Every table in the lake."""

from serpmart.audit import QUALITY_TABLE
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.config import Settings
from serpmart.pipeline.catalog import all_tables

DAY_STATUS = Table(
    "mart_day_status",
    "One row for each day that has been built.",
    (
        METRIC_DATE,
        Column("status", "string", "published, or blocked by its audit. A blocked day's tables stay as they were."),
        Column("is_final", "boolean", "Searches and events both run past the day's end plus the attribution window."),
        Column("reason", "string", "Why it is blocked."),
    ),
    key=("metric_date",),
)


def lake_tables(settings: Settings) -> dict[str, Table]:
    built = {name: table for name, table in all_tables(settings).items() if not name.startswith("run_")}
    return built | {table.name: table for table in (QUALITY_TABLE, DAY_STATUS)}
