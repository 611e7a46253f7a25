select
    user_id,
    local_day
from {{ ref('int_pages') }}
where user_id is not null
group by user_id, local_day
having count(*) > {{ var('bot_serps_per_day') }}
