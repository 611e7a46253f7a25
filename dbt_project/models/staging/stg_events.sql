with timed as (
    select
        *,
        {{ logged_instant() }} as at_us
    from {{ source('workspace', 'raw_events') }}
)

select
    row_id,
    -- Exclusive or, as both engines spell it. With the instant, it doesn't matter whether a copy's time has a zone.
    (fields_key | at_us) - (fields_key & at_us) as event_key,
    fields_key,
    event_id,
    type,
    {{ event_kind() }} as kind,
    logged_us,
    at_us,
    {{ day_of('at_us') }} as local_day,
    {{ real_id('user_id') }} as user_id,
    {{ real_id('client_id') }} as client_id,
    {{ real_id('session_id') }} as session_id,
    search_id,
    item_id,
    position,
    position_group,
    dwell_ms,
    order_id,
    {{ real_id('order_id') }} as order_key,
    line_id,
    quantity,
    revenue,
    currency,
    unreadable
from timed
