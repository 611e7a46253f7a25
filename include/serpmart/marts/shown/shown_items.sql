{{ config(materialized='stored', columns={
    'search_date': 'date', 'surface': 'string', 'item_id': 'string', 'impressions': 'bigint',
    'position_sum': 'bigint'
}) }}
-- Impressions by day, surface and item. An item has 0 if only pages that are not counted showed it.
select search_date, surface, item_id, sum(pages) as impressions, sum(pages * position) as position_sum
from {{ ref('fct_impression') }}
inner join (select serp_id, pages from {{ ref('shown_lists') }}) as lists using (serp_id)
group by search_date, surface, item_id
