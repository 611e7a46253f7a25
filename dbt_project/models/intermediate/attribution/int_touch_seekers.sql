select user_id
from {{ ref('int_events') }}
where {{ is_built('local_day') }} and search_id is null and kind in ('action', 'conversion') and user_id is not null
union
select '' as user_id
