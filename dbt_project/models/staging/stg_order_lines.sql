select
    row_id,
    {{ logged_instant() }} as at_us,
    type,
    {{ real_id('user_id') }} as user_id,
    order_id,
    item_id,
    line_id,
    quantity,
    revenue
from {{ source('workspace', 'raw_order_events') }}
where order_id is not null and {{ real_id('order_id') }} is not null and {{ event_kind() }} = 'conversion'
