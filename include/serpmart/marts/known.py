"""The days and surfaces on which it is unknown which items were shown."""

# The facts mark where clicked items are almost never in their lists. The lists then hold something other than item ids.
UNKNOWN_ITEMS = """
    select search_date, surface from fct_search
    where clicks is not null and impressions is not null
    group by search_date, surface
    having count(clicked_impressions) = 0"""
