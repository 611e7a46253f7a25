{{ config(materialized='view') }}

with zero_based as (
    {{ zero_based_groups(ref('stg_events')) }}
    union
    {{ zero_based_groups(ref('stg_impressions')) }}
)

select
    {{ as_date('events.local_day') }} as built_date,
    events.local_day,
    events.at_us,
    events.event_key,
    events.event_id,
    events.type,
    events.kind,
    case events.kind when 'click' then 1 when 'action' then 2 when 'conversion' then 3 else 4 end as kind_order,
    events.user_id,
    events.client_id,
    events.session_id,
    events.search_id,
    events.item_id,
    events.position + cast(zero_based.local_day is not null as int) as position,
    events.dwell_ms,
    events.order_id,
    events.order_key,
    events.line_id,
    events.quantity,
    events.revenue * coalesce({{ exchange_rate('events.currency') }}, 1) as revenue,
    case
        when {{ exchange_rate('events.currency') }} is null then events.currency else {{ quoted(var('currency')) }}
    end as currency
from {{ ref('stg_events') }} as events
anti join {{ ref('int_repeated_events') }} as repeats on events.row_id = repeats.row_id
left join zero_based
    on events.position_group = zero_based.position_group and events.local_day = zero_based.local_day
where {{ is_built('events.local_day') }} and {{ logged_near_built() }}
