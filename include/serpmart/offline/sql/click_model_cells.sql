{{ config(materialized='table') }}
-- Impressions and clicks by query, item and position, over the days from `first` to `last`.
select
    surface,
    query,
    item_id,
    "position",
    cast(sum(impressions) as bigint) as impressions,
    cast(coalesce(sum(clicks), 0) as bigint) as clicks
from {{ ref('state_click_counts', first=first, last=last) }}
group by surface, query, item_id, "position"
