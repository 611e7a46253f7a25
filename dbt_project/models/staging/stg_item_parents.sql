select
    item_id,
    parent_item_id,
    valid_from_us,
    valid_to_us
from {{ source('workspace', 'item_parents') }}
