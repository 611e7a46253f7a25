with timed as (
    select
        *,
        {{ logged_instant() }} as at_us
    from {{ source('workspace', 'raw_searches') }}
)

select
    row_id,
    serp_id,
    search_id,
    at_us,
    logged_us - at_us as zone_us,
    {{ day_of('at_us') }} as local_day,
    {{ real_id('user_id') }} as user_id,
    {{ real_id('client_id') }} as client_id,
    {{ real_id('session_id') }} as session_id,
    surface,
    query_raw,
    {{ comparable('query') }} as query,
    seed_item_id,
    filters,
    sort,
    page,
    page_size,
    page_offset,
    item_count,
    list_key,
    teams,
    item_kinds,
    total_hits,
    latency_ms,
    is_failed,
    user_agent,
    ranker,
    experiments,
    segments,
    unreadable
from timed
