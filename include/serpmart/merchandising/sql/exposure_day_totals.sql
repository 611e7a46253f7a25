{{ config(materialized='table') }}
-- Each day's items and clicks. live_items is NULL without a catalogue.
with live as (
    select metric_date, count(*) as live_items from {{ ref('day_catalogue') }}
    group by metric_date
),

seen as (
    select metric_date, count(*) filter (where not is_live) as other_items, sum(clicks) as clicks
    from {{ ref('exposure_day_items') }}
    group by metric_date
)

select metric_date, live_items, coalesce(live_items, 0) + other_items as known_items, clicks
from live
full join seen using (metric_date)
