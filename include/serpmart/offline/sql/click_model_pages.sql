{{ config(materialized='table') }}
-- The pages that the click model learns from.
select pages.serp_id, queries.query_no
from {{ ref('ranked_pages') }} as pages
inner join {{ ref('click_model_queries') }} as queries using (search_date, surface, query)
where pages.shown_items > 0
