select
    xxhash64(user_id) as user_key,
    local_day
from {{ ref('int_pages') }}
where user_id is not null and {{ near_built('at_us', back=['day', 'paging']) }}
group by xxhash64(user_id), local_day
having count(*) > {{ var('bot_serps_per_day') }}
