{{ config(materialized='table') }}
-- The days and surfaces whose lists hold something other than item ids. The facts have no clicked_impressions there.
select search_date, surface
from {{ ref('fct_search') }}
where clicks is not null and impressions is not null
group by search_date, surface
having count(clicked_impressions) = 0
