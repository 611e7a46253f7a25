{{ config(materialized='stored', columns={
    'search_date': 'date', 'surface': 'string', 'item_id': 'string', 'impressions': 'bigint',
    'position_sum': 'bigint'
}) }}
-- Impressions by day, surface and item. An item has 0 if only pages that are not counted showed it.
select search_date, surface, item_id, sum(impressions) as impressions, sum(position_sum) as position_sum
from {{ ref('shown_pairs') }}
inner join {{ ref('shown_queries') }} using (query_number)
group by search_date, surface, item_id
