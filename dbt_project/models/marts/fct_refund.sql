select
    {{ as_date('local_day') }} as metric_date,
    event_key,
    event_id,
    timestamp_micros(at_us) as occurred_at,
    user_id,
    order_id,
    line_id,
    item_id,
    quantity,
    abs(revenue) as revenue,
    currency
from {{ ref('int_placed_events') }}
where kind = 'refund' and {{ is_built('local_day') }}
