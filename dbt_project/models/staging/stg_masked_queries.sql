select
    typed,
    query_raw,
    {{ comparable('query') }} as query
from {{ source('workspace', 'masked_queries') }}
