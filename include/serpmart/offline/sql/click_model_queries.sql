{{ config(materialized='table') }}
-- The commonest queries of each day and surface.
-- Each gets a number, because impressions are grouped much faster by one number than by three columns.
with volumes as (
    select search_date, surface, query, count(*) as pages, min(serp_id) as query_no
    from {{ ref('ranked_pages') }}
    where query is not null and shown_items > 0
    group by search_date, surface, query
),

ordered as (
    select *, row_number() over (partition by search_date, surface order by pages desc, query asc) as place
    from volumes
)

select search_date, surface, query, query_no from ordered
where place <= {{ settings.offline.click_queries }}
