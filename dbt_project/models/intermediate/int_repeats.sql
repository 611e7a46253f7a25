{% set logged_user = 'coalesce(user_id, client_id, session_id)' %}
{% set names_an_order = "kind in ('conversion', 'refund') and order_key is not null" %}
{% set id_hash %}
    case
        when {{ names_an_order }} then xxhash64(order_key)
        when event_id is not null then xxhash64(event_id)
        else event_key
    end
{% endset %}

-- Only rows whose id comes more than once are compared in full.
with searches as (
    select
        'searches' as input,
        row_id,
        at_us,
        local_day,
        is_failed,
        false as lacks_currency,
        {{ limit('repeat') }} as window_us,
        {{ joined_fields([
            'search_id', 'surface', 'page', 'query', 'filters', 'sort', logged_user, 'user_agent'
        ]) }} as row_key,
        {{ joined_fields([
            'user_id', 'client_id', 'session_id', 'item_ids', 'total_hits', 'query_raw', 'page_size', 'page_offset',
            'is_failed', 'latency_ms', 'ranker', 'experiments', 'teams', 'segments', 'serp_id'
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
        currency is null as lacks_currency,
        {{ one_day() }} as window_us,
        case
            when event_id is null and not coalesce({{ names_an_order }}, false) then cast(event_key as string)
            else {{ joined_fields([
                'event_id', 'type', 'item_id', 'search_id', logged_user, 'order_id', 'line_id', 'quantity', 'revenue'
            ]) }}
        end as row_key,
        cast(fields_key as string) as other_fields
    from {{ ref('stg_events') }}
    where {{ id_hash }} in (select reused_event_ids.id_hash from reused_event_ids)
),

compared as (
    select
        input,
        row_id,
        local_day,
        window_us,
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
    window same_key as (partition by input, row_key order by at_us, is_failed, lacks_currency, other_fields)
),

repeats as (
    select
        input,
        row_id,
        local_day,
        is_conflict
    from compared
    where since_us <= window_us
)

select * from repeats
union all
select
    'events' as input,
    resent.row_id,
    resent.local_day,
    false as is_conflict
from {{ ref('int_resent_order_lines') }} as resent
anti join repeats on resent.row_id = repeats.row_id
