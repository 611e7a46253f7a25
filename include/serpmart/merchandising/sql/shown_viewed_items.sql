{{ config(materialized='stored', columns={
    'search_date': 'date', 'surface': 'string', 'item_id': 'string', 'viewed_impressions': 'bigint'
}) }}
-- Counted impressions that came into view, by day, surface and item.
select search_date, surface, item_id, count(*) as viewed_impressions
from {{ ref('fct_impression') }}
where is_viewed and is_counted
group by search_date, surface, item_id
