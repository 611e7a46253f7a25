"""The catalogue as the marts meet it: by day, and as of the moment at which a page was served."""

from serpmart.base.days import day_end, day_start
from serpmart.engines.sql import literal
from serpmart.marts.mart import DayContext

SERVED = (
    "select serp_id, first_serp_id, coalesce(query, '') as query, unix_micros(searched_at) as served_us from fct_serp"
)


def day_bounds(context: DayContext) -> str:
    """Each day with its start_us and end_us, which are 23 or 25 hours apart where the clocks change."""
    zone = context.settings.zone
    rows = ", ".join(f"({literal(day)}, {day_start(day, zone)}, {day_end(day, zone)})" for day in context.days)
    return f"select * from (values {rows}) as bounds (metric_date, start_us, end_us)"


def has_rows(context: DayContext, query: str) -> bool:
    return not context.engine.frame(f"select 1 as found from ({query}) as probed limit 1").empty


def name_day_catalogue(context: DayContext) -> None:
    context.ref("day_catalogue")


def holds(version: str, moment: str) -> str:
    return f"{moment} >= {version}.valid_from_us and {moment} < {version}.valid_to_us"


def name_steady_and_changing(context: DayContext) -> None:
    context.ref("steady_items")
    context.ref("changing_impressions")


def as_served(rows: str) -> str:
    """The rows of changing items, with their page's query and the version that held as it was served, if any."""
    return f"""
        select met.*, serps.query, items.valid_from_us as version_us
        from ({rows}) as met
        join changing_items as changing on changing.search_date = met.search_date and changing.item_id = met.item_id
        join ({SERVED}) as serps on serps.serp_id = met.serp_id
        left join ref_items as items on items.item_id = met.item_id and {holds("items", "serps.served_us")}"""
