select
    row_id,
    item_ids,
    teams,
    item_kinds
from {{ source('workspace', 'raw_searches') }}
