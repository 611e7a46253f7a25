select
    row_id,
    item_ids,
    teams
from {{ source('workspace', 'raw_searches') }}
