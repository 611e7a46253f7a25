{% set id_hash = 'case when event_id is null then event_key else xxhash64(event_id) end' %}

-- Only rows whose id comes more than once are compared in full.
with searches as (
    select
        'searches' as input,
        row_id,
        at_us,
        local_day,
        is_failed,
        {{ joined_fields(['search_id', 'surface', 'page', 'query']) }} as row_key,
        {{ joined_fields([
            'user_id', 'client_id', 'session_id', 'item_ids', 'total_hits', 'query_raw', 'filters', 'sort',
            'page_size', 'page_offset', 'is_failed', 'latency_ms', 'user_agent', 'ranker', 'experiments', 'teams',
            'segments', 'serp_id'
        ]) }} as other_fields
    from {{ ref('stg_searches') }}
    where search_id in (select reused.search_id from {{ ref('int_reused_ids') }} as reused)
),

reused_event_ids as (
    select {{ id_hash }} as id_hash
    from {{ ref('stg_events') }}
    group by {{ id_hash }}
    having count(*) > 1
),

events as (
    select
        'events' as input,
        row_id,
        at_us,
        local_day,
        false as is_failed,
        {{ joined_fields(['coalesce(event_id, cast(event_key as string))', 'type', 'item_id']) }} as row_key,
        cast(event_key as string) as other_fields
    from {{ ref('stg_events') }}
    where {{ id_hash }} in (select reused_event_ids.id_hash from reused_event_ids)
),

compared as (
    select
        input,
        row_id,
        local_day,
        -- A retry that succeeds is no repeat of the failure before it.
        at_us - case
            when is_failed then lag(at_us) over same_key
            else {{ skipping_nulls('lag', 'case when not is_failed then at_us end') }} over same_key
        end as since_us,
        other_fields <> lag(other_fields) over same_key as is_conflict
    from (
        select * from searches
        union all
        select * from events
    ) as suspects
    window same_key as (partition by input, row_key order by at_us, is_failed, other_fields)
)

select
    input,
    row_id,
    local_day,
    is_conflict
from compared
where since_us <= {{ one_day() }}
