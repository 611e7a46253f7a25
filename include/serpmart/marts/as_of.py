"""The catalogue as the marts meet it: by day, and as of the moment at which a page was served."""

from serpmart.base.days import day_end, day_start
from serpmart.engines.sql import literal
from serpmart.marts.mart import DayContext, once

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


@once
def name_day_catalogue(context: DayContext) -> None:
    """Name `day_catalogue`: each item that was live at some time in each day, in its last version of that day."""
    # Only an item with a version that ends early can have another.
    context.engine.cache(
        "next_versions",
        """select item_id, valid_from_us,
            lead(valid_from_us) over (partition by item_id order by valid_from_us) as next_us
        from ref_items
        where item_id in (
            select item_id from ref_items where valid_to_us < (select max(valid_to_us) from ref_items)
        )""",
    )
    context.engine.view(
        "day_catalogue",
        f"""select days.*, items.*
        from (select * from ref_items left join next_versions using (item_id, valid_from_us)) as items
        join ({day_bounds(context)}) as days
            on valid_from_us < end_us and valid_to_us > start_us and coalesce(next_us, end_us) >= end_us""",
    )


def holds(version: str, moment: str) -> str:
    return f"{moment} >= {version}.valid_from_us and {moment} < {version}.valid_to_us"


@once
def name_steady_and_changing(context: DayContext) -> None:
    """Split each day's catalogue, so that only the few items that changed need their time of serving.

    `steady_items` has the one version of each item that held for all of the day's pages. `changing_items` has the
    other items that held for some of them, and `changing_impressions` their counted impressions, as served.
    """
    engine = context.engine
    engine.cache(
        "serving_spans",
        """select search_date, unix_micros(min(searched_at)) as first_us, unix_micros(max(searched_at)) as last_us
        from fct_serp group by search_date""",
    )
    met = "from ref_items as items join serving_spans on valid_from_us <= last_us and valid_to_us > first_us"
    is_steady = "valid_from_us <= first_us and valid_to_us > last_us"
    engine.view("steady_items", f"select search_date, items.* {met} where {is_steady}")
    engine.cache("changing_items", f"select distinct search_date, item_id {met} where not ({is_steady})")
    is_any = str(has_rows(context, "select * from changing_items")).lower()
    shown = f"select search_date, surface, serp_id, item_id from fct_impression where is_counted and {is_any}"
    engine.cache("changing_impressions", as_served(shown))


def as_served(rows: str) -> str:
    """The rows of changing items, with their page's query and the version that held as it was served, if any."""
    return f"""
        select met.*, serps.query, items.valid_from_us as version_us
        from ({rows}) as met
        join changing_items as changing on changing.search_date = met.search_date and changing.item_id = met.item_id
        join ({SERVED}) as serps on serps.serp_id = met.serp_id
        left join ref_items as items on items.item_id = met.item_id and {holds("items", "serps.served_us")}"""
