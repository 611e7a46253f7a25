with activity as (
    select
        user_id,
        at_us,
        0 as kind_order,
        cast(null as string) as event_id,
        serp_id as row_key
    from {{ ref('int_pages') }}
    where user_id is not null
    union all
    select
        user_id,
        at_us,
        kind_order,
        event_id,
        event_key as row_key
    from {{ ref('int_credits') }}
    where user_id is not null
),

compared as (
    select
        user_id,
        at_us,
        kind_order,
        row_key,
        coalesce(at_us - lag(at_us) over in_order > {{ limit('session_gap') }}, true) as is_after_gap,
        ({{ skipping_nulls('lead', 'case when kind_order <= 1 then at_us end') }} over in_order) - at_us as until_next_us
    from activity
    window in_order as (partition by user_id order by at_us, kind_order, event_id nulls last, row_key)
)

select
    user_id,
    at_us,
    row_key,
    kind_order = 0 as is_serp,
    is_after_gap,
    kind_order = 1 and until_next_us < {{ limit('satisfied') }} as is_short_click
from compared
where kind_order = 0 or is_after_gap or (kind_order = 1 and until_next_us < {{ limit('satisfied') }})
