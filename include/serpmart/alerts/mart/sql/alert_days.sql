-- Each published or blocked day. A day can become final without being built again, which makes its alerts outdated.
with judged as (
    select distinct metric_date, is_final from {{ ref('mart_alert_daily') }}
)

select days.metric_date, days.is_final, coalesce(days.is_final <> judged.is_final, false) as is_outdated
from {{ ref('mart_day_status') }} as days
left join judged on days.metric_date = judged.metric_date
