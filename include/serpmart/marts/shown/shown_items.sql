{{ config(materialized='stored', columns={
    'search_date': 'date', 'surface': 'string', 'item_id': 'string', 'impressions': 'bigint',
    'position_sum': 'bigint'
}) }}
-- Impressions by day, surface and item. An item has 0 if only pages that are not counted showed it.
select
    search_date,
    surface,
    item_id,
    -- Doubles are exact at this size, and are summed much faster than 128-bit integers.
    sum(cast(is_counted as double)) as impressions,
    sum(cast(is_counted as double) * position) as position_sum
from {{ ref('fct_impression') }}
group by search_date, surface, item_id
