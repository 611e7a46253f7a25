with events as (
    select
        placed.*,
        known.knows_seconds
    from {{ ref('int_placed_events') }} as placed
    left join {{ ref('int_known_measures') }} as known
        on placed.search_day = known.search_day and placed.surface = known.surface
)

select
    {{ as_date('metric_day') }} as metric_date,
    event_key,
    event_id,
    timestamp_micros(at_us) as occurred_at,
    {{ as_date('local_day') }} as event_date,
    type,
    kind,
    user_id,
    search_id,
    serp_id,
    first_serp_id,
    {{ as_date('search_day') }} as search_date,
    surface,
    item_id,
    position,
    is_shown,
    attribution,
    is_counted,
    dwell_ms / 1000 as dwell_seconds,
    case when coalesce(knows_seconds, true) then is_short_click end as is_short_click,
    case when abs(since_serp_us) <= {{ limit('day') }} then since_serp_us / 1000000 end as seconds_from_serp
from events
where kind in ('click', 'action') and {{ is_built('metric_day') }}
