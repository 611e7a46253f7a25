{% set is_near = near_built('at_us', back=['paging', 'typing', 'session_gap'], ahead=['typing', 'satisfied']) %}
{% set page_us = 'case when kind_order = 0 then at_us end' %}

with activity as {{ inlined() }} (
    select
        user_key,
        at_us,
        0 as kind_order,
        cast(null as string) as event_id,
        serp_id as row_key
    from {{ ref('int_pages') }}
    where user_key is not null
    union all
    select
        user_key,
        at_us,
        kind_order,
        event_id,
        event_key as row_key
    from {{ ref('int_credited_events') }}
    where user_key is not null
),

-- Earlier activity matters only for a session that is still open when the day starts.
open_at_midnight as (
    select user_key from activity
    where {{ near_built('at_us', back=['session_gap']) }} and not {{ near_built('at_us') }}
),

needed as (
    select * from activity
    where {{ is_near }}
    union all
    select activity.* from activity
    semi join open_at_midnight on activity.user_key = open_at_midnight.user_key
    where not {{ is_near }}
),

compared as (
    select
        user_key,
        at_us,
        kind_order,
        row_key,
        at_us - lag(at_us) over in_order as since_us,
        at_us - {{ skipping_nulls('lag', page_us) }} over in_order as since_page_us,
        ({{ skipping_nulls('lead', page_us) }} over in_order) - at_us as until_page_us,
        ({{ skipping_nulls('lead', 'case when kind_order <= 1 then at_us end') }} over in_order) - at_us as until_us
    from needed
    window in_order as (partition by user_key order by at_us, kind_order, event_id nulls last, row_key)
),

flagged as (
    select
        user_key,
        at_us,
        row_key,
        kind_order = 0 as is_serp,
        coalesce(since_us > {{ limit('session_gap') }}, true) as is_after_gap,
        kind_order = 0 and least(since_page_us, until_page_us) <= {{ limit('typing') }} as is_in_burst,
        kind_order = 1 and until_us < {{ limit('satisfied') }} and {{ is_measured('until_us') }} as is_short_click
    from compared
)

select * from flagged
where is_serp or is_after_gap or is_short_click
