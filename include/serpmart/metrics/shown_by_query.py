"""The price and category of what each query showed, for `mart_query_daily`."""

from serpmart.engines.sql import divide
from serpmart.metrics.as_of import as_served, has_rows, name_steady_and_changing
from serpmart.metrics.mart import DayContext
from serpmart.metrics.outcomes import COUNTED_IMPRESSIONS

# More than there are categories, so that a count or a query's number and a category's number fit one integer.
_SPAN = 2**24


def shown_by_query(context: DayContext) -> str:
    """By metric_date, surface and query: priced_impressions, shown_price, mean_price, top_category and its impressions.

    Prices and categories are as of serving time. Of categories shown equally often, the first by name is the top one.
    It reads mart_item_daily.
    """
    engine = context.engine
    name_steady_and_changing(context)
    # Queries and categories are numbered first: grouping every impression by one integer is far cheaper than by texts.
    engine.cache(
        "query_numbers",
        """select *, cast(row_number() over (order by search_date, surface, query) as bigint) as query_number
        from (select distinct search_date, surface, query from fct_serp where is_counted) as queries""",
    )
    engine.cache(
        "category_numbers",
        """select category, row_number() over (order by category) as category_number
        from (select distinct category from met_items where category is not null) as categories""",
    )
    engine.cache(
        "page_queries",
        """select serp_id, query_number
        from fct_serp as serps
        join query_numbers as queries on queries.search_date = serps.search_date and queries.surface = serps.surface
            and queries.query is not distinct from serps.query
        where is_counted""",
    )
    numbered = """select {}, price, coalesce(category_number, 0) as category_number
        from {} left join category_numbers using (category)"""
    engine.cache("described_items", numbered.format("search_date, item_id", "steady_items"))
    described = (
        "select serp_id, price, category_number from fct_impression join described_items using (search_date, item_id)"
    )
    if not has_rows(context, "select * from described_items where price is not null or category_number > 0"):
        described += " where false"
    if has_rows(context, "select * from changing_items"):
        changing = as_served(COUNTED_IMPRESSIONS, "items.category, items.price")
        described += " union all " + numbered.format("serp_id", f"({changing}) as changing")
    return f"""
        select search_date as metric_date, surface, query, priced_impressions, shown_price,
            {divide("shown_price", "priced_impressions")} as mean_price, category as top_category,
            cast(ceil(top / {_SPAN}) as bigint) as top_category_impressions
        from (
            select cast(floor(pair / {_SPAN}) as bigint) as query_number,
                sum(priced) as priced_impressions, sum(price) as shown_price,
                max(case when pair % {_SPAN} > 0 then impressions * {_SPAN} - pair % {_SPAN} end) as top
            from (
                select query_number * {_SPAN} + category_number as pair,
                    count(*) as impressions, count(price) as priced, sum(price) as price
                from ({described}) as described join page_queries using (serp_id)
                group by query_number * {_SPAN} + category_number
            ) as by_category
            group by floor(pair / {_SPAN})
        ) as by_query
        join query_numbers using (query_number)
        left join category_numbers on category_number = {_SPAN} - top % {_SPAN}"""
