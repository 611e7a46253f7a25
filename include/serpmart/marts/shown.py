"""What each query showed: the one full pass over the impressions."""

from serpmart.marts.mart import DayContext, once
from serpmart.marts.outcomes import name_known


@once
def name_shown(context: DayContext) -> None:
    """Name three relations. Pages that aren't counted add 0 to them, so their items are still there.

    Days and surfaces whose items are unknown are left out.

    `shown_queries`: a query_number for each search_date, surface and query.
    `shown_pairs`: impressions and position_sum by query_number and item_id.
    `shown_items`: the same by search_date, surface and item_id.
    """
    engine = context.engine
    name_known(context)
    # A query mostly shows the same list again, so one page stands for all its like.
    # Counts are held as doubles, which are exact this far and summed much faster than 128-bit integers.
    engine.cache(
        "shown_lists",
        """select search_date, surface, coalesce(query, '') as query, min(serp_id) as serp_id,
            cast(count(case when is_counted then 1 end) as double) as pages
        from fct_serp anti join unknown_items using (search_date, surface) where shown_items > 0
        group by search_date, surface, coalesce(query, ''), start_position, coalesce(list_key, serp_id)""",
    )
    engine.cache(
        "shown_queries",
        """select search_date, surface, query, cast(row_number() over (order by min(serp_id)) as int) as query_number
        from shown_lists group by search_date, surface, query""",
    )
    engine.cache(
        "shown_pairs",
        """select query_number, item_id, sum(pages) as impressions, sum(pages * position) as position_sum
        from fct_impression
        join (
            select serp_id, query_number, pages from shown_lists join shown_queries using (search_date, surface, query)
        ) as lists using (serp_id)
        group by query_number, item_id""",
    )
    engine.drop("shown_lists")
    engine.cache(
        "shown_items",
        """select search_date, surface, item_id, sum(impressions) as impressions, sum(position_sum) as position_sum
        from shown_pairs join shown_queries using (query_number)
        group by search_date, surface, item_id""",
    )
