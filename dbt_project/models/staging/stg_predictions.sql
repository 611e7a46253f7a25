select
    row_id,
    delivery_id,
    {{ logged_instant() }} as at_us,
    logged_us,
    has_zone,
    model,
    user_id,
    item_id,
    predicted,
    actual
from {{ source('workspace', 'raw_predictions') }}
