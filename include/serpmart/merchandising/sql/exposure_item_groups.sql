{{ config(materialized='table') }}
-- A day and surface's items, grouped by their impressions and clicks.
select
    seen.metric_date,
    surface,
    is_live,
    impressions,
    seen.clicks,
    count(*) as items,
    sum(log2(day_items.clicks + 1)) as log_clicks
from {{ ref('mart_item_daily') }} as seen
inner join {{ ref('exposure_day_items') }} as day_items
    on seen.metric_date = day_items.metric_date and seen.item_id = day_items.item_id
group by seen.metric_date, surface, is_live, impressions, seen.clicks
