select
    user_key,
    local_day
from {{ ref('int_pages') }}
where user_key is not null and {{ near_built('at_us', back=['day', 'paging']) }}
group by user_key, local_day
having count(*) > {{ var('bot_serps_per_day') }}
