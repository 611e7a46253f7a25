{{ config(materialized='table') }}
-- Counted pages with the same query and list are grouped, and weighted by their count.
-- Counts are doubles, which are exact at this size and are summed much faster than 128-bit integers.
select
    search_date,
    surface,
    coalesce(query, '') as query,
    min(serp_id) as serp_id,
    cast(count(*) as double) as pages
from {{ ref('fct_serp') }}
where is_counted and shown_items > 0
group by search_date, surface, coalesce(query, ''), start_position, coalesce(list_key, serp_id)
