"""`mart_query_opportunity`: the queries to fix first, and what each fix is expected to gain."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from serpmart.base.tables import SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, Restated, SpanContext, SpanningMart

WINDOW_DAYS = 7
MOST_QUERIES = 200
# A query has a problem only if its clicks differ from the expected number by this many standard errors.
_STANDARD_ERRORS = 3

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


def marts(settings: Settings) -> list[Mart]:
    return [SpanningMart(QUERY_OPPORTUNITY, _query_opportunity, reads=[QUERY_OPPORTUNITY.name])]


def _query_opportunity(context: SpanContext) -> Restated | None:
    published = context.published.days
    if not published:
        return Restated(None, context.engine.no_rows(QUERY_OPPORTUNITY))
    days, judged_days = published[-WINDOW_DAYS:], published[-context.settings.offline.click_days :]
    if max(context.days) < min(days[0], judged_days[0]) and set(context.days) <= set(published):
        return None
    return Restated(None, context.sql(QUERY_OPPORTUNITY.name, **variables(days, has_judgments=True)))


def variables(days: Sequence[date], has_judgments: bool) -> dict[str, Any]:
    """What the query needs to list the work of these days. Click judgments exist only for the latest days."""
    limits = {"most_queries": MOST_QUERIES, "standard_errors": _STANDARD_ERRORS}
    return {"first": days[0], "last": days[-1], "day_count": len(days), "has_judgments": has_judgments, **limits}
