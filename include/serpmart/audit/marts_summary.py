"""`marts_by_day`: each day's marts against their declarations, the facts, the catalogue and the blocklist."""

from collections.abc import Sequence

from serpmart.audit import declared
from serpmart.audit.item_matches import MATCH_COLUMNS, add_item_matches
from serpmart.audit.summary import Summary
from serpmart.base.tables import METRIC_DATE, Column, Table
from serpmart.config import Settings

MARTS_BY_DAY = Table(
    "marts_by_day",
    "A day's marts in one row.",
    (
        METRIC_DATE,
        *declared.KEY_COLUMNS,
        *declared.VALUE_COLUMNS,
        Column("mart_count_gap", "bigint", "By how much the marts' totals differ from the facts'."),
        Column("mart_count_gap_in", "string", "The totals that differ."),
        *MATCH_COLUMNS,
    ),
)

_FACT_TOTALS = (
    "select search_date as metric_date, count(*) as searches from fct_search group by search_date",
    """select search_date as metric_date, sum(shown_items) as impressions
    from fct_serp where is_counted group by search_date""",
    """select metric_date, count(*) as item_views
    from fct_interaction where is_counted and kind = 'click' group by metric_date""",
    "select metric_date, count(*) as conversions from fct_conversion where is_counted group by metric_date",
)

# The marts that hold each counted search once, and the rows that do so.
_COMPLETE_MARTS = {
    "mart_search_daily": "true",
    "mart_query_daily": "true",
    "mart_segment_daily": "segment_name = 'query_band'",
}
_TOTALS = ("searches", "impressions", "item_views", "conversions")


def add_mart_figures(summary: Summary, tables: Sequence[Table], filled: Sequence[Table], settings: Settings) -> None:
    """Fill the summary from the daily marts. `filled` are those of `tables` that have rows."""
    for table in filled:
        if table.key:
            declared.note_repeated_keys(summary, table)
        declared.note_faults(summary, table, declared.null_keys(table) + declared.odd_values(table))
    for query in _FACT_TOTALS:
        summary.add(query)
    for table in tables:
        if rows := _COMPLETE_MARTS.get(table.name):
            sums = ", ".join(f"sum({total}) as {table.name}_{total}" for total in _TOTALS)
            summary.add(f"select metric_date, {sums} from {table.name} where {rows} group by metric_date")
            pairs = {
                (f"{table.name}.{total} against the facts", f"{table.name}.{total} とファクト"): (
                    f"{table.name}_{total}",
                    total,
                )
                for total in _TOTALS
            }
            summary.reconcile("mart_count_gap", pairs)
    if any(table.name == "mart_item_daily" for table in filled):
        add_item_matches(summary, settings)
