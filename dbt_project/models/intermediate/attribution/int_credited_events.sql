{{ config(materialized='view') }}

select
    {{ as_date('events.local_day') }} as built_date,
    events.*,
    {{ key_of('events.user_id') }} as user_key,
    coalesce(events.named_serp_id, touched.serp_id, shown.serp_id) as serp_id,
    case
        when events.named_serp_id is not null then events.named_serp_us
        else coalesce(touched.serp_us, shown.serp_us, events.at_us)
    end as page_us,
    case
        when events.named_serp_id is not null then 'search_id'
        when touched.serp_id is not null then 'last_touch'
        when shown.serp_id is not null then 'shown'
    end as attribution
from {{ ref('int_search_id_credits') }} as events
left join {{ ref('int_last_touch_credits') }} as touched on events.event_key = touched.event_key
left join {{ ref('int_shown_credits') }} as shown on events.event_key = shown.event_key
where {{ is_built('events.local_day') }}
