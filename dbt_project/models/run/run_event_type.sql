select
    {{ as_date('local_day') }} as metric_date,
    type,
    kind,
    count(*) as events,
    count(*) - count(serp_id) as unattributed
from {{ ref('int_placed_events') }}
where {{ is_built('local_day') }}
group by local_day, type, kind
