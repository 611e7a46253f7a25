"""The price and category of what each query showed, for `mart_query_daily`."""

from serpmart.engines.sql import divide
from serpmart.marts.as_of import name_steady_and_changing
from serpmart.marts.mart import DayContext
from serpmart.marts.shown import name_shown

# More than there are categories, so that a count and a category's number fit one integer.
_SPAN = 2**24
_DESCRIBED = """
    select query_number, impressions, price, category_number
    from shown_pairs join shown_queries using (query_number)
    join (select * from steady_items left join category_numbers using (category)) as items using (search_date, item_id)
    where impressions > 0
    union all
    select query_number, 1, price, category_number
    from changing_impressions as shown join shown_queries using (search_date, surface, query)
    join ref_items as items on items.item_id = shown.item_id and items.valid_from_us = shown.version_us
    left join category_numbers using (category)"""


def shown_by_query(context: DayContext) -> str:
    """By metric_date, surface and query: priced_impressions, shown_price, mean_price, top_category and its impressions.

    Prices and categories are as of serving time. Of categories shown equally often, the first by name is the top one.
    """
    name_shown(context)
    name_steady_and_changing(context)
    context.engine.cache(
        "category_numbers",
        """select category, cast(row_number() over (order by category) as int) as category_number
        from (select distinct category from ref_items where category is not null) as categories""",
    )
    context.engine.cache(
        "query_offers",
        f"""select query_number, sum(priced) as priced_impressions, sum(price) as shown_price,
            max(cast(impressions as bigint) * {_SPAN} - category_number) as top
        from (
            select query_number, category_number, sum(impressions) as impressions,
                sum(case when price is null then 0 else impressions end) as priced, sum(impressions * price) as price
            from ({_DESCRIBED}) as described group by query_number, category_number
        ) as by_category
        group by query_number""",
    )
    context.engine.drop("shown_pairs")
    return f"""
        select search_date as metric_date, surface, query, priced_impressions, shown_price,
            {divide("shown_price", "priced_impressions")} as mean_price, category as top_category,
            cast(ceil(top / {_SPAN}) as bigint) as top_category_impressions
        from query_offers
        join shown_queries using (query_number)
        left join category_numbers on category_number = {_SPAN} - top % {_SPAN}"""
