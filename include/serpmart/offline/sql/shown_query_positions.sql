{{ config(materialized='table') }}
-- Impressions by query, item and position. It depends on no event and no user.
with cells as (
    select pages.query_no, shown.item_id, shown."position", count(*) as impressions
    from {{ ref('fct_impression') }} as shown
    inner join {{ ref('click_model_pages') }} as pages using (serp_id)
    where shown."position" <= {{ deepest_position }} and shown.item_id is not null
    group by pages.query_no, shown.item_id, shown."position"
)

select queries.search_date, queries.surface, queries.query, cells.item_id, cells."position", cells.impressions
from cells
inner join {{ ref('click_model_queries') }} as queries using (query_no)
