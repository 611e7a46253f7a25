-- The requests and the clicks of each hour, from `first` to `last`.
select 'requests' as log, metric_date, "hour", sum(requests) as logged
from {{ ref('mart_system_hourly', first=first, last=last) }}
group by metric_date, "hour"
union all
select 'clicks' as log, metric_date, "hour", clicks as logged
from {{ ref('state_click_hours', first=first, last=last) }}
