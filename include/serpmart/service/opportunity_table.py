"""The columns of `mart_query_opportunity`."""

from serpmart.base.tables import SURFACE, Column, Table

QUERY_OPPORTUNITY = Table(
    "mart_query_opportunity",
    "The queries most worth fixing, over the latest days. Each is listed once, with its costliest problem.",
    (
        Column("metric_date", "date", "The last day that was used."),
        Column("first_date", "date", "The first."),
        SURFACE,
        Column("query", "string", "The query as it is compared."),
        Column("priority", "int", "1 for the query to fix first: by revenue, then clicks, then searches."),
        Column("problem", "string", "zero_hit, no_click or bad_order."),
        Column("searches", "bigint", "Its searches on those days."),
        Column("zero_hit_searches", "bigint", "Those that found nothing."),
        Column("clicked_searches", "bigint", "Those with a click."),
        Column("daily_click_gain", "double", "The clicks a day that a fix should win. NULL without click events."),
        Column("daily_revenue_gain", "double", "The revenue a day that those clicks should bring."),
        Column("rewrite", "string", "What users typed next that most often led to a click."),
        Column("rewrite_searches", "bigint", "How often they typed it next."),
        Column("rewrite_clicked_searches", "bigint", "How often that search had a click."),
        Column("item_to_promote", "string", "For bad_order, the item that would gain most from a higher place."),
    ),
    key=("surface", "query"),
    day_column=None,
)
