with clicks as (
    select days.metric_date, floor((unix_micros(events.occurred_at) - days.start_us) / {{ HOUR }}) as "hour"
    from {{ ref('fct_interaction') }} as events
    inner join {{ ref('day_bounds') }} as days on events.metric_date = days.metric_date
    where events.kind = 'click' and events.event_date = events.metric_date
)

select metric_date, "hour", count(*) as clicks
from clicks
group by metric_date, "hour"
