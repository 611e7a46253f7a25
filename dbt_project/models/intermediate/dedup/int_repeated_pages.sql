-- Only pages whose id comes more than once are compared in full.
with suspects as (
    select
        row_id,
        at_us,
        local_day,
        is_failed,
        {{ joined_fields([
            'search_id', 'surface', 'page', 'query', 'seed_item_id', 'filters', 'sort', logged_user(), 'user_agent'
        ]) }} as row_key,
        {{ joined_fields([
            'user_id', 'client_id', 'session_id', 'list_key', 'total_hits', 'query_raw', 'page_size', 'page_offset',
            'is_failed', 'latency_ms', 'ranker', 'experiments', 'segments', 'teams', 'item_kinds'
        ]) }} as other_fields
    from {{ ref('stg_searches') }}
    where xxhash64(search_id) in (select reused.search_key from {{ ref('int_reused_search_ids') }} as reused)
),

compared as (
    select
        row_id,
        local_day,
        -- A retry that succeeds does not repeat the failure before it.
        at_us - case
            when is_failed then lag(at_us) over same_key
            else {{ skipping_nulls('lag', 'case when not is_failed then at_us end') }} over same_key
        end as since_us,
        other_fields <> lag(other_fields) over same_key as is_conflict
    from suspects
    window same_key as (partition by row_key order by at_us, is_failed, other_fields, row_id)
)

select
    row_id,
    local_day,
    is_conflict
from compared
where since_us <= {{ limit('repeat') }}
