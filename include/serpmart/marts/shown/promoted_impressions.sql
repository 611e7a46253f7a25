{{ config(materialized='table') }}
-- The counted impressions that are not organic, such as ads.
select search_date, surface, serp_id, position, item_kind
from {{ ref('fct_impression') }}
where is_counted and item_kind <> 'organic'
