select
    {{ as_date('metric_day') }} as metric_date,
    event_key,
    event_id,
    timestamp_micros(at_us) as occurred_at,
    {{ as_date('local_day') }} as conversion_date,
    type,
    user_id,
    serp_id,
    first_serp_id,
    {{ as_date('search_day') }} as search_date,
    surface,
    order_id,
    line_id,
    item_id,
    case when serp_id is not null then coalesce(shown_parent_id, item_id) end as shown_item_id,
    position,
    quantity,
    revenue,
    currency,
    attribution,
    is_counted
from {{ ref('int_placed_events') }}
where kind = 'conversion' and {{ is_built('metric_day') }}
