{{ config(materialized='stored', columns={
    'search_date': 'date', 'surface': 'string', 'position': 'int', 'impressions': 'bigint',
    'viewed_impressions': 'bigint'
}) }}
-- Counted impressions by day, surface and position.
select
    search_date,
    surface,
    position,
    count(*) as impressions,
    count(case when is_viewed then 1 end) as viewed_impressions
from {{ ref('fct_impression') }}
where is_counted
group by search_date, surface, position
