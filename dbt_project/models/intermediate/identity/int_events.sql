{{ config(materialized='view') }}

select
    events.local_day,
    events.at_us,
    events.event_key,
    events.event_id,
    events.type,
    events.kind,
    events.kind_order,
    {{ resolved_user('events', 'logins.event_key is not null', 'logins.user_id') }} as user_id,
    events.search_id,
    events.item_id,
    parents.parent_item_id,
    events.position,
    events.dwell_ms,
    events.order_id,
    events.order_key,
    events.line_id,
    events.quantity,
    events.revenue,
    events.currency
from {{ ref('int_kept_events') }} as events
left join {{ ref('int_event_logins') }} as logins on events.event_key = logins.event_key
left join {{ ref('int_event_parents') }} as parents on events.event_key = parents.event_key
