{{ config(materialized='view') }}

with pages_found as (
    select
        events.event_key,
        events.event_id,
        events.type,
        events.kind,
        events.kind_order,
        events.at_us,
        events.local_day,
        events.user_id,
        events.search_id,
        events.item_id,
        events.parent_item_id,
        events.position,
        events.dwell_ms,
        events.order_id,
        events.quantity,
        events.revenue,
        coalesce(named.serp_id, touched.serp_id, showing.serp_id) as serp_id,
        case
            when named.serp_id is not null then 'search_id'
            when touched.serp_id is not null then 'last_touch'
            when showing.serp_id is not null then 'shown'
        end as attribution,
        events.at_us - named.serp_us as since_serp_us
    from {{ ref('int_events') }} as events
    left join {{ ref('int_named_pages') }} as named on events.event_key = named.event_key
    left join {{ ref('int_touched_pages') }} as touched on events.event_key = touched.event_key
    left join {{ ref('int_showing_pages') }} as showing on events.event_key = showing.event_key
)

select
    pages_found.event_key,
    pages_found.event_id,
    pages_found.type,
    pages_found.kind,
    pages_found.kind_order,
    pages_found.at_us,
    pages_found.local_day,
    coalesce(pages_found.user_id, pages.user_id) as user_id,
    pages_found.search_id,
    pages_found.item_id,
    pages_found.parent_item_id,
    pages_found.position,
    pages_found.dwell_ms,
    pages_found.order_id,
    pages_found.quantity,
    pages_found.revenue,
    pages_found.serp_id,
    pages_found.attribution,
    pages_found.since_serp_us
from pages_found
left join {{ ref('int_pages') }} as pages
    on case when pages_found.user_id is null then pages_found.serp_id end = pages.serp_id
