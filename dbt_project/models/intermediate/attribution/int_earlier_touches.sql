{{ config(materialized='view') }}

with seekers as {{ inlined() }} (
    select * from {{ ref('int_events') }}
    where search_id is null and kind in ('action', 'conversion') and user_id is not null
),

built_seekers as (
    select
        local_day,
        user_id,
        item_id,
        parent_item_id
    from seekers
    where {{ is_built('local_day') }}
),

users as (
    select distinct
        local_day,
        user_id
    from built_seekers
),

-- An earlier action can follow a touch of its item's parent, and pass that page on.
sought_by_user as (
    select
        local_day,
        user_id,
        explode({{ array_of(['item_id', 'parent_item_id']) }}) as item_id
    from built_seekers
    union
    select
        users.local_day,
        users.user_id,
        seekers.parent_item_id as item_id
    from seekers
    inner join users on seekers.user_id = users.user_id
    where
        seekers.kind = 'action' and seekers.parent_item_id is not null and seekers.local_day < users.local_day
        and seekers.at_us >= {{ start_of('users.local_day') }} - {{ limit('touch') }}
),

-- An event without a user takes its page's, so it may be anyone's.
sought as (
    select * from sought_by_user
    union
    select
        local_day,
        '' as user_id,
        item_id
    from sought_by_user
),

touches as (
    select
        sought.local_day as sought_day,
        events.event_key
    from {{ ref('int_events') }} as events
    inner join sought on events.item_id = sought.item_id and coalesce(events.user_id, '') = sought.user_id
    where
        events.kind in ('click', 'action') and events.local_day < sought.local_day
        and events.at_us >= {{ start_of('sought.local_day') }} - {{ limit('touch') }}
)

select
    {{ as_date('touches.sought_day') }} as built_date,
    events.*
from {{ ref('int_events') }} as events
inner join touches on events.event_key = touches.event_key
