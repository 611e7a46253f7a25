{{ config(materialized='table') }}
-- Counted impressions that came into view, by day, surface and item.
select search_date, surface, item_id, count(*) as viewed_impressions
from {{ ref('fct_impression') }}
where is_viewed and is_counted
group by search_date, surface, item_id
