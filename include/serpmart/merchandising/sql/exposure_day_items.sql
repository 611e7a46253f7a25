{{ config(materialized='table') }}
-- Each item that was shown or had an event on a day: its clicks on all surfaces, and whether it was in the catalogue.
with seen as (
    select metric_date, item_id, coalesce(sum(clicks), 0) as clicks
    from {{ ref('mart_item_daily') }}
    group by metric_date, item_id
)

select seen.metric_date, seen.item_id, clicks, count(items.item_id) > 0 as is_live
from seen
inner join {{ ref('day_bounds') }} using (metric_date)
left join {{ ref('ref_items') }} as items
    on seen.item_id = items.item_id and valid_from_us < end_us and valid_to_us > start_us
group by seen.metric_date, seen.item_id, clicks
