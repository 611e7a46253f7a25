{{ config(materialized='view') }}

select
    events.*,
    coalesce(events.named_serp_id, touched.serp_id, showing.serp_id) as serp_id,
    case
        when events.named_serp_id is not null then 'search_id'
        when touched.serp_id is not null then 'last_touch'
        when showing.serp_id is not null then 'shown'
    end as attribution
from {{ ref('int_events') }} as events
left join {{ ref('int_touched_pages') }} as touched on events.event_key = touched.event_key
left join {{ ref('int_showing_pages') }} as showing on events.event_key = showing.event_key
