{{ config(materialized='table') }}
-- Impressions by query and item.
with lists as (
    select serp_id, query_number, pages
    from {{ ref('shown_lists') }}
    inner join {{ ref('shown_queries') }} using (search_date, surface, query)
)

select query_number, item_id, sum(pages) as impressions, sum(pages * position) as position_sum
from {{ ref('fct_impression') }}
inner join lists using (serp_id)
group by query_number, item_id
