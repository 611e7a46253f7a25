{{ config(materialized='table') }}
-- Pages with the same query and list are grouped, and weighted by their count. A page that is not counted adds 0.
-- Counts are doubles, which are exact at this size and are summed much faster than 128-bit integers.
select
    search_date,
    surface,
    coalesce(query, '') as query,
    min(serp_id) as serp_id,
    cast(count(case when is_counted then 1 end) as double) as pages
from {{ ref('fct_serp') }}
where shown_items > 0
group by search_date, surface, coalesce(query, ''), start_position, coalesce(list_key, serp_id)
