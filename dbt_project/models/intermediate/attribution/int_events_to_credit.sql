{{ config(materialized='view') }}

select * from {{ ref('int_events') }}
where {{ is_built('local_day') }}
union all
select * from {{ ref('int_events') }}
where
    not {{ is_built('local_day') }} and kind in ('click', 'action')
    -- An event without a user takes its page's, so it may be a seeker's too.
    and coalesce(user_id, '') in (select seekers.user_id from {{ ref('int_touch_seekers') }} as seekers)
